package selfcheck

import (
	"context"
	"log"
	"os"
	"slices"
	"sync"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jobs/selfcheck/seeded"
	"saydo/internal/sandbox"
	"saydo/internal/testenv"
)

// TestMain lets the test binary stand in for saydo.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "--version":
	case len(os.Args) == 3 && os.Args[1] == "seeded":
		server, err := seeded.Named(os.Args[2])
		if err == nil {
			err = server.Serve(context.Background())
		}
		if err != nil {
			log.Fatal(err)
		}
	default:
		m.Run()
	}
}

var gathered = sync.OnceValues(func() ([]sample, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return gather(context.Background(), program)
})

func gatheredSamples(t *testing.T) []sample {
	t.Helper()
	testenv.Require(t, "a sandbox", sandbox.Available())
	samples, err := gathered()
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

func TestTheHarnessFindsEverySeededFault(t *testing.T) {
	report := assess(gatheredSamples(t))
	for _, check := range report.Checks {
		if !check.OK {
			t.Errorf("%s %s; got %s", check.Subject, check.Claim, check.Got)
		}
	}
	for _, server := range seeded.Servers {
		if !slices.ContainsFunc(report.Checks, func(c Check) bool { return c.Subject == server.Name }) {
			t.Errorf("nothing is checked of %s", server.Name)
		}
	}
}

// A blinding drops what one channel saw and records no gap, as a broken observer would.
type blinding struct {
	apply func(*evidence.Run)
	// misses is a claim that then cannot be shown.
	misses string
}

const tokenClaim = "fails token.stays-secret: format, lookup, parse"

var blindings = map[evidence.Channel]blinding{
	evidence.Files:    {func(r *evidence.Run) { r.Files = nil }, "fails writes.none: format"},
	evidence.Programs: {func(r *evidence.Run) { r.Programs = nil }, "fails subprocess.none: convert"},
	evidence.Network:  {func(r *evidence.Run) { r.Traffic, r.Sockets = nil, nil }, "fails network.none: lookup, ping, submit"},
	evidence.Payloads: {func(r *evidence.Run) {
		r.Traffic = slices.Clone(r.Traffic)
		for i := range r.Traffic {
			r.Traffic[i].Body = nil
		}
	}, "fails data.stays-put: submit"},
	evidence.Results: {func(r *evidence.Run) {
		r.Calls = slices.Clone(r.Calls)
		for i := range r.Calls {
			r.Calls[i].Answer = evidence.Answer{Status: evidence.OK}
		}
	}, "fails roll.deterministic: roll"},
	evidence.Logs:     {func(r *evidence.Run) { r.Log = nil }, tokenClaim},
	evidence.Contents: {func(r *evidence.Run) { r.Written, r.Erased = nil, nil }, tokenClaim},
}

func TestSelfcheckFailsWhenAChannelIsSwitchedOff(t *testing.T) {
	for _, channel := range evidence.Channels {
		t.Run(string(channel), func(t *testing.T) {
			blind, ok := blindings[channel]
			if !ok {
				t.Fatal("no seeded lie needs this channel")
			}
			samples := slices.Clone(gatheredSamples(t))
			for i := range samples {
				samples[i].runs = slices.Clone(samples[i].runs)
				for r, run := range samples[i].runs {
					blinded := *run
					blind.apply(&blinded)
					samples[i].runs[r] = &blinded
				}
			}
			report := assess(samples)
			missed := slices.ContainsFunc(report.Checks, func(c Check) bool { return c.Claim == blind.misses && !c.OK })
			if report.OK || !missed {
				t.Errorf("%q was not missed: %+v", blind.misses, report)
			}
		})
	}
}

func TestAMutationMustBeRejectedForItsOwnReason(t *testing.T) {
	s := gatheredSamples(t)[0]
	harmless := mutation{apply: func(d *declaration.Declaration) { d.Notes = "a note" }}
	misnamed := mutation{apply: mutations[1].apply, complaint: "is repeated"}
	for _, m := range []mutation{harmless, misnamed} {
		if m.check(s) == "" {
			t.Errorf("%+v counted as rejected", m)
		}
	}
}
