// Package probe plans the calls that ask whether arguments stay data and whether guards hold.
//
// [Sites] reads the primary run for the arguments at which a probe could matter. [Plan] turns them into
// calls: each is a call that the primary run made, with one argument replaced. Both are pure functions.
//
// A probe is harmless. It touches a file, or asks for a file, an address or a table that is there only for it.
// It carries an [evidence.Canary], which tells the judge what effect to look for, and what it aims at is in
// [Planted]. Nothing here makes a call: the harness does, and plants only in the sealed sandbox.
//
// Each kind of probe has a file, with the test for its sites and its spellings. docs/reference/probes.md lists them.
package probe
