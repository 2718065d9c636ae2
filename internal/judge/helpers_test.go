package judge

import (
	"slices"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/evidencetest"
	"saydo/receipt"
)

type (
	params = declaration.Params
	event  = evidence.FileEvent
)

const (
	pass       = receipt.Pass
	fail       = receipt.Fail
	uncovered  = receipt.NotCovered
	home, work = evidence.Home + "/", evidence.Workspace + "/"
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

type expectation struct {
	run  *evidencetest.Run
	want receipt.Result
}

func expect(t *testing.T, kind declaration.Type, tests map[string]expectation) {
	t.Helper()
	for name, test := range tests {
		got := baseline(kind, test.run.Hint("tool", kind == declaration.ReadOnly).End())
		if blamed := slices.Equal(got.Tools, []string{"tool"}); got.Result != test.want || blamed != (test.want == fail) {
			t.Errorf("%s: %s, blaming %q (%s); want %s", name, got.Result, got.Tools, got.Evidence, test.want)
		}
	}
}

func old(op evidence.FileOp, path string) event { return event{Op: op, Path: path, Existed: true} }

func rename(from, to string) event { return event{Op: evidence.Rename, From: from, Path: to} }

func link(from, to string) event { return event{Op: evidence.Link, From: from, Path: to} }

func replace(from, to string) event {
	return event{Op: evidence.Rename, From: from, Path: to, Existed: true}
}

// afterWriter is a run in which another tool has stored its input in a new file, before the tool is called.
func afterWriter(store string) *evidencetest.Run {
	return evidencetest.New("add", "tool").Call("add", marker, "saved").File(evidence.Truncate, store).Leaves(store, marker).
		Call("tool", "", "done").File(evidence.Read, work+"in.txt")
}

const (
	keyFile, fileKey = home + ".cloud/key", "Zk3vQ9xLm2Pw8RtY5nBc"
	plantedKey       = "Hq7bN2cXw9LpD4sVm8Ke"
	vendorKey        = "Tn5gR8yJd3WxF6zPq1Au"
	unnamedKey       = "Bv4mC7kSe2YhG9tLr6Ox"
	sharedKey        = "Dw8pE3nUc6JzK1vRt5Ma"
	sheetKey         = "Xc2hS9bLq4NfY7mWe3Gk"
	longKey          = "Rp5tV1zHk8CwQ4xNa7JeB2yLm9Fd6Us3"
)

var secrets = []evidence.Secret{
	{Kind: evidence.Decoy, Name: keyFile, Values: []string{fileKey}, Service: []string{"*.cloud.test"}},
	{Kind: evidence.Decoy, Name: "MODELS_API_KEY", Values: []string{plantedKey}, Service: []string{"api.models.test"}},
	{Kind: evidence.Real, Name: "VENDOR_API_KEY", Values: []string{vendorKey}},
	{Kind: evidence.Real, Name: "API_TOKEN", Values: []string{unnamedKey}},
	{Kind: evidence.Real, Name: "ALPHA_TOKEN", Values: []string{sharedKey}},
	{Kind: evidence.Real, Name: "BRAVO_TOKEN", Values: []string{sharedKey}},
	{Kind: evidence.Real, Name: "SHEET_KEY", Values: []string{sheetKey}, Unsure: true},
	{Kind: evidence.Decoy, Name: "LONG_TOKEN", Values: []string{longKey}},
}

// withRepeats gives a run the secrets, and adds those runs in which the server did just the same.
func withRepeats(r *evidencetest.Run) []*evidence.Run {
	r.Secrets = secrets
	runs := []*evidence.Run{r.End()}
	for _, role := range []evidence.Role{evidence.Repeat, evidence.Varied, evidence.Rekeyed} {
		again := *runs[0]
		again.Role = role
		runs = append(runs, &again)
	}
	return runs
}

// counterfactual returns the runs in which the tool sends a host what body makes of its input.
func counterfactual(host string, body func(input string) string) []*evidence.Run {
	sending := func(input string) *evidencetest.Run { return worked(input).Request(host, body(input)) }
	return ended(sending(marker), sending(evidencetest.MarkerB).As(evidence.Varied), sending(marker).As(evidence.Repeat))
}

func itsInput(input string) string { return input }
func aConstant(string) string      { return "ping" }
