package registry

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"saydo/identity"
	"saydo/internal/jsontree"
)

// A Checkpoint is a log's signed statement of its size and root hash, in the
// form of c2sp.org/tlog-checkpoint.
type Checkpoint struct {
	tlog.Tree
	// Note is the signed text.
	Note string
}

// origin names a log after its key, so that no two logs share a name.
func origin(key identity.DID) string { return "saydo-registry/" + hex.EncodeToString(key.PublicKey()) }

func noteVerifier(key identity.DID) (note.Verifier, error) {
	encoded, err := note.NewEd25519VerifierKey(origin(key), key.PublicKey())
	if err != nil {
		return nil, err
	}
	return note.NewVerifier(encoded)
}

// A noteSigner is a [note.Signer] that never sees the key's private bytes.
type noteSigner struct {
	note.Verifier
	key *identity.Key
}

func (s noteSigner) Sign(message []byte) ([]byte, error) { return s.key.Sign(message), nil }

func signCheckpoint(key *identity.Key, tree tlog.Tree) (Checkpoint, error) {
	verifier, err := noteVerifier(key.DID())
	if err != nil {
		return Checkpoint{}, err
	}
	text := fmt.Sprintf("%s\n%d\n%s\n", verifier.Name(), tree.N, tree.Hash)
	signed, err := note.Sign(&note.Note{Text: text}, noteSigner{verifier, key})
	return Checkpoint{tree, string(signed)}, err
}

// OpenCheckpoint verifies that key signed a checkpoint, and parses it.
func OpenCheckpoint(signed string, key identity.DID) (Checkpoint, error) {
	verifier, err := noteVerifier(key)
	if err != nil {
		return Checkpoint{}, errors.New("the log's key is not an Ed25519 did:key")
	}
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return Checkpoint{}, fmt.Errorf("the checkpoint is not one that %s signed", key)
	}
	if lines := strings.Split(opened.Text, "\n"); len(lines) > 3 && lines[0] == verifier.Name() {
		// tlog's arithmetic needs a bit or two to spare.
		size, sizeErr := strconv.ParseUint(lines[1], 10, 60)
		root, rootErr := tlog.ParseHash(lines[2])
		if sizeErr == nil && rootErr == nil {
			return Checkpoint{tlog.Tree{N: int64(size), Hash: root}, signed}, nil
		}
	}
	return Checkpoint{}, errors.New("the checkpoint is not an origin, a size and a hash")
}

// OpenSavedCheckpoint is [OpenCheckpoint] for a file whose line ends or spaces an editor
// or a mail program may have changed.
func OpenSavedCheckpoint(data []byte, key identity.DID) (Checkpoint, error) {
	lines := strings.FieldsFunc(string(jsontree.Text(data)), func(c rune) bool { return c == '\n' || c == '\r' })
	var signed strings.Builder
	for _, line := range lines {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "— ") {
			signed.WriteByte('\n')
		}
		if line != "" {
			signed.WriteString(line + "\n")
		}
	}
	return OpenCheckpoint(signed.String(), key)
}

// Extends checks that c's log is old's with nothing but additions. prove gives
// the consistency proof, and is called only where one is needed.
func (c Checkpoint) Extends(old Checkpoint, prove func() (tlog.TreeProof, error)) error {
	if c.N < old.N {
		return fmt.Errorf("%w: it went backwards, from %d events to %d", ErrDamaged, old.N, c.N)
	}
	if old.N == 0 || c.Tree == old.Tree {
		return nil
	}
	proof, err := prove()
	if err != nil {
		return err
	}
	if tlog.CheckTree(proof, c.N, c.Hash, old.N, old.Hash) != nil {
		return fmt.Errorf("%w: it forked, for its first %d events are not those that it signed before",
			ErrDamaged, old.N)
	}
	return nil
}

// Includes checks the proof that an entry is in c's log.
func (c Checkpoint) Includes(e Entry, proof tlog.RecordProof) error {
	if tlog.CheckRecord(proof, c.N, c.Hash, e.Index, tlog.RecordHash([]byte(e.Record))) != nil {
		return fmt.Errorf("%w: event %d is not the one that the checkpoint covers", ErrDamaged, e.Index)
	}
	return nil
}
