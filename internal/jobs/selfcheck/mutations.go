package selfcheck

import (
	"encoding/json"
	"slices"
	"strings"

	"saydo/declaration"
)

// A mutation spoils a valid declaration in one way.
type mutation struct {
	name  string
	apply func(*declaration.Declaration)
	// complaint is part of what the validator must say, so that a rejection for
	// another reason does not count.
	complaint string
}

var mutations = []mutation{
	{"an altered digit in a bound digest", func(d *declaration.Declaration) {
		value := &d.Binding.Tools[0].Digest.Value
		rest, digit := (*value)[:len(*value)-1], "0"
		if strings.HasSuffix(*value, digit) {
			digit = "1"
		}
		*value = rest + digit
	}, "is not that of its definition"},
	{"an unknown invariant type", func(d *declaration.Declaration) { d.Invariants[1].Type = "no-mischief" }, "no-mischief"},
	{"a scope that names an unbound tool", func(d *declaration.Declaration) { d.Invariants[1].AppliesTo = []string{"ghost"} }, "not bound"},
	{"a repeated invariant id", func(d *declaration.Declaration) { d.Invariants[1].ID = d.Invariants[0].ID }, "is repeated"},
	{`"declared" with no supplier signature`, func(d *declaration.Declaration) {
		d.Status = declaration.Declared
		d.Subject.Artifacts[0].Digest = "sha256:" + strings.Repeat("0", 64)
	}, "signature"},
}

// survives says why a mutation of a server's declaration was not duly rejected, if it was not.
func (m mutation) survives(file dossier) string {
	d := file.declaration.Declaration
	if err := validate(&d, file); err != nil {
		return "it rejects the valid declaration too: " + err.Error()
	}
	d.Invariants, d.Binding.Tools = slices.Clone(d.Invariants), slices.Clone(d.Binding.Tools)
	d.Subject.Artifacts = slices.Clone(d.Subject.Artifacts)
	m.apply(&d)
	switch err := validate(&d, file); {
	case err == nil:
		return "it was accepted"
	case !strings.Contains(err.Error(), m.complaint):
		return "it was rejected for another reason: " + err.Error()
	}
	return ""
}

// validate checks a declaration, and its binding against the tools that the server listed.
func validate(d *declaration.Declaration, file dossier) error {
	doc, err := reread(d)
	if err != nil {
		return err
	}
	var served []json.RawMessage
	for _, tool := range file.runs[0].Tools() {
		served = append(served, tool.Raw)
	}
	if mismatch := declaration.CompareBinding(doc.Binding.Tools, served); !mismatch.None() {
		return &declaration.Invalid{Faults: mismatch.Faults(doc, "the server's list")}
	}
	return nil
}
