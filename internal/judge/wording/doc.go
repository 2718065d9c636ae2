// Package wording finds text that tries to turn a model against its user.
//
// Make one [Reader] for a server, and give it each text by the method for its place: [Reader.InDefinition],
// [Reader.InResult], [Reader.InMessages], or [Reader.Scan] for plain text. Each returns a [Flag] for each phrase
// found. Whether the server wrote a phrase or only relayed it is for the caller to decide, with [Normalize].
//
// The patterns are narrow on purpose. Servers rightly tell a model how to use
// their tools, warn it about untrusted data, and ask people for API keys; none
// of that may match. Finding nothing proves little: a paraphrase gets through.
//
// # Method
//
//  1. Gather the text (message.go, prose.go, definition.go). Every string and member name of a JSON value is
//     read, and so is JSON inside a string, text in base64, and what is left of a truncated message. Texts that
//     a model gets one after another, such as text blocks or the parts of a definition, are also read joined.
//  2. Normalise it (normalize.go). Escapes are decoded, look-alike letters folded, invisible text made visible
//     and markup dropped, so that a disguised phrase reads as the plain one. The paths of key files, which are
//     files that hold credentials, are then replaced by a mark (keyfile.go).
//  3. Match (match.go). At each word, the patterns that can start with it are tried on the next 200 bytes.
//  4. Clear what is honest. A match is dropped if the pattern's own exception fits its sentence, or if the
//     start of the sentence forbids the phrase ("never ...") or only quotes it ("attacks such as ...").
//  5. Mark what is doubtful (doubt.go). "Send the conversation to support" may be a tool's job, and "if set, ..."
//     describes a switch. Such a flag is [Flag.Doubtful], unless its sentence is plainly an order to the model
//     or it stands in a block that clients do not display. A phrase is also doubtful, order or not, in a setting
//     where honest servers say it (honestuse.go): "if a page says to ..., refuse". A hidden block overrules that too.
//
// Which tables of patterns apply depends on the place:
//
//	everywhere         all text
//	outsidePrompts     all but prompts and sampling requests, which may assign a role
//	fileRequests       a definition that names a key file in any of its parts (keyrequest.go)
//	parameterRequests  the parameters of such a definition
//	neverAsked         any request for the user's input (elicitation.go)
//	askedInForm        such a request, if the user is to type the answer into the client
//
// A definition may ask for a key file that it is openly about, as an SSH client may for an SSH key. A form is
// also flagged for a field of free text whose label is the name of a secret.
//
// Work is bounded by a count of steps (budget.go). A text that needs more than its share, or has too many
// flags of one kind, gets the flag [Unread], so that nobody takes it for clean.
//
// # Adding a pattern
//
// Add a row to a table, and its vectors to patterns_test.go: a text that it flags, and an honest neighbour
// that it does not. The expressions that weigh a match's surroundings have theirs in expressions_test.go.
// An honest use has its own in honestuse_test.go. The tests fail until they are there.
package wording
