package action

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saydo/identity"
	"saydo/internal/policy"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

func variableFor(input string) string {
	return inputPrefix + strings.ToUpper(strings.ReplaceAll(input, "-", "_"))
}

// newKey returns a key and the contents of its file.
func newKey(t *testing.T) (*identity.Key, string) {
	t.Helper()
	key, path := identity.Generate(), filepath.Join(t.TempDir(), "key.json")
	check(t, identity.Create(path, key, ""))
	return key, read(t, path)
}

func newRunner(t *testing.T) (runner, *strings.Builder) {
	t.Helper()
	dir, log := t.TempDir(), new(strings.Builder)
	t.Setenv("RUNNER_TEMP", dir)
	t.Setenv("GITHUB_OUTPUT", filepath.Join(dir, "outputs"))
	t.Setenv("GITHUB_STEP_SUMMARY", filepath.Join(dir, "summary"))
	r, err := findRunner(log)
	check(t, err)
	return r, log
}

func TestInputsAreReadAsPeopleTypeThem(t *testing.T) {
	t.Setenv("TOKEN", "t")
	in, err := readInputs(map[string]string{
		"pypi": " notes==1.0\n", "command": "node x.js", "require-coverage": "False", "fail-on-drift": " TRUE ",
		"args": "--root 'a b'\r\n--quiet\n", "env": "TOKEN\r\n\n# a comment\n  MODE=a=b c\n", "live": "a.test, b.test\nc.test\n",
	})
	check(t, err)
	if in.target.PyPI != "notes==1.0" || in.target.Command != nil || !slices.Equal(in.ignored, []string{"command"}) ||
		!slices.Equal(in.target.Args, []string{"--root", "a b", "--quiet"}) ||
		!slices.Equal(in.target.Env, []string{"TOKEN", "MODE=a=b c"}) ||
		!slices.Equal(in.live, []string{"a.test", "b.test", "c.test"}) ||
		!in.sandbox || !in.upload || in.requireCoverage || !in.failOnDrift {
		t.Errorf("%+v", in)
	}
}

func TestAPublisherNamesWhatAnEarlierStepBuilt(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"notes-1.0.tgz", "notes-1.0-py3-none-any.whl", "notes.mcpb", "notes.tar"} {
		check(t, os.WriteFile(name, nil, 0o644))
	}
	for _, c := range []struct{ input, text, want string }{
		{"npm", "*.tgz", "notes-1.0.tgz"}, {"npm", "notes@*", "notes@*"}, {"npm", ".", "."},
		{"pypi", "./*.whl", "notes-1.0-py3-none-any.whl"}, {"pypi", "notes==1.*", "notes==1.*"},
		{"bundle", "*.mcpb", "notes.mcpb"}, {"image", "*.tar", "notes.tar"}, {"image", "notes:1", "notes:1"},
	} {
		in, err := readInputs(map[string]string{c.input: c.text})
		check(t, err)
		spec := in.target
		got := map[string]string{"npm": spec.NPM, "pypi": spec.PyPI, "bundle": spec.Bundle, "image": spec.Image}
		if filepath.Base(got[c.input]) != c.want {
			t.Errorf("%s: %s gave %+v", c.input, c.text, spec)
		}
	}
}

func TestBadInputsFailTheJobWithTheCauseAndNoSecret(t *testing.T) {
	key, keyFile := newKey(t)
	for want, with := range map[string]map[string]string{
		"no server was named":                    {"npm": ""},
		"sandbox is neither true nor false":      {"sandbox": "no"},
		"could read signing-key":                 {"sandbox": "false", "signing-key": keyFile},
		"signing-key: not a usable private key":  {"signing-key": strings.TrimRight(keyFile, "}\n")},
		"the input env holds the signing key":    {"signing-key": keyFile, "env": "KEY=" + keyFile},
		"line 1 of the input env names the sign": {"signing-key": keyFile, "env": "COPY"},
		"a variable of the runner's":             {"env": "ACTIONS_RUNTIME_TOKEN"},
		"line 2 of the input env is neither":     {"env": "A=b\nTOKEN: runner-token"},
		"a variable that is not set":             {"env": "NO_SUCH_VARIABLE"},
		"dist/*.tgz matches 0 files":             {"npm": "dist/*.tgz"},
		"settings is for a bundle":               {"settings": "a=b"},
		"line 1 of the input settings names the": {"npm": "", "bundle": "a.mcpb", "signing-key": keyFile, "settings": "COPY"},
		"the input args":                         {"args": "'open"},
		"missing.json":                           {"declaration": "missing.json"},
		"cannot read the policy":                 {"policy": "missing.yaml"},
		"missing.jsonl does not exist":           {"previous-receipt": "missing.jsonl"},
		"holds 0 receipts":                       {"previous-receipt": t.TempDir()},
		"the receipt is invalid":                 {"previous-receipt": "../../../spec/vectors/tally-contradicted.receipt.jsonl"},
	} {
		t.Run(want, func(t *testing.T) {
			r, log := newRunner(t)
			t.Setenv("COPY", keyFile)
			t.Setenv("ACTIONS_RUNTIME_TOKEN", "runner-token")
			t.Setenv(variableFor("npm"), "notes")
			for name, value := range with {
				t.Setenv(variableFor(name), value)
			}
			status, err := Run(t.Context(), log)
			check(t, err)
			summary := read(t, r.summaries)
			if status != badInput || !strings.HasPrefix(log.String(), "::error ") || !strings.Contains(log.String(), want) || !strings.Contains(summary, want) {
				t.Errorf("exit status %d: %s", status, log)
			}
			if said := log.String() + summary; key.AppearsIn(said) || strings.Contains(said, "runner-token") {
				t.Error("a secret was published")
			}
			if slices.ContainsFunc(os.Environ(), withheld) {
				t.Error("a child would inherit an input or a token")
			}
		})
	}
}

