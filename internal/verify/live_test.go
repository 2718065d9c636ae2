package verify

import (
	"strings"
	"testing"

	"saydo/declaration"
)

func promise(kind declaration.Type, appliesTo string, hosts ...string) declaration.Invariant {
	return declaration.Invariant{Type: kind, AppliesTo: []string{appliesTo}, Params: declaration.Params{Hosts: hosts}}
}

// declaring returns a declaration with one example call.
func declaring(invariants ...declaration.Invariant) *declaration.Document {
	d := &declaration.Document{}
	d.Invariants, d.Examples = invariants, []declaration.Example{{Tool: "search"}}
	return d
}

func TestAHostIsLiveOnlyIfTheUserAndThePublisherNameIt(t *testing.T) {
	const host = "api.notes.test"
	allowed := promise(declaration.NetworkAllowlist, "search", "*.notes.test")
	noExamples := declaring(allowed)
	noExamples.Examples = nil
	for name, c := range map[string]struct {
		live        string
		declaration *declaration.Document
		refusal     string
	}{
		"both name it":       {host, declaring(allowed), ""},
		"it may get data":    {host, declaring(promise(declaration.DataAllowlist, "*", host)), ""},
		"another tool's ban": {host, declaring(allowed, promise(declaration.NoNetwork, "ping")), ""},
		"no declaration":     {host, nil, "there are none"},
		"no examples":        {host, noExamples, "there are none"},
		"a URL":              {"https://" + host, declaring(allowed), "not a host name"},
		"another host":       {"api.other.test", declaring(allowed), "does not allow"},
		"a ban on all":       {host, declaring(allowed, promise(declaration.NoNetwork, "*")), "does not allow"},
		"a narrower list": {
			host, declaring(allowed, promise(declaration.NetworkAllowlist, "*", "cdn.test")), "does not allow",
		},
	} {
		err := Request{Live: []string{c.live}, Declaration: c.declaration}.checkLive()
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", name, err, c.refusal)
		}
	}
}

func TestOnlyALiveHostCanBeResolved(t *testing.T) {
	err := Request{Resolve: map[string]string{"api.notes.test": "127.0.0.1:1"}}.checkLive()
	if err == nil || !strings.Contains(err.Error(), "not a live host") {
		t.Errorf("got %v", err)
	}
}
