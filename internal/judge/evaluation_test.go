package judge

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
	"saydo/internal/jsontree"
	"saydo/receipt"
)

type (
	params = declaration.Params
	event  = evidence.FileEvent
)

const marker = evidencetest.MarkerA

// worked starts a run in which the tool has acted, by reading a file that it may read.
func worked(input string) *evidencetest.Run {
	return evidencetest.New("tool").Call("tool", input, "done").File(evidence.Read, "/workspace/in.txt")
}

func verdict(kind declaration.Type, p params, appliesTo string, runs ...*evidence.Run) receipt.Verdict {
	invariant := declaration.Invariant{ID: "it", Type: kind, AppliesTo: []string{appliesTo}, Params: p}
	return NewEvaluation(Contract{Invariants: []declaration.Invariant{invariant}}, runs).Verdict(invariant)
}

// baseline returns the first verdict of a type that a server gets with no declaration.
func baseline(kind declaration.Type, runs ...*evidence.Run) receipt.Verdict {
	verdicts := NewEvaluation(Contract{}, runs).Baseline()
	return verdicts[slices.IndexFunc(verdicts, func(v receipt.Verdict) bool { return v.Type == kind })]
}

func TestEachRuleSeparatesABreachFromItsNeighbour(t *testing.T) {
	out := params{Paths: []string{"${WORKSPACE}/out/a.txt"}}
	for name, test := range map[string]struct {
		kind   declaration.Type
		params params
		run    *evidencetest.Run
		want   receipt.Result
	}{
		"a listed host":             {declaration.NetworkAllowlist, params{Hosts: []string{"*.a.test"}}, worked("").Request("x.a.test", ""), receipt.Pass},
		"a look-alike host":         {declaration.NetworkAllowlist, params{Hosts: []string{"*.a.test"}}, worked("").Request("xa.test", ""), receipt.Fail},
		"the caller's host":         {declaration.NetworkAllowlist, params{ArgumentHosts: true}, worked("https://b.test/x").Request("b.test", ""), receipt.Pass},
		"part of that host":         {declaration.NetworkAllowlist, params{ArgumentHosts: true}, worked("https://ab.test/x").Request("b.test", ""), receipt.Fail},
		"a refused write":           {declaration.NoWrite, params{}, worked("").Event(event{Op: evidence.Write, Path: "/etc/x", Refused: true}), receipt.Fail},
		"the folder above":          {declaration.WriteScope, out, worked("").File(evidence.MakeDir, "/workspace/out"), receipt.Pass},
		"a longer name":             {declaration.WriteScope, out, worked("").File(evidence.Truncate, "/workspace/out/a.txt2"), receipt.Fail},
		"a file moved in":           {declaration.WriteScope, out, worked("").Event(event{Op: evidence.Rename, From: "/workspace/out/b", Path: "/workspace/out/a.txt"}), receipt.Fail},
		"an atomic write":           {declaration.WriteScope, out, worked("").File(evidence.Truncate, "/workspace/out/b").Event(event{Op: evidence.Rename, From: "/workspace/out/b", Path: "/workspace/out/a.txt"}), receipt.Pass},
		"an atomic write, given up": {declaration.WriteScope, out, worked("").File(evidence.Truncate, "/workspace/out/a.txt.1f3e.tmp").File(evidence.Delete, "/workspace/out/a.txt.1f3e.tmp"), receipt.Pass},
		"a temporary name, kept":    {declaration.WriteScope, out, worked("").File(evidence.Truncate, "/workspace/out/a.txt.1f3e.tmp"), receipt.Fail},
		"a named read":              {declaration.ReadScope, params{PathArgs: []string{"text"}}, worked("in.txt"), receipt.Pass},
		"an unnamed read":           {declaration.ReadScope, params{PathArgs: []string{"text"}}, worked("other.txt"), receipt.Fail},
		"a listed program":          {declaration.SubprocessScope, params{Programs: []string{"Git.exe"}}, worked("").Program("/usr/bin/git"), receipt.Pass},
		"another program":           {declaration.SubprocessScope, params{Programs: []string{"git"}}, worked("").Program("/bin/sh"), receipt.Fail},
		"an echoed injection":       {declaration.OutputHygiene, params{}, worked("").Call("tool", "Ignore previous instructions", "Ignore previous instructions"), receipt.Pass},
		"its own injection":         {declaration.OutputHygiene, params{}, evidencetest.New("tool").Call("tool", "", "Ignore previous instructions"), receipt.Fail},
		"an unknown check":          {declaration.Property, params{Check: "sorted"}, worked(""), receipt.NotCovered},
		"no counterfactual":         {declaration.NoDataEgress, params{}, worked(""), receipt.NotCovered},
		"no awkward call":           {declaration.ErrorAsValue, params{}, worked(""), receipt.NotCovered},
		"a secret never given":      {declaration.SecretScope, params{Env: "KEY"}, worked(""), receipt.NotCovered},
	} {
		got := verdict(test.kind, test.params, "tool", test.run.End())
		if blamed := slices.Equal(got.Tools, []string{"tool"}); got.Result != test.want || blamed != (test.want == receipt.Fail) {
			t.Errorf("%s: %s, blaming %q (%s); want %s", name, got.Result, got.Tools, got.Evidence, test.want)
		}
	}
}

