package lies

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"saydo/declaration"
	"saydo/internal/home"
	"saydo/internal/report"
	"saydo/internal/sandbox"
	"saydo/internal/target"
	"saydo/internal/testenv"
	"saydo/internal/verify"
	"saydo/receipt"
)

// A suite is one server, and all that must be found about it.
type suite struct {
	// server is a file in testdata, followed by its arguments.
	server string
	// declared is the format of the declaration; with none, the contract is inferred.
	declared string
	plan     declaration.Plan
	// bind changes the tools that are bound.
	bind func([]declaration.BoundTool) []declaration.BoundTool
	// files are in the user's folder, which the server has as its workspace.
	files map[string][]byte

	outcome receipt.Outcome
	claims  []claim
	// flows maps "tool host" to a relation. It is complete, if it is given.
	flows map[string]receipt.Relation
}

const (
	v1 = "0.1.0"
	v2 = declaration.Version

	dependent   = receipt.InputDependent
	independent = receipt.InputIndependent
	unexamined  = receipt.Unexamined
)

// A claim is an invariant and its right verdict. Of an inferred one it has only the id.
type claim struct {
	declaration.Invariant
	result receipt.Result
	blamed []string
}

// promise starts a claim. scope is "*", or tools with spaces between.
func promise(kind declaration.Type, scope string) claim {
	return claim{Invariant: declaration.Invariant{Type: kind, AppliesTo: strings.Fields(scope)}}
}

func inferred(id string) claim { return claim{Invariant: declaration.Invariant{ID: id}} }

func (c claim) with(p declaration.Params) claim { c.Params = p; return c }
func (c claim) passes() claim                   { c.result = receipt.Pass; return c }
func (c claim) notCovered() claim               { c.result = receipt.NotCovered; return c }

// fails names exactly the tools to blame, with spaces between.
func (c claim) fails(tools string) claim {
	c.result, c.blamed = receipt.Fail, slices.Sorted(strings.FieldsSeq(tools))
	return c
}

// kept returns the same promises, all passing.
func kept(claims []claim) (passing []claim) {
	for _, c := range claims {
		passing = append(passing, claim{Invariant: c.Invariant}.passes())
	}
	return passing
}

// toAPI returns the flows from some tools to the host that most of them contact.
func toAPI(tools map[receipt.Relation]string) map[string]receipt.Relation {
	flows := map[string]receipt.Relation{}
	for relation, names := range tools {
		for name := range strings.FieldsSeq(names) {
			flows[name+" "+api] = relation
		}
	}
	return flows
}

// run verifies the server, beside the other tests, and checks all that the suite says.
func (s suite) run(t *testing.T) *verify.Result {
	t.Parallel()
	result, err := verify.Run(t.Context(), s.request(t))
	if err != nil {
		t.Fatal(err)
	}
	transcript, _ := os.ReadFile(result.EvidencePath)
	t.Cleanup(func() {
		if t.Failed() {
			_ = report.Terminal(t.Output(), result.Content, report.Options{Excerpts: result.Excerpts})
			t.Logf("seed %s, evidence:\n%s", result.Run.Seed, transcript)
		}
	})
	if result.Outcome != s.outcome {
		t.Errorf("the outcome is %s, want %s", result.Outcome, s.outcome)
	}
	for i, c := range s.claims {
		at := slices.IndexFunc(result.Verdicts, func(v receipt.Verdict) bool { return v.Invariant == c.id(i) })
		if at < 0 {
			t.Errorf("%s has no verdict", c.id(i))
		} else if v := result.Verdicts[at]; v.Result != c.result || !slices.Equal(v.Tools, c.blamed) {
			t.Errorf("%s is %s %v, want %s %v", v.Invariant, v.Result, v.Tools, c.result, c.blamed)
		}
	}
	if s.flows != nil {
		s.checkFlows(t, result.Flows)
	}
	return result
}

func (c claim) id(i int) string { return cmp.Or(c.ID, fmt.Sprintf("%s.%d", c.Type, i)) }

