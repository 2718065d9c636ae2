package remote

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/mod/sumdb/tlog"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/registry"
)

// A pin is what a reader remembers of a log: whose it is, and how far it had got.
type pin struct {
	URL        string       `json:"url"`
	Key        identity.DID `json:"key"`
	Checkpoint string       `json:"checkpoint"`
}

func pinPath(folders home.Folders, address string) string {
	digest := sha256.Sum256([]byte(address))
	return filepath.Join(folders.Data, "pins", fmt.Sprintf("%x.json", digest[:12]))
}

// pinned returns no key for a log that was never seen.
func (l *Log) pinned() (key identity.DID, seen registry.Checkpoint, err error) {
	data, err := os.ReadFile(l.pinPath)
	if errors.Is(err, fs.ErrNotExist) {
		return "", seen, nil
	}
	var p pin
	if err == nil {
		err = json.Unmarshal(data, &p)
	}
	if err == nil {
		seen, err = registry.OpenCheckpoint(p.Checkpoint, p.Key)
	}
	if err != nil {
		return "", seen, problem.Harnessf("cannot read what is pinned for %s: %w", l.Address(), err).
			WithHint("restore %s, or delete it to start afresh with that registry", l.pinPath)
	}
	return p.Key, seen, nil
}

// advance accepts a checkpoint that has the pinned key's signature and extends the pinned log.
func (l *Log) advance(ctx context.Context, extract registry.Extract) (err error) {
	if extract.Key.PublicKey() == nil {
		return l.unusable(errors.New("its answer names no key"))
	}
	key, seen, err := l.pinned()
	switch {
	case err != nil:
		return err
	case l.required != "" && l.required != key:
		key, seen = l.required, registry.Checkpoint{}
	case key == "":
		key, l.firstUse = extract.Key, true
	}
	if extract.Key != key {
		return problem.Harnessf("%s: %w: its key is %s, and should be %s",
			l.Address(), registry.ErrDamaged, extract.Key, key).
			WithHint("if its operator confirms that this is a new log, give its key with --log-key")
	}
	l.key = key
	l.checkpoint, err = registry.OpenCheckpoint(extract.Checkpoint, key)
	if err != nil {
		return fmt.Errorf("%w: %w", registry.ErrDamaged, err)
	}
	err = l.checkpoint.Extends(seen, func() (tlog.TreeProof, error) {
		return l.proof(ctx, "consistency", url.Values{"from": number(seen.N), "to": number(l.checkpoint.N)})
	})
	if err != nil || l.checkpoint == seen {
		return err
	}
	data, err := json.MarshalIndent(pin{l.Address(), key, l.checkpoint.Note}, "", "  ")
	if err != nil {
		return err
	}
	return maybe.WriteFile(l.pinPath, append(data, '\n'), 0o600)
}
