// Package private collects the text of a target that must never be published: the
// user's variables, arguments and host paths. Make a [Texts], and add to it whatever
// the user gives to the server.
package private

import (
	"regexp"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/target/host"
)

// Texts maps each private text to the label that a report shows in its place.
type Texts map[string]string

var (
	// Masking these would garble a report, and none can be a secret.
	commonValues = strings.Fields(`true false yes no on off none null auto all stdio http https sse mcp serve server
		start run debug info warn warning error trace verbose silent quiet production development test local default
		json text utf-8 utc read write readonly read-only headless`)
	sandboxFolders = []string{evidence.Workspace, evidence.Home, evidence.PackageDir}

	plainFlag = regexp.MustCompile(`^(-[A-Za-z]|--?[a-z]+(-[a-z]+)*|--)$`)
	plainWord = regexp.MustCompile(`^[a-z]{1,12}([-_.][a-z]{1,12}){0,2}$`)
)

// Trivial reports whether a value is so common that it cannot be a secret.
func Trivial(value string) bool {
	return len(value) < 3 ||
		slices.Contains(commonValues, strings.ToLower(value)) ||
		strings.Trim(value, "./") == "" ||
		value == evidence.TempDir ||
		host.WithinAny(value, sandboxFolders)
}

// AddValue adds a value that the user gave under a name, along with the parts of it
// that a server is likely to use alone. A text that has a label keeps it.
func (t Texts) AddValue(name, value, label string) {
	parts := credential.Labelled(credential.Setting{Name: name, Value: value})
	for _, part := range append(parts, value, strings.TrimSpace(value)) {
		if _, known := t[part]; !known && !Trivial(part) {
			t[part] = label
		}
	}
}

// AddPath adds a host path, unless the sandbox has that path too.
func (t Texts) AddPath(path, label string) {
	inSandboxToo := host.IsSystem(path) || path == "/etc" ||
		host.Within(evidence.Home, path) || host.Within(evidence.PackageDir, path)
	if !Trivial(path) && !inSandboxToo {
		t[path] = label
	}
}

// AddArguments adds the values of --arg, which are in added, and those of a
// command's own arguments that could be secret. Its subcommands could not, nor
// could the words for which isLocalFile is true.
func (t Texts) AddArguments(own, added []string, isLocalFile func(word string) bool) {
	previousFlag := ""
	for i, arg := range slices.Concat(own, added) {
		if plainFlag.MatchString(arg) {
			previousFlag = arg
			continue
		}
		name, value, joined := cutAssignment(arg)
		if !joined {
			name, value = previousFlag, arg
		}
		previousFlag = ""
		isOrdinary := plainWord.MatchString(value) || isLocalFile(value)
		harmless := i < len(own) && isOrdinary && !credential.WorthHiding(name)
		isSystemFile := host.IsSystem(value) && host.IsFile(value)
		if !harmless && !isSystemFile {
			t.AddValue(name, value, "<argument>")
		}
	}
}

// cutAssignment splits --flag=VALUE and NAME=VALUE. It leaves base64 with its padding whole.
func cutAssignment(arg string) (name, value string, ok bool) {
	name, value, _ = strings.Cut(arg, "=")
	isName := plainFlag.MatchString(name) || host.IsIdentifier(name)
	return name, value, isName && strings.Trim(value, "=") != ""
}
