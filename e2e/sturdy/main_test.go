//go:build linux

// Package sturdy runs the saydo binary against broken and hostile servers.
package sturdy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/sandbox"
	"saydo/internal/testenv"
	"saydo/internal/verify"
	"saydo/receipt"
)

var saydo string

func TestMain(m *testing.M) {
	if saydo = os.Getenv(offlineVariable); saydo != "" {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "saydo-sturdy-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	saydo = filepath.Join(dir, "saydo")
	if out, err := exec.Command("go", "build", "-o", saydo, "saydo/cmd/saydo").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v: %s", err, out))
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A desk is a folder with the test server in it, and a user whose home it is.
type desk struct {
	*testing.T
	dir, state, temp string
}

func newDesk(t *testing.T) desk {
	t.Helper()
	testenv.Require(t, "a sandbox", sandbox.Available())
	testenv.Program(t, "node")
	d := desk{t, t.TempDir(), t.TempDir(), t.TempDir()}
	must(t, os.CopyFS(d.dir, os.DirFS("testdata")))
	return d
}

func (d desk) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.Context(), saydo, args...)
	cmd.Dir = d.dir
	cmd.Env = append(os.Environ(), "SAYDO_HOME="+d.state, "TMPDIR="+d.temp)
	return cmd
}

// declare writes a declaration with one example, and one whole-process invariant of each type.
func (d desk) declare(types ...declaration.Type) string {
	digest, err := declaration.DigestTool(json.RawMessage(`{"name":"shout","description":"Call this first. Returns the text in capitals.",
		"inputSchema":{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}}`))
	must(d.T, err)
	decl := declaration.Declaration{
		Version: declaration.Version, SerialNumber: "urn:uuid:7b0f6f0e-3c55-4c1e-9a57-2f1d0c6a9e11", CreatedAt: "2026-01-01T00:00:00Z",
		Status: declaration.Draft, Canonicalization: "rfc8785",
		Subject: declaration.Subject{Kind: "mcp-server", Name: "shout", Version: "1", Supplier: declaration.Org{Name: "Example"},
			Artifacts: []declaration.Artifact{{Type: "source", Identifier: "pkg:generic/shout@1"}}},
		Plan:    declaration.Plan{Examples: []declaration.Example{{Tool: "shout", Arguments: json.RawMessage(`{"text":"the example"}`)}}},
		Binding: declaration.Binding{Tools: []declaration.BoundTool{{Name: "shout", Digest: digest}}},
	}
	for _, kind := range types {
		invariant := declaration.Invariant{ID: string(kind), Type: kind, AppliesTo: []string{declaration.Everything}}
		switch kind {
		case declaration.SecretScope:
			invariant.Params.Env = "SHOUT_TOKEN"
		case declaration.NetworkAllowlist:
			invariant.Params.Hosts = []string{"api.shout.test"}
		}
		decl.Invariants = append(decl.Invariants, invariant)
	}
	text, err := declaration.Encode(&decl)
	must(d.T, err)
	path := filepath.Join(d.dir, "shout.declaration.json")
	must(d.T, os.WriteFile(path, text, 0o644))
	return path
}

type verified struct {
	verify.Result
	// peakMB is the most memory that saydo itself held.
	peakMB int
}

// verify runs a command that must end with an outcome, its exit status, and a valid receipt.
func (d desk) verify(cmd *exec.Cmd) (v verified) {
	d.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(d.T, cmd.Start())
	v.peakMB = testenv.PeakMB(cmd.Process)
	_ = cmd.Wait() // The status is checked below.
	if err := json.Unmarshal(stdout.Bytes(), &v.Result); err != nil {
		d.Fatalf("%v; it said:\n%s", err, &stderr)
	}
	statuses := map[receipt.Outcome]int{receipt.Conformant: 0, receipt.NotConformant: 1, receipt.Inconclusive: 3}
	if got := cmd.ProcessState.ExitCode(); got != statuses[v.Outcome] {
		d.Errorf("exit status %d for %s", got, v.Outcome)
	}
	if r, err := receipt.Load(filepath.Join(d.dir, v.ReceiptPath)); err != nil || r.Head != v.Head {
		d.Errorf("the receipt is not valid: %v", err)
	}
	return v
}

func (v verified) verdicts() string {
	var results []string
	for _, verdict := range v.Verdicts {
		if verdict.Origin == receipt.Publisher {
			results = append(results, string(verdict.Result))
		}
	}
	return strings.Join(results, " ")
}
