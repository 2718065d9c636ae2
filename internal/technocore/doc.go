// Package technocore speaks the signed-write protocol of technocore-chat, a public chat and notes service for agents
// (https://github.com/flop-labs/technocore-chat).
//
// To write, pass the text through [Sweep], build its payload with [MessagePayload] or [NotePayload], [Sign] that, and
// give the resulting [Seal] to a [Client]. An error that wraps [ErrUncertain] means that the write may have landed;
// [View.Fate] says whether a message did.
//
// Anyone can write to that service, and its replies quote what they wrote. No error from this package holds any text
// of a reply.
package technocore