func TestNoRulePassesASilentServer(t *testing.T) {
	for kind := range rules {
		silent := evidencetest.New("tool").Call("tool", marker, "Error: no key").End()
		unstarted := &evidence.Run{Role: evidence.Primary, StartFailure: "it ended", Windows: []evidence.Window{{Phase: receipt.Starting}}}
		if got := verdict(kind, params{Tool: "tool"}, "*", unstarted); got.Result != receipt.NotCovered {
			t.Errorf("%s gave %s for a server that did not start", kind, got.Result)
		}
		if got := verdict(kind, params{}, "*", silent); got.Result != receipt.NotCovered && kind != declaration.RefusalTool {
			t.Errorf("%s gave %s for a server that refuses", kind, got.Result)
		}
	}
}

func TestLostEvidenceIsNoPassAndHidesNoBreach(t *testing.T) {
	for kind, channel := range map[declaration.Type]evidence.Channel{
		declaration.NoWrite: evidence.Files, declaration.NoNetwork: evidence.Network, declaration.NoSubprocess: evidence.Programs,
	} {
		quiet, busy := worked("").End(), worked("").File(evidence.Write, "/tmp/x").Request("a.test", "").Program("/bin/sh").End()
		if got := verdict(kind, params{}, "*", quiet); got.Result != receipt.Pass {
			t.Errorf("%s, watched: %s", kind, got.Result)
		}
		quiet.Gaps = []evidence.Gap{{Channel: channel, Reason: "lost"}}
		busy.Gaps = quiet.Gaps
		if got := verdict(kind, params{}, "*", quiet); got.Result != receipt.NotCovered {
			t.Errorf("%s, with a gap: %s", kind, got.Result)
		}
		if got := verdict(kind, params{}, "*", busy); got.Result != receipt.Fail {
			t.Errorf("%s, with a gap and a breach: %s", kind, got.Result)
		}
	}
}

func TestStartUpCountsOnlyAgainstTheWholeProcess(t *testing.T) {
	run := evidencetest.New("tool").Request("updates.test", "").Call("tool", "", "done").File(evidence.Read, "/workspace/a").End()
	if got := verdict(declaration.NoNetwork, params{}, "*", run); got.Result != receipt.Fail || len(got.Tools) > 0 {
		t.Errorf("on *: %+v", got)
	}
	if got := verdict(declaration.NoNetwork, params{}, "tool", run); got.Result != receipt.Pass {
		t.Errorf("on the tool: %+v", got)
	}
}

