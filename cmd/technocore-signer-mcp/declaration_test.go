package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"saydo/declaration"
	"saydo/internal/technocore/standin"
	"saydo/internal/testenv"
)

const declarationFile = "saydo.declaration.json"

var update = flag.Bool("update", false, "bind the declaration to the tools as they are now")

func TestDeclarationIsBoundToTheToolsServed(t *testing.T) {
	document, err := declaration.Load(declarationFile)
	must(t, err)
	session, err := connect(t, signerCommand(newKeyFile(t, ""), standin.New(t).URL))
	must(t, err)
	defer session.Close()
	var served []declaration.BoundTool
	for tool, err := range session.Tools(t.Context(), nil) {
		must(t, err)
		raw, err := json.Marshal(tool)
		must(t, err)
		digest, err := declaration.DigestTool(raw)
		must(t, err)
		served = append(served, declaration.BoundTool{Name: tool.Name, Digest: digest})
	}
	if *update {
		document.Binding.Tools = served
		data, err := declaration.Encode(&document.Declaration)
		must(t, err)
		must(t, os.WriteFile(declarationFile, data, 0o644))
	}
	if !reflect.DeepEqual(document.Binding.Tools, served) {
		t.Error("a tool's definition has changed; if that is meant, run this test with -update")
	}
}

func TestSayDoVerifiesTheSigner(t *testing.T) {
	saydo := build(t, "../saydo")

	t.Run("every tool acts and every invariant passes", func(t *testing.T) {
		t.Parallel()
		got := verify(t, saydo, build(t, "."))
		if got.Outcome != "conformant" || len(got.Tools) != 8 || got.with("not-covered") != nil ||
			slices.ContainsFunc(got.Tools, func(tool toolUse) bool { return !tool.Acted }) {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("a build that leaks the key fails secret-scope alone", func(t *testing.T) {
		t.Parallel()
		got := verify(t, saydo, build(t, "-tags", "leak", "."))
		if got.Outcome != "not-conformant" || !slices.Equal(got.with("fail"), []string{"key.stays-put"}) {
			t.Errorf("got %+v", got)
		}
	})
}

type toolUse struct {
	Name, Reason string
	Acted        bool
}

type verification struct {
	Outcome  string
	Tools    []toolUse
	Verdicts []struct{ Invariant, Origin, Verdict, Evidence string }
	Findings []struct{ Kind, Tool, Detail string }
}

// with returns the publisher's invariants that got the verdict.
func (v verification) with(verdict string) (invariants []string) {
	for _, each := range v.Verdicts {
		if each.Verdict == verdict && each.Origin == "publisher" {
			invariants = append(invariants, each.Invariant)
		}
	}
	return invariants
}

func verify(t *testing.T, saydo, program string) (result verification) {
	t.Helper()
	const harnessCouldNotRun = 4
	path, err := filepath.Abs(declarationFile)
	must(t, err)
	var stderr bytes.Buffer
	cmd := exec.Command(saydo, "verify", "--json", "--linger", "100ms", "--declaration", path, "--", program)
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), append(os.Environ(), "SAYDO_HOME="+t.TempDir()), &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() == harnessCouldNotRun {
		testenv.Require(t, "a sandbox", errors.New(stderr.String()+string(out)))
	}
	if json.Unmarshal(out, &result) != nil || result.Outcome == "" {
		t.Fatalf("saydo verify: %v\n%s%s", err, &stderr, out)
	}
	return result
}
