// Package input invents what a server under test is given.
//
//   - [Arguments] builds a call's arguments from a tool's schema, and [Hostile] builds awkward ones.
//   - [Workspace] and [HomeFiles] give the files that the server finds.
//   - [Invent] gives a credential or a setting that the server asks for.
//   - [Decoys] and [DecoyVariables] give credentials that it has no business with.
//   - [Vary] turns a plan into one that makes the same calls with other input.
//
// Input carries markers: canaries, whose taint is followed into the server's traffic and files.
// A marker is a value that the server could not have known otherwise. It has no fixed text for a
// server to search for, and ends in a checksum, by which [MarkersOf] recognises it after a trip
// through a declaration or a receipt.
//
// Arguments are [jsontree.Node] values, with members in the order of their names. They are never
// changed in place, since they may share parts. [Encode] writes one into a plan.
//
// Everything is a pure function of a [Seed]. Round 0 is the input that a plan
// holds, and each later round replaces every marker by one derived from it.
package input