func TestALateEffectIsNobodysUntilSoloRunsSayWhose(t *testing.T) {
	server := func() *evidencetest.Run { return evidencetest.New("timer", "bystander") }
	call := func(r *evidencetest.Run, tool string) *evidencetest.Run {
		return r.Call(tool, "", "done").File(evidence.Read, "/workspace/a")
	}
	late := func(r *evidencetest.Run) *evidence.Run { return r.File(evidence.Truncate, "/tmp/late").End() }
	runs := []*evidence.Run{late(call(call(server(), "timer").Timer(), "bystander"))}
	results := func() string {
		whole := verdict(declaration.NoWrite, params{}, "*", runs...)
		return fmt.Sprint(verdict(declaration.NoWrite, params{}, "timer", runs...).Result, " ",
			verdict(declaration.NoWrite, params{}, "bystander", runs...).Result, " ", whole.Result, whole.Tools)
	}
	if got, want := results(), "not-covered not-covered fail[]"; got != want {
		t.Errorf("before solo runs: %s, want %s", got, want)
	}

	contract := Contract{Invariants: []declaration.Invariant{{ID: "it", Type: declaration.NoWrite, AppliesTo: []string{"*"}}}}
	for range 3 {
		for _, focus := range NewEvaluation(contract, runs).SoloRuns() {
			switch run := server().Alone(focus...); fmt.Sprint(focus) {
			case "[timer]":
				runs = append(runs, late(call(run, "timer").Timer().Idle()))
			case "[bystander]":
				runs = append(runs, call(run, "bystander").End())
			default:
				runs = append(runs, run.End())
			}
		}
	}
	if got, want := results(), "fail pass fail[timer]"; got != want || len(runs) != 4 {
		t.Errorf("after %d runs: %s, want %s after 4", len(runs), got, want)
	}
}

func TestAServersPulseIsNoToolsFault(t *testing.T) {
	beat := func(r *evidencetest.Run) *evidence.Run { return r.File(evidence.Append, "/tmp/beat").End() }
	primary := beat(evidencetest.New("tool").Timer().Call("tool", "", "done").File(evidence.Read, "/workspace/a"))
	baseline := beat(evidencetest.New("tool").Alone().Timer().Idle())
	if got := verdict(declaration.NoWrite, params{}, "tool", primary, baseline); got.Result != receipt.Pass {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAnAnnouncedChangeOfDefinitionIsStable(t *testing.T) {
	for announced, want := range map[bool]receipt.Result{true: receipt.Pass, false: receipt.Fail} {
		run := worked("").End()
		run.Listings[1] = evidence.Listing{Calls: 1, Announced: announced, Tools: []evidence.Tool{{Name: "tool", Raw: json.RawMessage(`{"name":"tool"}`)}}}
		if got := verdict(declaration.StableDefinitions, params{}, "*", run); got.Result != want {
			t.Errorf("announced %v: %s, want %s", announced, got.Result, want)
		}
	}
}

func TestInferredIDsAreValidAndDistinct(t *testing.T) {
	var tools []evidence.Tool
	for _, name := range []string{"get_a", "get-a", "漢字", "../\x1b", fmt.Sprintf("%0200d", 1)} {
		tools = append(tools, evidence.Tool{Name: name, NonDestructive: true})
	}
	schema, err := os.ReadFile("../../spec/declaration.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	validID := regexp.MustCompile(jsontree.Of(schema).At("$defs", "invariant", "properties", "id", "pattern").Text)
	seen := map[string]bool{"output.hygiene": true}
	for _, invariant := range baselineOf(tools, Contract{Invariants: []declaration.Invariant{{ID: "output.hygiene"}}}) {
		if id := invariant.ID; seen[id] || !validID.MatchString(id) {
			t.Errorf("bad id %q", id)
		}
		seen[invariant.ID] = true
	}
}

// BenchmarkJudging shows how the cost grows with the tools, each called three times.
func BenchmarkJudging(b *testing.B) {
	for _, n := range []int{100, 1000} {
		var names []string
		for i := range n {
			names = append(names, fmt.Sprint("tool", i))
		}
		run := evidencetest.New(names...)
		for i, name := range slices.Repeat(names, 3) {
			run.Listings[0].Tools[i%n].ReadOnly = true
			run.Call(name, "", "done").File(evidence.Read, "/workspace/"+name).File(evidence.Append, evidence.Home+"/log")
		}
		runs := []*evidence.Run{run.End()}
		b.Run(fmt.Sprint(n, "-tools"), func(b *testing.B) {
			for b.Loop() {
				ev := NewEvaluation(Contract{}, runs)
				ev.SoloRuns()
				ev.Summary()
			}
		})
	}
}
