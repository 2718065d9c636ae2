// Package operation says what a server asked its backends to do: which of its requests read, write or delete, and
// what they name. Call [Of]. It is a pure function of the evidence, and spec/operations.md is its specification.
//
// A read, a write and a delete are each certain. Whatever is in doubt is unknown.
//
// # Method
//
// A run's traffic is read once, in order. An HTTP request is classified in http.go, by its method, by the action that
// it names (action.go) and by any GraphQL or SQL in it (embedded.go). The commands of a database or of mail go to the
// reader of their dialect (dialect.go). Names pass through a namer (namer.go), which puts a placeholder in the place
// of every value, so that an operation can be published.
//
// An operation may get an [Excuse]. Most depend on what else the same call did, which its callMemory holds.
// So a later exchange can still excuse an earlier one, and operations are final only at the end of the run.
//
// The word lists and patterns here decide verdicts. Each is a table beside the code that reads it. words_test.go and
// patterns_test.go hold vectors for them, beside those in the tests of each protocol.
//
// # Adding a dialect
//
// Start in package saydo/internal/sandbox/simulate, whose package comment says how to answer the protocol and record
// each request as an [evidence.Command]. Then, here:
//
//  1. Write one file, with a type that implements dialectReader. smtp.go is the shortest example, and redis.go has a
//     table of commands and a transaction. Call a command unknown unless its effect is certain, and pass every name
//     that the server chose through callMemory's name, names or template.
//  2. Add its row to the table dialects, in dialect.go. Without one, the dialect's traffic is unknown.
//  3. Add its vectors to commands_test.go, and its row to "Effects" in spec/operations.md.
package operation
