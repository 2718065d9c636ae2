package declare

import (
	"fmt"
	"slices"

	"saydo/declaration"
	"saydo/internal/safetext"
)

// Describe puts an invariant on one line.
func Describe(i declaration.Invariant) string {
	const most = 4
	p := i.Params
	terms := slices.Concat(p.Hosts, p.Paths, p.AlsoAllowed, p.Programs)
	for _, name := range p.PathArgs {
		terms = append(terms, fmt.Sprintf("the %q argument", name))
	}
	if p.ArgumentHosts {
		terms = append(terms, "hosts that the caller names")
	}
	line := string(i.Type)
	if len(terms) > 0 {
		line += ": " + safetext.List(terms, most)
	}
	if !i.WholeProcess() {
		line += " (for " + safetext.List(i.AppliesTo, most) + ")"
	}
	return line
}