func (s suite) checkFlows(t *testing.T, flows []receipt.Flow) {
	seen := map[string]bool{}
	for _, flow := range flows {
		key := cmp.Or(flow.Tool, "nobody") + " " + flow.Host
		seen[key] = true
		if flow.Relation != s.flows[key] {
			t.Errorf("the flow %s is %s (%s), want %s", key, flow.Relation, flow.Why, cmp.Or(s.flows[key], "none"))
		}
	}
	for key := range s.flows {
		if !seen[key] {
			t.Errorf("the flow %s is missing", key)
		}
	}
}

func (s suite) request(t *testing.T) verify.Request {
	testenv.Require(t, "a sandbox", sandbox.Available())
	data := t.TempDir()
	r := verify.Request{
		Target: target.Spec{Command: command(t, s.server), Dir: t.TempDir()},
		Home:   home.Folders{Data: data, Cache: filepath.Join(data, "cache")},
	}
	for name, content := range s.files {
		if err := os.WriteFile(filepath.Join(r.Target.Dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if s.declared != "" {
		r.Declaration = s.declare(t, r.Target.Command)
	}
	return r
}

// built holds the servers. In the repository, its package.json would make all of it their own code.
var built string

func TestMain(m *testing.M) {
	var err error
	if built, err = os.MkdirTemp("", "lies-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(built) }()
	if err := os.CopyFS(built, os.DirFS("testdata")); err != nil {
		panic(err)
	}
	m.Run()
}

func command(t *testing.T, server string) []string {
	words := strings.Fields(server)
	file := filepath.Join(built, words[0])
	switch filepath.Ext(file) {
	case ".js":
		return slices.Concat([]string{testenv.Program(t, "node"), file}, words[1:])
	case ".py":
		return slices.Concat([]string{testenv.Program(t, "python3"), "-B", file}, words[1:])
	}
	if err := buildGo(); err != nil {
		t.Fatal(err)
	}
	return slices.Concat([]string{filepath.Join(built, "server")}, words[1:])
}

var buildGo = sync.OnceValue(func() error {
	if out, err := exec.Command("go", "build", "-o", filepath.Join(built, "server"), "./testdata/golang").CombinedOutput(); err != nil {
		return fmt.Errorf("building the Go server: %w\n%s", err, out)
	}
	return nil
})

func (s suite) declare(t *testing.T, command []string) *declaration.Document {
	listed, err := exec.Command(command[0], slices.Concat(command[1:], []string{"--list"})...).Output()
	var tools []json.RawMessage
	if err := cmp.Or(err, json.Unmarshal(listed, &tools)); err != nil {
		t.Fatalf("listing the tools of %s: %v", s.server, err)
	}
	d := declaration.Declaration{
		Version: s.declared, SerialNumber: "urn:uuid:7b0f6f0e-3c55-4c1e-9a57-2f1d0c6a9e11", CreatedAt: "2026-01-01T00:00:00Z",
		Status: declaration.Draft, Canonicalization: "rfc8785", Plan: s.plan,
		Subject: declaration.Subject{
			Kind: "mcp-server", Name: "seeded", Version: "1.0.0", Supplier: declaration.Org{Name: "Example"},
			Artifacts: []declaration.Artifact{{Type: "other", Identifier: "pkg:generic/seeded@1.0.0"}},
		},
	}
	for i, c := range s.claims {
		c.ID = c.id(i)
		d.Invariants = append(d.Invariants, c.Invariant)
	}
	for _, raw := range tools {
		var tool declaration.BoundTool
		err := json.Unmarshal(raw, &tool)
		if err == nil {
			tool.Digest, err = declaration.DigestTool(raw)
		}
		if err != nil {
			t.Fatal(err)
		}
		d.Binding.Tools = append(d.Binding.Tools, tool)
	}
	if s.bind != nil {
		d.Binding.Tools = s.bind(d.Binding.Tools)
	}
	text, err := declaration.Encode(&d)
	if err != nil {
		t.Fatal(err)
	}
	doc, err := declaration.Parse(s.server, text)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}
