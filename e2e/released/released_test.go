//go:build linux

// Package released gives the saydo binary what an earlier release wrote. testdata/make.sh writes those files.
package released

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/jobs/sweep"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/internal/sandbox"
	"saydo/internal/testenv"
	"saydo/internal/verify"
	"saydo/internal/verify/drift"
	"saydo/receipt"
)

var saydo string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "saydo-released-")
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

// A user has the server, and all that release 0.2.0 left of its runs.
type user struct {
	*testing.T
	dir string
}

func newUser(t *testing.T) user {
	t.Parallel()
	u := user{t, t.TempDir()}
	u.must(os.CopyFS(u.dir, os.DirFS("testdata/0.2.0")))
	keys, err := filepath.Glob(filepath.Join(u.dir, "home", "*", "*.key.json"))
	u.must(err)
	for _, key := range append(keys, filepath.Join(u.dir, "home", "issuer.key.json")) {
		u.must(os.Chmod(key, 0o600)) // Git does not keep a file private.
	}
	u.installServer("", "")
	return u
}

func (u user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// installServer copies the server with one text replaced.
func (u user) installServer(from, to string) {
	code, err := os.ReadFile("testdata/server.js")
	u.must(err)
	u.must(os.WriteFile(filepath.Join(u.dir, "server.js"), bytes.Replace(code, []byte(from), []byte(to), 1), 0o644))
}

// run decodes what a command prints into answer, and returns its exit status.
func (u user) run(answer any, args ...string) int {
	u.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(u.Context(), saydo, append([]string{"--json"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = u.dir, &stdout, &stderr
	cmd.Env = append(os.Environ(), "SAYDO_HOME="+filepath.Join(u.dir, "home"))
	err := cmd.Run()
	if json.Unmarshal(stdout.Bytes(), answer) != nil {
		u.Fatalf("saydo %q: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return cmd.ProcessState.ExitCode()
}

func (u user) succeed(answer any, args ...string) {
	u.Helper()
	if code := u.run(answer, args...); code != 0 {
		u.Fatalf("saydo %q ended with status %d: %+v", args, code, answer)
	}
}

func (u user) verify(args ...string) (result verify.Result) {
	u.Helper()
	testenv.Require(u, "a sandbox", sandbox.Available())
	testenv.Program(u, "node")
	u.run(&result, append([]string{"verify", "--out", "new", "--linger", "1s"}, args...)...)
	if result.Format != receipt.Version {
		u.Fatalf("the new receipt is in format %q", result.Format)
	}
	return result
}

func (u user) old(name string) *receipt.Receipt {
	r, err := receipt.Load(filepath.Join(u.dir, name+receipt.ReceiptSuffix))
	u.must(err)
	return r
}

var (
	notes = []string{"--declaration", "notes.declaration.json", "--", "node", "server.js"}
	shelf = []string{"--", "node", "server.js", "shelf"}
)

func TestAReceiptKeepsItsOutcome(t *testing.T) {
	u := newUser(t)
	for name, want := range map[string]string{"notes": "2 of 2 tools acted", "shelf": "2 of 3 tools acted"} {
		u.succeed(new(any), "receipt", name+receipt.ReceiptSuffix)
		r := u.old(name)
		if r.Format != receipt.Format02 || r.Outcome != receipt.Conformant || r.Coverage().String() != want {
			t.Errorf("%s is read as %s in format %s, with %s", name, r.Outcome, r.Format, r.Coverage())
		}
	}
}

func TestADeclarationItsChainAndItsRegistryCarryOn(t *testing.T) {
	u := newUser(t)
	old := u.old("notes")
	u.succeed(new(any), "check", "notes.declaration.json")
	var before status.Status
	u.run(&before, "status", "notes")
	// The claim ran out 30 days after the files were made.
	if before.Run == nil || before.Receipt.Head != old.Head || !before.Vouched() || len(before.Reasons) > 0 ||
		before.Verdict != status.Warranted && before.Verdict != status.Expired {
		t.Fatalf("the registry says:\n%s", before.Text())
	}

	now := u.verify(notes...)
	if now.Outcome != receipt.Conformant || now.Prior != old.Head || now.Issuer != old.Signer || len(now.Drift) > 0 {
		t.Errorf("%s after %s, by %s, with the drift %+v", now.Outcome, now.Prior, now.Issuer, now.Drift)
	}
	if diff := cmp.Diff(old.Contract, now.Contract); diff != "" {
		t.Errorf("the declaration is read differently: %s", diff)
	}

	var published registry.Acknowledgement
	u.succeed(&published, "publish", now.ReceiptPath)
	u.succeed(new(any), "registry", "audit")
	var after status.Status
	u.run(&after, "status", "notes")
	if published.Index != 2 || after.Run == nil || after.Receipt.Head != now.Head {
		t.Errorf("published as event %d, and the registry says:\n%s", published.Index, after.Text())
	}
}

func TestWhatOnlyThisReleaseSeesIsNoDrift(t *testing.T) {
	u := newUser(t)
	now := u.verify(shelf...)
	if !slices.ContainsFunc(now.Flows, func(f receipt.Flow) bool { return f.Host == "desk.shelf.test" }) {
		t.Errorf("the tool that appears later was not called, so the run shows nothing new: %+v", now.Flows)
	}
	if now.Prior != u.old("shelf").Head || len(now.Drift) > 0 {
		t.Errorf("it follows %s, with the drift %+v", now.Prior, now.Drift)
	}
}

func TestAChangedServerStillDrifts(t *testing.T) {
	u := newUser(t)
	u.installServer("https://api.shelf.test/books", "https://other.test/books")
	now := u.verify(shelf...)
	if !drift.Serious(now.Drift) || now.Drift[0].Subject != "other.test" {
		t.Errorf("the drift is %+v", now.Drift)
	}
}

func TestAReceiptCanBeRepeated(t *testing.T) {
	u := newUser(t)
	old := u.old("shelf")
	now := u.verify(append([]string{"--repeat", "shelf" + receipt.ReceiptSuffix}, shelf...)...)
	if now.Run.Seed != old.Run.Seed || now.Coverage().Acted < old.Coverage().Acted || len(now.Drift) > 0 {
		t.Errorf("the seed %s gave %s, and the drift %+v", now.Run.Seed, now.Coverage(), now.Drift)
	}
}

func TestASweepKeepsItsResults(t *testing.T) {
	u := newUser(t)
	testenv.Require(t, "a sandbox", sandbox.Available())
	u.succeed(new(any), "sweep", "servers.txt", "--resume")
	saved, err := os.ReadFile(filepath.Join(u.dir, "saydo-sweep", "report.json"))
	u.must(err)
	var report sweep.Report
	u.must(json.Unmarshal(saved, &report))
	got := report.Servers[0].Summary
	if got == nil || got.Format != receipt.Format02 || got.Outcome != receipt.Conformant || got.Acted != 2 {
		t.Errorf("the report is %s", saved)
	}
}