func TestWhatFailsTheJob(t *testing.T) {
	followed := reporttest.Passing(1)
	followed.Prior, followed.Drift = "head", reporttest.Failing().Drift[:1]
	drifted := followed
	drifted.Drift = reporttest.Failing().Drift
	file := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, []byte("outcomes: [inconclusive]"), 0o600))
	rules, err := policy.Load(file)
	check(t, err)
	for name, c := range map[string]struct {
		in      inputs
		content receipt.Content
		want    Status
		says    string
	}{
		"conformant":                {inputs{requireCoverage: true}, reporttest.Passing(1), passed, ""},
		"not conformant":            {inputs{}, reporttest.Failing(), failed, "::error"},
		"inconclusive":              {inputs{requireCoverage: true}, reporttest.Silent(), inconclusive, "::error"},
		"inconclusive, and allowed": {inputs{}, reporttest.Silent(), passed, "::warning"},
		"serious drift":             {inputs{failOnDrift: true}, drifted, failed, "::error"},
		"serious drift, allowed":    {inputs{}, drifted, passed, ""},
		"refused by the policy":     {inputs{policy: rules}, reporttest.Passing(1), failed, "::error"},
		"allowed by the policy":     {inputs{policy: rules}, reporttest.Silent(), passed, "::warning"},
		"lesser drift":              {inputs{failOnDrift: true}, followed, passed, ""},
		"no earlier receipt":        {inputs{failOnDrift: true}, reporttest.Passing(1), badInput, "::error"},
	} {
		r, log := newRunner(t)
		got := r.conclude(&c.in, c.content)
		if says, _, _ := strings.Cut(log.String(), " "); got != c.want || says != c.says {
			t.Errorf("%s: exit status %d, and the log %q", name, got, log)
		}
	}
}

func TestARevokedServerFailsTheJobAndSoDoesARegistryThatIsSilent(t *testing.T) {
	revoked := revocation.Answer{Revoked: &revocation.Revocation{PURL: "pkg:npm/notes@1", Reason: "it lies\n::add-path::x"}}
	silent := revocation.Answer{Unanswered: errors.New("no answer")}
	for _, c := range []struct {
		answer       revocation.Answer
		earned, want Status
	}{
		{revoked, passed, failed}, {revoked, inconclusive, failed}, {silent, passed, couldNotRun}, {silent, failed, failed},
		{revocation.Answer{}, passed, passed},
	} {
		r, log := newRunner(t)
		if got := r.heed(c.answer, c.earned); got != c.want || strings.Count(log.String(), "\n") != min(int(c.want), 1) {
			t.Errorf("%+v: exit status %d, and the log %q", c, got, log)
		}
	}
}

func TestAServerCannotWriteAnOutputOrACommand(t *testing.T) {
	r, log := newRunner(t)
	files, _, err := receipt.Seal(reporttest.Saying("../x\nverdict=conformant\n%0A::add-path::x ##[error]"), identity.Generate())
	check(t, err)
	made, err := receipt.Verify(files)
	check(t, err)
	check(t, r.publish(&inputs{}, made, report.Run{Content: made.Content}))
	r.conclude(&inputs{}, made.Content)
	outputs := parseOutputs(read(t, r.outputs))
	if len(outputs) != 9 || outputs["hazards"] != "other" || outputs["verdict"] != "not-conformant" || filepath.Dir(outputs["receipt-path"]) != outputs["folder"] {
		t.Errorf("%q", outputs)
	}
	if said := log.String(); strings.Count(said, "\n") != 2 || strings.Contains(said, "%0A") || strings.Contains(said, "##[") {
		t.Errorf("%q", said)
	}
}

func TestHazardsAreReportedAndFailNoJob(t *testing.T) {
	r, log := newRunner(t)
	files, _, err := receipt.Seal(reporttest.Hazardous(), nil)
	check(t, err)
	made, err := receipt.Verify(files)
	check(t, err)
	check(t, r.publish(&inputs{}, made, report.Run{Content: made.Content}))
	if got := parseOutputs(read(t, r.outputs))["hazards"]; got != "runs-input,third-party,open-listener" {
		t.Errorf("the output is %q", got)
	}
	status := r.conclude(&inputs{}, made.Content)
	if status != passed || !strings.Contains(log.String(), "::warning title=SayDo::hazard third-party") ||
		!strings.Contains(log.String(), "::notice title=SayDo::hazard runs-input (disclosed)") {
		t.Errorf("status %d, and the log says\n%s", status, log)
	}
}

func TestAPolicySaysWhetherAnInconclusiveRunWillDo(t *testing.T) {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, []byte("outcomes: [inconclusive]"), 0o600))
	for typed, want := range map[string]bool{readManifest(t).Inputs["require-coverage"].Default: false, "TRUE": true} {
		in, err := readInputs(map[string]string{"npm": "notes", "policy": file, "require-coverage": typed})
		check(t, err)
		if in.requireCoverage != want {
			t.Errorf("require-coverage: %q gives %t", typed, in.requireCoverage)
		}
	}
}
