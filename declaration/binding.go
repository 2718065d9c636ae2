package declaration

import (
	"encoding/json"
	"slices"

	"saydo/internal/jsontree"
)

// A Mismatch names the tools on which a binding and a server disagree.
type Mismatch struct {
	// Undeclared tools are served and not bound; Missing ones, bound and not served.
	Undeclared []string `json:"undeclared"`
	Missing    []string `json:"missing"`
	// Drifted tools are served with another definition than the bound one.
	Drifted []string `json:"drifted"`
}

// None reports whether the binding and the server agree.
func (m Mismatch) None() bool { return len(m.Undeclared)+len(m.Missing)+len(m.Drifted) == 0 }

// CompareBinding checks the definitions that a server sent against the bound
// tools. A name may be served more than once, as over several listings, and each
// of its definitions must then match. The names come back sorted, once each.
func CompareBinding(bound []BoundTool, served []json.RawMessage) Mismatch {
	digests := make(map[string]ToolDigest, len(bound))
	for _, tool := range bound {
		digests[tool.Name] = tool.Digest
	}
	m := Mismatch{Undeclared: []string{}, Missing: []string{}, Drifted: []string{}}
	seen := make(map[string]bool, len(served))
	for _, raw := range served {
		tool, _ := jsontree.Parse(raw) // what has no name is undeclared under the name ""
		name := tool.Member("name").Str()
		seen[name] = true
		if want, ok := digests[name]; !ok {
			m.Undeclared = append(m.Undeclared, name)
		} else if !want.Matches(raw) {
			m.Drifted = append(m.Drifted, name)
		}
	}
	for name := range digests {
		if !seen[name] {
			m.Missing = append(m.Missing, name)
		}
	}
	for _, names := range []*[]string{&m.Undeclared, &m.Missing, &m.Drifted} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return m
}
