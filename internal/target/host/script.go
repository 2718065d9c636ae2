package host

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"

	"saydo/internal/problem"
)

var sourceExtensions = strings.Fields(".js .mjs .cjs .ts .mts .cts .py .sh .rb .pl .php .jar .dll")

// IsSource reports whether a file is named like one that an interpreter runs.
func IsSource(name string) bool { return slices.Contains(sourceExtensions, filepath.Ext(name)) }

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// IsIdentifier reports whether a word can name an environment variable or a Python module.
func IsIdentifier(word string) bool { return identifier.MatchString(word) }

// ShebangBytes is how much of a script is read to find its interpreter.
const ShebangBytes = 1024

// Shebang returns the interpreter and arguments that a file's #! line asks for, or nil.
func Shebang(file string) []string { return ParseShebang(ReadStart(file, ShebangBytes)) }

// ParseShebang is [Shebang] for the first bytes of a file.
func ParseShebang(head []byte) []string {
	text, ok := strings.CutPrefix(strings.TrimPrefix(string(head), "\ufeff"), "#!")
	if !ok {
		return nil
	}
	first, rest, _ := strings.Cut(text, "\n")
	// pip and uv write this where the interpreter's path is long or holds a space.
	if line, ok := strings.CutPrefix(rest, "'''exec' "); ok {
		line, _, _ = strings.Cut(line, ` "$0"`)
		if words, err := SplitCommand(line); err == nil && len(words) == 1 && filepath.IsAbs(words[0]) {
			return words
		}
	}
	words := strings.Fields(first)
	if len(words) > 1 && filepath.Base(words[0]) == "env" {
		command := words[1:]
		if command[0] == "-S" {
			command = command[1:]
		}
		if len(command) > 0 && !strings.HasPrefix(command[0], "-") && !strings.Contains(command[0], "=") {
			return command
		}
	}
	return words
}

// SplitCommand divides a command line into words as a POSIX shell would, but
// expands nothing.
func SplitCommand(line string) ([]string, error) {
	if filepath.Separator == '\\' {
		line = strings.ReplaceAll(line, `\`, "/")
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	switch {
	case err != nil:
		return nil, problem.Inputf("the command has an unclosed quote or an unquoted bracket").
			WithHint("quote it as for a shell, or give its words after --")
	case parser.Position >= 0:
		return nil, problem.Inputf("the command holds a shell operator, and no shell runs it").
			WithHint(`name the server alone, or write -- sh -c "STRING"`)
	case len(words) == 0:
		return nil, problem.Inputf("the command is empty").WithHint(`write --command "PROGRAM ARGS..."`)
	}
	return words, nil
}

// Quote writes a word so that a POSIX shell takes it literally.
func Quote(word string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\x00", "").Replace(word) + "'"
}

// ProgramName returns a program's name without its folder and Windows ending.
func ProgramName(program string) string {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}
