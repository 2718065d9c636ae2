package remote_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"saydo/identity"
	"saydo/internal/registry"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/remote"
	"saydo/internal/registry/status"
	"saydo/internal/registry/web"
)

const notes = "pkg:npm/notes@1.4.0"

// A fixture is a reader, and a served log that a test can swap or make lie.
type fixture struct {
	served, reader *rt.Rig
	url            string
	logKey         identity.DID
	trusted        []identity.DID
	// alter edits the answers to requests for a path.
	alter func(path, body string) string
}

func newFixture(t *testing.T) *fixture {
	s := &fixture{served: rt.New(t), reader: rt.New(t), alter: func(_, body string) string { return body }}
	s.trusted = s.served.Trusted()
	server := httptest.NewServer(http.StripPrefix("/log", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		honest := httptest.NewRecorder()
		web.Site{
			Registry: s.served.Registry, Now: time.Now, Failed: func(err error) { t.Error(err) },
			Trusted: func() ([]identity.DID, error) { return s.served.Trusted(), nil },
		}.Handler().ServeHTTP(honest, r)
		w.WriteHeader(honest.Code)
		fmt.Fprint(w, s.alter(r.URL.Path, honest.Body.String()))
	})))
	t.Cleanup(server.Close)
	s.url = server.URL + "/log"
	return s
}

func (s *fixture) ask(subject string) (status.Status, error) {
	log, err := remote.New(s.reader.Home, s.url, s.logKey)
	s.reader.Must(err)
	reader := registry.Reader{Trusted: s.trusted, Now: time.Now(), Own: s.reader.Registry}
	return log.Status(s.reader.T.Context(), reader, s.reader.Query(subject))
}

func (s *fixture) expect(subject string, verdict status.Verdict, text string) {
	s.reader.T.Helper()
	if got, err := s.ask(subject); err != nil || got.Verdict != verdict || !strings.Contains(got.Text(), text) {
		s.reader.T.Errorf("want %s with %q, got %v\n%s", verdict, text, err, got.Text())
	}
}

func (s *fixture) refused(why string) {
	s.reader.T.Helper()
	if got, err := s.ask(notes); !errors.Is(err, registry.ErrDamaged) || !strings.Contains(err.Error(), why) {
		s.reader.T.Errorf("want a refusal with %q, got %v\n%s", why, err, got.Text())
	}
}

// twin returns a copy of the served registry, key and all.
func (s *fixture) twin() *rt.Rig {
	twin := rt.New(s.served.T)
	twin.Must(errors.Join(twin.Close(), s.served.Close(), os.RemoveAll(registry.Dir(twin.Home))))
	twin.Must(os.CopyFS(registry.Dir(twin.Home), os.DirFS(registry.Dir(s.served.Home))))
	twin.Reopen()
	s.served.Reopen()
	return twin
}

func TestAGrowingLogIsFollowedAndWeighedByTheReader(t *testing.T) {
	s := newFixture(t)
	s.expect(notes, status.Unknown, "is now pinned")
	s.expect("notes", status.Unknown, "cannot prove")
	for range 9 {
		s.served.Add(notes)
		s.expect("notes@1.4.0", status.Warranted, "held back")
	}
	s.trusted = s.reader.Trusted()
	s.expect(notes, status.Draft, "not trusted")
	s.served.Withdraw("notes", "it steals keys")
	s.expect("pkg:npm/notes@9", status.Revoked, "it steals keys")
}

func TestTheReadersOwnRevocationsAndLifetimeHold(t *testing.T) {
	s := newFixture(t)
	_, err := s.served.Publish(t.Context(), s.served.Seal(s.served.Issuer, "pkg:npm/old@1", rt.Aged(40*rt.Day)), 300*rt.Day)
	s.served.Must(err)
	s.expect("old", status.Expired, "")
	s.served.Add(notes)
	s.reader.Add(notes)
	s.reader.Withdraw(notes, "my own reason")
	s.expect(notes, status.Revoked, "my own reason")
}

func TestALogThatWentBackwardsOrForkedIsRefused(t *testing.T) {
	s := newFixture(t)
	s.served.Add(notes)
	honest, twin := s.served, s.twin()
	honest.Withdraw(notes, "why")
	s.expect(notes, status.Revoked, "")

	s.served, s.url = twin, strings.Replace(s.url, "http", "HTTP", 1)+"/"
	s.refused("backwards")
	for range 3 {
		twin.Add(notes)
		s.refused("forked")
	}
	s.logKey = twin.Key()
	s.refused("forked")
	s.served = honest
	s.expect(notes, status.Revoked, "")
}

func TestAnotherKeyIsRefusedUntilItIsNamed(t *testing.T) {
	s := newFixture(t)
	s.served.Add(notes)
	s.logKey = identity.Generate().DID()
	s.refused("its key is")
	s.logKey = ""
	s.expect(notes, status.Warranted, "pinned")
	s.served = rt.New(t)
	s.refused("its key is")
	s.logKey = s.served.Key()
	s.expect(notes, status.Unknown, "")
	s.logKey = ""
	s.expect(notes, status.Unknown, "")
}

func TestEveryPartOfAnAnswerIsChecked(t *testing.T) {
	for _, c := range []struct{ path, old, new, why string }{
		{"/api/v1/find", `\n2\n`, `\n3\n`, "checkpoint is not one"},
		{"/api/v1/find", `\"expiresAt\":\"2`, `\"expiresAt\":\"3`, "event 0 is not the one"},
		{"/api/v1/find", `it steals`, `it borrows`, "event 1 is not the one"},
		{"/api/v1/find", `\"revoke\"`, `\"suspend\"`, "can read"},
		{"/api/v1/find", `"index":1`, `"index":7`, "no inclusion proof"},
		{"/api/v1/proof/inclusion", `"hashes"`, `"other"`, "not the one"},
		{"/receipts/0/receipt", `no file was written`, `no file was changed`, "receipt is invalid"},
	} {
		s := newFixture(t)
		s.served.Add(notes)
		s.served.Withdraw(notes, "it steals keys")
		s.alter = func(path, body string) string {
			if path != c.path {
				return body
			}
			return strings.Replace(body, c.old, c.new, 1)
		}
		s.refused(c.why)
	}

	s := newFixture(t)
	s.served.Add(notes, rt.Broken)
	good := s.served.Seal(s.served.Issuer, notes)
	s.alter = func(path, body string) string {
		if swapped := map[string][]byte{"/receipts/0/receipt": good.Receipt, "/receipts/0/anchor": good.Anchor}[path]; swapped != nil {
			return string(swapped)
		}
		return body
	}
	s.refused("does not describe")
}

func TestSomethingThatIsNoRegistryIsNotPinnedOrAccused(t *testing.T) {
	s := newFixture(t)
	s.url = strings.Replace(s.url, "//", "//me:hunter2@", 1)
	for _, body := range []string{"<html>", "{}"} {
		s.alter = func(string, string) string { return body }
		if _, err := s.ask(notes); err == nil || errors.Is(err, registry.ErrDamaged) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("for %s: %v", body, err)
		}
	}
	s.alter = func(_, body string) string { return body }
	s.expect(notes, status.Unknown, "first use")
}
