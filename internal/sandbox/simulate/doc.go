// Package simulate plays the backends that a server calls, just well enough that the server's code runs on and sends
// what it has to send. It opens no socket and keeps no record. Package network does both, and asks this one what to
// say. In this package, the client is the server under test.
//
// # HTTP
//
// [Reply] answers a request with the canned reply that [Match] found for it, or invents one. [ReplyToMessage] answers
// a WebSocket message. Invented replies depend on the host and the kind of request, and not on the values in it:
// a marker that came back in a reply could be sent on in good faith. The exceptions are a JSON-RPC id, without which no
// client takes the answer, and what a [Store] shows.
//
// # Dialects
//
// A dialect is the protocol of a database or of mail. [Greeter] and [Recognise] find the [Dialect] of a connection.
// Its [Backend] then answers the client, and records each request as an [evidence.Command]. What a command means is
// for package saydo/internal/judge/operation to say, later and from the evidence alone.
//
// To add a dialect:
//
//  1. Name it with an [evidence.Dialect] constant.
//  2. Write one file here, with a type that implements [Backend]. smtp.go is the shortest example.
//  3. Add its row to the table dialects, in dialect.go. Package network needs no change.
//  4. Give it a reader and a row in saydo/internal/judge/operation, whose package comment says how. Until then its
//     commands are judged unknown, and TestEveryDialectHasAReaderInPackageOperation fails.
//  5. If servers are given its address as a URL, add its scheme to the tables databases in package input and
//     databaseSchemes in package audit, so that an invented address has that scheme.
//  6. List it under "Other protocols" in docs/reference/network.md.
package simulate
