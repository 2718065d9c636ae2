package signer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"saydo/identity"
	"saydo/internal/technocore"
)

// A sequence names the nonces that must rise: those of one key, for one kind of write to one room.
// It names no instance, because a signature is valid on all of them.
type sequence string

func sequenceOf(did identity.DID, kind entryKind, room technocore.Room) sequence {
	return sequence(fmt.Sprintf("%s %s %s", did, kind, room))
}

// A sidecar is the file beside the key that holds what its writers must agree on.
// Only the holder of the turn reads or writes it.
type sidecar struct {
	path string
	Last map[sequence]technocore.Nonce `json:"last"`
	// Unsettled holds the messages that may have left with no known outcome, by a digest of key, place and text.
	Unsettled map[string]unsettled `json:"unsettled"`
}

// unsettled is enough to send the very same bytes again, given the text.
type unsettled struct {
	technocore.Seal
	Sent time.Time `json:"sent"`
}

// openSidecar rebuilds a lost or damaged sidecar from the journal, which has every nonce that ever left.
func openSidecar(path, journal string) (*sidecar, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	s := &sidecar{path: path}
	if json.Unmarshal(data, s) == nil && s.Last != nil && s.Unsettled != nil {
		return s, nil
	}
	s.Last, s.Unsettled = map[sequence]technocore.Nonce{}, map[string]unsettled{}
	return s, readJournal(journal, s.spend)
}

// spend records that the nonce of an entry is used.
func (s *sidecar) spend(e entry) {
	if e.Kind != kindProof {
		name := sequenceOf(e.DID, e.Kind, e.Room)
		s.Last[name] = max(s.Last[name], e.Nonce)
	}
}

// save replaces the file atomically and durably. It does not use renameio, which writes in the system's temporary
// folder, leaves a file there for each kill, and does not sync the rename.
func (s *sidecar) save() error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	next, err := os.OpenFile(s.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = next.Write(data)
	if err := errors.Join(err, next.Sync(), next.Close()); err != nil {
		return err
	}
	if err := os.Rename(next.Name(), s.path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(s.path))
	if err != nil {
		return err
	}
	_ = folder.Sync() // Windows and some network file systems cannot
	return folder.Close()
}
