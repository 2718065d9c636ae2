package registry

import (
	"golang.org/x/mod/sumdb/tlog"

	"saydo/identity"
)

// An Extract is part of a log as a served registry sends it. Nothing in it has been verified.
type Extract struct {
	Key        identity.DID `json:"key"`
	Checkpoint string       `json:"checkpoint"`
	Entries    []Entry      `json:"entries"`
}

// A Proof is an inclusion or consistency proof as a served registry sends it.
type Proof struct {
	Hashes []tlog.Hash `json:"hashes"`
}

// A RevocationList is [View.Revocations] as a served registry sends it. Nothing in it has been verified.
type RevocationList struct {
	Extract
	// Proofs holds the proof of inclusion of each entry.
	Proofs []Proof `json:"proofs"`
}
