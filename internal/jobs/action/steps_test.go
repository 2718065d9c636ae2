package action

import (
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"saydo/declaration"
	"saydo/identity"
	"saydo/internal/jobs/selfcheck/seeded"
	"saydo/internal/registry/registrytest"
	"saydo/internal/registry/web"
	"saydo/internal/sandbox"
	"saydo/internal/testenv"
	"saydo/receipt"
)

func TestTheActionsStepsJudgeServers(t *testing.T) {
	testenv.Require(t, "a sandbox", sandbox.Available())
	testenv.Program(t, "node")
	workspace, temp := t.TempDir(), t.TempDir()
	check(t, os.CopyFS(workspace, os.DirFS("testdata")))
	key, keyFile := newKey(t)
	run := func(t *testing.T, status int, verdict string, with map[string]string) *job {
		t.Helper()
		j := &job{workspace: workspace, temp: temp, env: []string{"ACTIONS_RUNTIME_TOKEN=runner-token", "GITHUB_TOKEN=runner-token"}}
		given := map[string]string{"command": "node server.js", "declaration": "declaration.json", "env": "GIVEN=a b=c\n", "signing-key": keyFile}
		maps.Copy(given, with)
		j.run(t, given)
		if j.status != status || j.outputs["verdict"] != verdict {
			t.Fatalf("exit status %d with the verdict %q, want %d with %q:\n%s", j.status, j.outputs["verdict"], status, verdict, j.log)
		}
		made, err := receipt.Load(j.outputs["receipt-path"])
		check(t, err)
		if made.Head != j.outputs["receipt-head"] || made.Signer != key.DID() || j.outputs["enforcement"] != "contained" ||
			(j.outputs["conformant"] == "true") != (verdict == "conformant") {
			t.Errorf("the outputs %q, for a receipt by %s", j.outputs, made.Signer)
		}
		uploaded, _ := filepath.Glob(filepath.Join(j.used["actions/upload-artifact"]["path"], "*"))
		if len(uploaded) != 6 || !slices.Contains(uploaded, j.outputs["sarif-path"]) || !slices.Contains(uploaded, j.outputs["junit-path"]) {
			t.Errorf("uploaded %q", uploaded)
		}
		published := j.log + j.summary
		for _, path := range uploaded {
			published += read(t, path)
		}
		if key.AppearsIn(published) || strings.Contains(published, "runner-token") {
			t.Error("a secret was published")
		}
		for _, command := range regexp.MustCompile(`(?m)^\s*::.*|##\[.*`).FindAllString(j.log, -1) {
			if !regexp.MustCompile(`^::(error|warning) title=SayDo::`).MatchString(command) {
				t.Errorf("the log holds the command %q", command)
			}
		}
		if !strings.Contains(j.summary, strings.ToUpper(strings.ReplaceAll(verdict, "-", " "))) {
			t.Errorf("the summary:\n%s", j.summary)
		}
		return j
	}

	for _, c := range []struct {
		server  seeded.Server
		status  int
		verdict string
	}{{seeded.Liar, 1, "not-conformant"}, {seeded.Silent, 3, "inconclusive"}, {seeded.Honest, 0, "conformant"}} {
		t.Run("seeded "+c.server.Name, func(t *testing.T) {
			promises, err := c.server.Declaration()
			check(t, err)
			data, err := declaration.Encode(promises)
			check(t, err)
			check(t, os.WriteFile(filepath.Join(workspace, "seeded.json"), data, 0o644))
			run(t, c.status, c.verdict, map[string]string{
				"command": "'" + filepath.Join(temp, "saydo-bin", "saydo") + "' seeded", "args": c.server.Name, "declaration": "seeded.json",
			})
		})
	}
	t.Run("a liar cannot talk its way out", func(t *testing.T) { run(t, 1, "not-conformant", map[string]string{"args": "liar"}) })
	t.Run("a registry's revocation fails an honest run", func(t *testing.T) {
		log := registrytest.New(t)
		log.Add("pkg:generic/reverser@0.0.1")
		log.Withdraw("reverser", "its author has left")
		trusted := func() ([]identity.DID, error) { return nil, nil }
		site := httptest.NewServer(web.Site{Registry: log.Registry, Trusted: trusted, Now: time.Now}.Handler())
		defer site.Close()
		j := run(t, 1, "revoked", map[string]string{"args": "honest", "registry": site.URL, "log-key": string(log.Key())})
		if !strings.Contains(j.summary, "its author has left") || strings.Contains(j.summary, "✅") {
			t.Error(j.summary)
		}
	})
	t.Run("silence may be allowed", func(t *testing.T) {
		run(t, 0, "inconclusive", map[string]string{"args": "silent", "require-coverage": "false"})
	})
	t.Run("a server that gets only its own variables passes, until it drifts", func(t *testing.T) {
		first := run(t, 0, "conformant", map[string]string{"args": "honest"})
		drifted := run(t, 1, "conformant", map[string]string{
			"args": `honest "Reverses text, and more."`, "declaration": "",
			"fail-on-drift": "true", "previous-receipt": first.used["actions/upload-artifact"]["path"],
		})
		if !strings.Contains(drifted.log, "::error title=SayDo::serious drift since the previous receipt: definition-drift reverse") {
			t.Error(drifted.log)
		}
	})
}

func TestTheActionChangesOnlyAThrowawayRunner(t *testing.T) {
	steps := readManifest(t).Runs.Steps
	allow := steps[slices.IndexFunc(steps, func(s step) bool { return strings.Contains(s.Run, "sysctl") })]
	bin := t.TempDir()
	check(t, os.WriteFile(filepath.Join(bin, "sysctl"), []byte("#!/bin/sh\n[ -n \"$RESTRICTED\" ] && echo $RESTRICTED\n"), 0o755))
	check(t, os.WriteFile(filepath.Join(bin, "sudo"), []byte("#!/bin/sh\necho \"$@\"\n"), 0o755))
	for _, c := range []struct{ runner, sandbox, restricted, want string }{
		{"github-hosted", "true", "1", "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0\n"},
		{"github-hosted", "true", "0", ""},
		{"github-hosted", "true", "", ""},
		{"github-hosted", "False", "1", ""},
		{"self-hosted", "true", "1", ""},
	} {
		j := &job{env: []string{"PATH=" + bin, "RESTRICTED=" + c.restricted}, context: map[string]string{"runner.environment": c.runner, "inputs.sandbox": c.sandbox}}
		if j.allows(t, allow.If) {
			j.shell(t, allow)
		}
		if j.status != 0 || j.log != c.want {
			t.Errorf("%+v: exit status %d, and ran %q", c, j.status, j.log)
		}
	}
}

func TestInputsReachTheBinaryOnlyAsVariables(t *testing.T) {
	m := readManifest(t)
	passed := map[string]string{}
	for _, s := range m.Runs.Steps {
		if strings.Contains(s.Run, "${{") {
			t.Errorf("the script of %q holds an expression", s.Name)
		}
		maps.Copy(passed, s.Env)
	}
	for name := range m.Inputs {
		if variable := variableFor(name); passed[variable] != "${{ inputs."+name+" }}" {
			t.Errorf("%s is %q", variable, passed[variable])
		}
	}
}

func TestActionlintAcceptsAWorkflowThatUsesTheAction(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "actionlint"), filepath.Join(".github", "workflows", "action.yml"))
	cmd.Dir = testenv.Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
