package revocation_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"saydo/identity"
	"saydo/internal/registry"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/remote"
	"saydo/internal/registry/revocation"
	"saydo/internal/registry/web"
)

// A site is a served registry that wants a login, and a user who has named it.
type site struct {
	operator, user *rt.Rig
	server         *httptest.Server
	options        revocation.Options
	asked          []string
	alter          *strings.Replacer
}

func newSite(t *testing.T) *site {
	s := &site{operator: newRig(t), user: newRig(t), alter: strings.NewReplacer()}
	honest := web.Site{
		Registry: s.operator.Registry, Now: time.Now, Failed: func(err error) { t.Error(err) },
		Trusted: func() ([]identity.DID, error) { return nil, nil },
	}.Handler()
	s.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter/2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		s.asked = append(s.asked, r.URL.String())
		answer := httptest.NewRecorder()
		honest.ServeHTTP(answer, r)
		fmt.Fprint(w, s.alter.Replace(answer.Body.String()))
	}))
	t.Cleanup(s.server.Close)
	var err error
	s.options.Served, err = remote.New(s.user.Home, strings.Replace(s.server.URL, "//", "//ann:hunter%2F2@", 1), "")
	s.user.Must(err)
	s.operator.Add(notes)
	return s
}

func TestAServedRegistryLearnsNothingOfTheUsersServers(t *testing.T) {
	s := newSite(t)
	s.operator.Withdraw(notes, "it leaks\x1b[2J")
	a := check(s.user, s.options, notes)
	if a.Revoked == nil || !strings.Contains(a.Revoked.String(), s.server.URL) ||
		strings.Contains(a.Revoked.String(), "\x1b") {
		t.Errorf("got %+v", a)
	}
	if a := check(s.user, s.options, "pkg:generic/private@1"); a != (revocation.Answer{}) {
		t.Errorf("got %+v", a)
	}
	if got := strings.Join(s.asked, " "); got != "/api/v1/revocations /api/v1/revocations?known=2" {
		t.Errorf("it was asked %s", got)
	}
}

func TestAPermitsRegistryIsAskedWithNoFlag(t *testing.T) {
	s := newSite(t)
	approving := revocation.New(s.user.Home, s.options)
	s.user.Must(approving.Check(t.Context(), rt.Sound(notes, ""), revocation.Registries{}).Doubt())
	s.user.Must(approving.KeepLogin())
	recorded := approving.Registries(revocation.Registries{})
	s.operator.Withdraw(notes, "it leaks")
	a := revocation.New(s.user.Home, revocation.Options{}).Check(t.Context(), rt.Sound(notes, ""), recorded)
	if a.Revoked == nil || recorded.URL != s.server.URL {
		t.Errorf("got %+v under %+v", a, recorded)
	}
}

func TestARevocationThatWasSeenOutlastsItsRegistry(t *testing.T) {
	s := newSite(t)
	s.operator.Withdraw(notes, "it leaks")
	check(s.user, s.options, "pkg:npm/other@1.0.0")
	s.server.Close()
	if a := check(s.user, s.options, notes); a.Revoked == nil {
		t.Errorf("got %+v", a)
	}
	doubt := check(s.user, s.options, "pkg:npm/other@1.0.0").Doubt()
	if text := fmt.Sprint(doubt); !strings.Contains(text, "known only up to") || strings.Contains(text, "hunter") {
		t.Errorf("got %s", text)
	}
}

func TestARevocationThatIsNotInTheLogAccusesNobody(t *testing.T) {
	s := newSite(t)
	s.operator.Withdraw("pkg:npm/notes@0.9.0", "it leaks")
	s.alter = strings.NewReplacer("0.9.0", "1.4.0")
	if a := check(s.user, s.options, notes); a.Revoked != nil || !errors.Is(a.Unanswered, registry.ErrDamaged) {
		t.Errorf("got %+v", a)
	}
}

func TestASilentRegistryIsNotWaitedFor(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	user := newRig(t)
	log, err := remote.New(user.Home, server.URL, "")
	user.Must(err)
	doubt := check(user, revocation.Options{Served: log, Wait: time.Millisecond}, notes).Doubt()
	if !strings.Contains(fmt.Sprint(doubt), "gave no answer") {
		t.Errorf("got %v", doubt)
	}
}
