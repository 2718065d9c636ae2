package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"saydo/internal/problem/reword"
	"saydo/internal/testenv"
)

// unreached are the files whose messages answer a flag, so that a command without it never shows them.
var unreached = []string{
	"declaration/rules_plan.go", "jobs/approve/adjust.go", "jobs/approve/update.go", "simulate/given/",
	"verify/live.go", "verify/replies.go", "verify/saved.go",
	"sandbox/diagnose.go", // Only `saydo doctor` shows these.
	"problem/reword/",     // It quotes the messages.
	"target/listing/",     // Only a sweep has listings.
}

// unreachedBy does the same for one command. Only an audit contacts a remote server, and protect runs no audit.
var unreachedBy = map[reword.Command][]string{
	reword.Approve: {"harness/remote_open.go", "mcp/client/origin.go", "target/remote"},
	reword.Protect: {"jobs/audit/audit.go", "jobs/audit/report.go"},
}

// excused are the starts of the other messages that may stay as they are.
var excused = []string{
	// These answer a flag that was given.
	"leave out --no-sandbox", "with --no-sandbox, invariants", "with no sandbox only declared examples",
	`--command "STRING" or`,
	// This lists whole commands.
	"these work here:",
	// These quote docker's, pip's or npx's.
	"a --mount of", "write -v SOURCE:/PATH", "no such option:", "verify `npx --registry",
}

func TestNoHintNamesAFlagThatItsCommandLacks(t *testing.T) {
	read := map[string][]string{}
	for _, command := range []reword.Command{reword.Audit, reword.Protect, reword.Sweep, reword.Approve} {
		for _, file := range sourcesOf(t, "saydo/internal/jobs/"+string(command)) {
			isFile := func(name string) bool { return strings.Contains(filepath.ToSlash(file), name) }
			if slices.ContainsFunc(slices.Concat(unreached, unreachedBy[command]), isFile) {
				continue
			}
			if _, known := read[file]; !known {
				read[file] = messagesIn(t, file)
			}
			for _, message := range read[file] {
				if slices.ContainsFunc(excused, func(start string) bool { return strings.HasPrefix(message, start) }) {
					continue
				}
				shown := command.Text(message)
				if lacking := lackingFlags(string(command), shown); len(lacking) > 0 {
					t.Errorf("%s: saydo %s has no %s, and internal/problem/reword no rule for: %s",
						file, command, lacking, shown)
				}
			}
		}
	}
}

var (
	flagWord = regexp.MustCompile(`(?:^|[^\w-])--([a-z][a-z-]*)`)
	// wholeCommand is advice to run another command, which ends with its quotes or its clause.
	wholeCommand = regexp.MustCompile("saydo ([a-z]+) ([^`;]*)")
	formatVerb   = regexp.MustCompile(`%(\[\d\])?[a-z]`)
	// sentence tells a message from a list of some program's options.
	sentence = regexp.MustCompile(`(?:^|\s)[A-Za-z][a-z]+[,;:]?\s|\s[a-z]+$`)
)

func hasFlag(command, name string) bool {
	cmd, _, err := root.Find([]string{command})
	if err != nil {
		return false
	}
	flag := cmd.Flag(name)
	return flag != nil && !flag.Hidden
}

// lackingFlags returns those of our flags in a message that the command does not have.
func lackingFlags(command, message string) (lacking []string) {
	check := func(command, text string) {
		for _, match := range flagWord.FindAllStringSubmatch(text, -1) {
			has := func(command string) bool { return hasFlag(command, match[1]) }
			if !has(command) && slices.ContainsFunc([]string{"verify", "approve", "audit", "protect", "sweep"}, has) {
				lacking = append(lacking, "--"+match[1])
			}
		}
	}
	for _, match := range wholeCommand.FindAllStringSubmatch(message, -1) {
		check(match[1], match[2])
	}
	check(command, wholeCommand.ReplaceAllString(message, ""))
	return lacking
}

// sourcesOf lists the files of a package, and of all in this module that it uses, for every platform.
func sourcesOf(t *testing.T, name string) (files []string) {
	list := exec.Command("go", "list", "-deps", "-f", `{{if and .Module .Module.Main}}{{.Dir}}{{end}}`, name)
	list.Dir = testenv.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for dir := range strings.Lines(string(out)) {
		found, _ := filepath.Glob(filepath.Join(strings.TrimSpace(dir), "*.go"))
		files = append(files, found...)
	}
	return slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
}

// messagesIn returns the sentences in a file that name a flag, with an X for each part that is filled in later.
func messagesIn(t *testing.T, file string) (messages []string) {
	tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var spell func(ast.Node) string
	visit := func(node ast.Node) bool {
		switch node.(type) {
		case *ast.BasicLit, *ast.BinaryExpr:
			text := formatVerb.ReplaceAllString(spell(node), "X")
			if flagWord.MatchString(text) && sentence.MatchString(text) {
				messages = append(messages, text)
			}
			return false
		}
		return true
	}
	spell = func(node ast.Node) string {
		switch n := node.(type) {
		case *ast.BasicLit:
			text, _ := strconv.Unquote(n.Value) // A number gives no text.
			return text
		case *ast.BinaryExpr:
			return spell(n.X) + spell(n.Y)
		}
		ast.Inspect(node, visit)
		return "X"
	}
	ast.Inspect(tree, visit)
	return messages
}
