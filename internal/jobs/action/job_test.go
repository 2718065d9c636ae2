package action

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"saydo/internal/testenv"
)

// A manifest is action.yml.
type manifest struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

type step struct {
	Name, ID, If, Uses, Run string
	Env, With               map[string]string
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

func readManifest(t *testing.T) (m manifest) {
	t.Helper()
	check(t, yaml.Unmarshal([]byte(read(t, filepath.Join(testenv.Root(), "action.yml"))), &m))
	return m
}

// A job runs the action's own shell steps as GitHub's runner would, and notes
// the other actions that it would use.
type job struct {
	workspace, temp string
	env             []string

	status           int
	log, summary     string
	outputs, context map[string]string
	used             map[string]map[string]string
}

var expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)

func (j *job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(e string) string { return j.context[expression.FindStringSubmatch(e)[1]] })
}

var comparison = regexp.MustCompile(`^(\S+) (==|!=) '(.*)'$`)

// allows knows only the forms of condition that action.yml has.
func (j *job) allows(t *testing.T, condition string) bool {
	condition, always := strings.CutPrefix(condition, "always() && ")
	allowed := always || j.status == 0
	for term := range strings.SplitSeq(condition, " && ") {
		if m := comparison.FindStringSubmatch(term); m != nil {
			allowed = allowed && strings.EqualFold(j.context[m[1]], m[3]) == (m[2] == "==")
		} else if term != "" {
			t.Fatalf("cannot evaluate %q", term)
		}
	}
	return allowed
}

func (j *job) run(t *testing.T, with map[string]string) {
	t.Helper()
	m := readManifest(t)
	j.context = map[string]string{"runner.environment": "self-hosted"}
	for name, input := range m.Inputs {
		j.context["inputs."+name] = input.Default
	}
	for name, value := range with {
		if _, ok := m.Inputs[name]; !ok {
			t.Fatalf("action.yml has no input %s", name)
		}
		j.context["inputs."+name] = value
	}
	j.used, j.outputs = map[string]map[string]string{}, map[string]string{}
	for _, s := range m.Runs.Steps {
		switch {
		case !j.allows(t, s.If):
		case s.Uses != "":
			name, _, _ := strings.Cut(s.Uses, "@")
			j.used[name] = maps.Clone(s.With)
			for key, value := range s.With {
				j.used[name][key] = j.expand(value)
			}
		default:
			j.shell(t, s)
		}
	}
	for name, output := range m.Outputs {
		j.outputs[name] = j.expand(output.Value)
	}
}

func (j *job) shell(t *testing.T, s step) {
	t.Helper()
	dir := t.TempDir()
	outputs, summary := filepath.Join(dir, "outputs"), filepath.Join(dir, "summary")
	check(t, os.WriteFile(outputs, nil, 0o644))
	check(t, os.WriteFile(summary, nil, 0o644))
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
	cmd.Dir = j.workspace
	cmd.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+testenv.Root(), "GITHUB_WORKSPACE="+j.workspace, "RUNNER_TEMP="+j.temp,
		"GITHUB_OUTPUT="+outputs, "GITHUB_STEP_SUMMARY="+summary, "SAYDO_HOME="+filepath.Join(dir, "home"))
	cmd.Env = append(cmd.Env, j.env...)
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+j.expand(value))
	}
	log, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	j.status, j.log, j.summary = cmd.ProcessState.ExitCode(), j.log+string(log), j.summary+read(t, summary)
	for name, value := range parseOutputs(read(t, outputs)) {
		j.context["steps."+s.ID+".outputs."+name] = value
	}
}

// parseOutputs reads NAME=VALUE, and NAME<<END with its lines.
func parseOutputs(text string) map[string]string {
	outputs := map[string]string{}
	for text != "" {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if name, value, ok := strings.Cut(line, "="); ok {
			outputs[name] = value
		} else if name, end, ok := strings.Cut(line, "<<"); ok {
			outputs[name], text, _ = strings.Cut(text, "\n"+end+"\n")
		}
	}
	return outputs
}
