package receipt

import (
	"regexp"
	"strings"
)

// The sandbox paths of the folder that a server works in, and of its home folder.
const (
	Workspace = "/workspace"
	Home      = "/home/agent"
)

// Within reports whether the clean path p is tree or lies below it.
func Within(p, tree string) bool {
	rest, ok := strings.CutPrefix(p, strings.TrimSuffix(tree, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

// varying matches counters, random names and markers.
var varying = regexp.MustCompile(`[[:alpha:]]*[[:digit:]][[:alnum:]]*|[[:alpha:]]{12,}`)

// Steady returns a name without the parts that may differ from run to run.
func Steady(name string) string { return varying.ReplaceAllString(name, "#") }
