package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"

	"saydo/internal/sandbox"
	"saydo/internal/testenv"
)

// notRun lists the commands that cannot run here, by a pattern for their start. The subcommands and
// flags of those that call saydo are still checked.
var notRun = []struct{ start, reason string }{
	{`(saydo|go run \./cmd/saydo) verify --(npm @|pypi mcp-)`, "it downloads a real server"},
	{`saydo discover `, "it searches the public registries"},
	{`saydo (worker|sweep) .*--database postgres://saydo@db\.example\.test/`, "it needs the reader's database"},
	{`go run gotest\.tools/gotestsum`, "it would run this test"},
	{`(saydo/)?packaging/build `, "packaging/pack's test runs it, and it takes too long to run twice"},
	{`(npm install -g|uv tool install) \./(dist/)?saydo[-_]cli-\*`, "packaging/pack's test builds and installs these"},
	{`sudo apt install \./|saydo doctor --apparmor \| sudo sh`, "it changes the machine, as root"},
	{`git clone URL|(npm|uv tool) install .*git\+URL`, "it needs the reader's address of the repository"},
	{`(wsl|brew|limactl) `, "it is for another system"},
}

func TestTheManualsCommands(t *testing.T) {
	testenv.Require(t, "a sandbox", sandbox.Available())
	testenv.Require(t, "Landlock", sandbox.CanConfine())
	testenv.Program(t, "npm")
	if !testenv.Offline(t) {
		return
	}
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", bin,
		"./cmd/saydo", "./cmd/technocore-signer-keygen")
	build.Dir = testenv.Root()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Run("exist", func(t *testing.T) {
		t.Parallel()
		help := helpTexts{t, filepath.Join(bin, "saydo"), map[string]string{}}
		for _, p := range allPages(t) {
			for _, command := range p.commands() {
				help.check(p, command)
			}
		}
	})
	for _, p := range taskPages(t) {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			follow(newReader(t, bin), p)
		})
	}
}

func TestEachReasonNotToRunACommandIsInUse(t *testing.T) {
	var commands []string
	for _, p := range taskPages(t) {
		commands = append(commands, p.commands()...)
	}
	for _, row := range notRun {
		if !slices.ContainsFunc(commands, func(command string) bool { return startsWith(command, row.start) }) {
			t.Errorf("no command starts with %s", row.start)
		}
	}
}

func startsWith(command, pattern string) bool {
	return regexp.MustCompile(`^(?:` + pattern + `)`).MatchString(command)
}

func whyNotRun(command string) string {
	for _, row := range notRun {
		if startsWith(command, row.start) {
			return row.reason
		}
	}
	return ""
}

var statedStatus = regexp.MustCompile(`# exits (\d+)$`)

// follow runs a page's commands in order, and compares what they print with what the page shows.
func follow(r *reader, p page) {
	t := r.t
	printed, ran := "", true
	for _, b := range p.blocks() {
		switch b.language {
		case "sh":
			printed = ""
			for _, command := range b.lines {
				reason := whyNotRun(command)
				ran = reason == ""
				if !ran {
					t.Logf("not run, since %s: %s", reason, command)
					continue
				}
				status := 0
				if stated := statedStatus.FindStringSubmatch(command); stated != nil {
					status, _ = strconv.Atoi(stated[1])
				}
				printed += r.run(command, status)
			}
		case "text":
			if missing := firstMissing(b.lines, strings.ReplaceAll(printed, r.home, "/home/ann")); ran && missing != "" {
				t.Errorf("the page shows\n%s\nbut the commands printed\n%s", missing, printed)
			}
		case "json", "yaml":
		default:
			t.Errorf("mark the block that starts with %q as sh, text, json or yaml", b.lines[0])
		}
	}
}

// firstMissing returns the first of the shown lines that is not in what was printed, in their order.
func firstMissing(shown []string, printed string) string {
	// A terminal breaks the headline at one of its dots.
	flat := func(s string) string { return strings.Join(strings.Fields(strings.ReplaceAll(s, "·", " ")), " ") }
	rest := flat(printed)
	for _, line := range shown {
		for piece := range strings.SplitSeq(line, "…") {
			var found bool
			if _, rest, found = strings.Cut(rest, flat(piece)); !found {
				return line
			}
		}
	}
	return ""
}

func TestShownOutputMayBeShortenedAndNotChanged(t *testing.T) {
	const printed = "CONFORMANT  notes  ·  2 of 2 tools\nWrong  nothing\nHazards  none seen\n"
	for shown, want := range map[string]string{
		"CONFORMANT notes\n2 of 2 tools\nHazards … seen": "",
		"CONFORMANT notes\n3 of 3 tools":                 "3 of 3 tools",
		"Hazards none seen\nWrong nothing":               "Wrong nothing",
	} {
		if got := firstMissing(strings.Split(shown, "\n"), printed); got != want {
			t.Errorf("of %q, %q is missing, want %q", shown, got, want)
		}
	}
}

// commands returns the lines of a page's blocks of commands, and the code in its sentences.
func (p page) commands() []string {
	var commands []string
	for _, b := range p.blocks() {
		if b.language == "sh" {
			commands = append(commands, b.lines...)
		}
	}
	for _, span := range nodes[*ast.CodeSpan](p.tree) {
		commands = append(commands, p.words(span))
	}
	return commands
}

// helpTexts keeps what saydo says for --help, by subcommand.
type helpTexts struct {
	t     *testing.T
	saydo string
	texts map[string]string
}

// of returns the help of a subcommand, or "" if there is no such thing.
func (m helpTexts) of(words []string) string {
	name := strings.Join(words, " ")
	text, known := m.texts[name]
	if !known {
		cmd := exec.CommandContext(m.t.Context(), m.saydo, slices.Concat(words, []string{"--help"})...)
		cmd.Env = append(os.Environ(), "SAYDO_HOME="+m.t.TempDir())
		out, _ := cmd.Output()
		if strings.Contains(string(out), strings.TrimRight("Usage:\n  saydo "+name, " ")) {
			text = string(out)
		}
		m.texts[name] = text
	}
	return text
}

var (
	callOfSaydo = regexp.MustCompile(`^(?:go run \./cmd/)?saydo (.*)`)
	// notOurs is a quoted text, or all from a server's command, a comment or a pipe on.
	notOurs    = regexp.MustCompile(`"[^"]*"|'[^']*'| (--|#|\|) .*`)
	subcommand = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

// check reports a subcommand or a flag that saydo lacks.
func (m helpTexts) check(p page, command string) {
	call := callOfSaydo.FindStringSubmatch(command)
	if call == nil {
		return
	}
	var path []string
	for word := range strings.FieldsSeq(notOurs.ReplaceAllString(call[1], "")) {
		help := m.of(path)
		switch flag, _, _ := strings.Cut(word, "="); {
		case strings.HasPrefix(flag, "-"):
			if !regexp.MustCompile(`(?m)^ +(-\w, )?` + regexp.QuoteMeta(flag) + `[ ,]`).MatchString(help) {
				m.t.Errorf("%s: %s: there is no flag %s", p.name, command, flag)
			}
		case subcommand.MatchString(word) && strings.Contains(help, " [command]\n"):
			path = append(path, word)
			if m.of(path) == "" {
				m.t.Errorf("%s: %s: there is no subcommand %s", p.name, command, word)
				return
			}
		}
	}
}
