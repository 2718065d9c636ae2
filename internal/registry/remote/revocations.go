package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"

	"saydo/identity"
	"saydo/internal/problem"
	"saydo/internal/registry"
)

// Revocations are those of a log, with the claims on their subjects, each proved to be in it.
type Revocations struct {
	Key identity.DID `json:"key"`
	// Size is that of the log when it last answered, and At when that was. At is zero if it never has.
	Size    int64            `json:"size"`
	At      time.Time        `json:"-"`
	Entries []registry.Entry `json:"entries"`
}

// Revocations asks for all of the log's, and so tells it nothing of the user's servers. They are saved, and
// only ever added to. With an error it still returns those that were saved, since none is ever lifted.
func (l *Log) Revocations(ctx context.Context) (Revocations, error) {
	if l.base.User == nil {
		l.base.User = l.keptLogin()
	}
	err := registry.WithLock(ctx, l.pinPath+".lock", func() error { return l.refresh(ctx) })
	return l.saved(), l.damaged(err)
}

func (l *Log) refresh(ctx context.Context) error {
	saved, query := l.saved(), url.Values{}
	if saved.Key != "" && (l.required == "" || l.required == saved.Key) {
		query["known"] = number(saved.Size)
	}
	var list registry.RevocationList
	if err := l.getJSON(ctx, "revocations", query, &list); errors.Is(err, registry.ErrNotFound) {
		return problem.Harnessf("there is no list of revocations at %s", l.Address()).
			WithHint("check the address; a registry that an older SayDo serves has none")
	} else if err != nil {
		return err
	}
	if err := l.advance(ctx, list.Extract); err != nil {
		return err
	}
	switch {
	case saved.Key != l.key:
		saved = Revocations{Key: l.key}
	case saved.Size == l.checkpoint.N && len(list.Entries) == 0:
		return os.Chtimes(l.beside("revocations"), time.Time{}, time.Now())
	}
	if len(list.Proofs) != len(list.Entries) {
		return fmt.Errorf("%w: it gives no inclusion proof", registry.ErrDamaged)
	}
	held := map[int64]bool{}
	for _, e := range saved.Entries {
		held[e.Index] = true
	}
	for i, e := range list.Entries {
		_, err := registry.ParseEntry(e.Index, e.Record)
		if err = errors.Join(err, l.checkpoint.Includes(e, list.Proofs[i].Hashes)); err != nil {
			return err
		}
		if !held[e.Index] {
			saved.Entries = append(saved.Entries, e)
		}
	}
	saved.Size = l.checkpoint.N
	data, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return maybe.WriteFile(l.beside("revocations"), data, 0o600)
}

// saved returns none if their file cannot be read, or is of a log that another has replaced. The next answer mends it.
func (l *Log) saved() (saved Revocations) {
	data, err := os.ReadFile(l.beside("revocations"))
	info, statErr := os.Stat(l.beside("revocations"))
	pinnedKey, _, _ := l.pinned() // An error in the pin is for [Log.advance] to report.
	if err != nil || statErr != nil || json.Unmarshal(data, &saved) != nil || saved.Key != pinnedKey {
		return Revocations{}
	}
	for i, e := range saved.Entries {
		saved.Entries[i], err = registry.ParseEntry(e.Index, e.Record)
		if err != nil {
			return Revocations{}
		}
	}
	saved.At = info.ModTime()
	return saved
}

// KeepLogin saves the user name and password in the log's address, if it has them,
// so that [Log.Revocations] can be called later with only [Log.Address].
func (l *Log) KeepLogin() error {
	if l.base.User == nil {
		return nil
	}
	return maybe.WriteFile(l.beside("login"), []byte(l.base.User.String()), 0o600)
}

func (l *Log) keptLogin() *url.Userinfo {
	login, err := os.ReadFile(l.beside("login"))
	if err != nil {
		return nil
	}
	withLogin, err := url.Parse("//" + string(login) + "@host")
	if err != nil {
		return nil // The registry will say that it wants one.
	}
	return withLogin.User
}

// beside names a file that belongs with the log's pin.
func (l *Log) beside(kind string) string { return strings.TrimSuffix(l.pinPath, "json") + kind }
