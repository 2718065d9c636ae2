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
	{
		name:      "an altered digit in a bound digest",
		apply:     alterBoundDigest,
		complaint: "is not that of its definition",
	},
	{
		name:      "an unknown invariant type",
		apply:     func(d *declaration.Declaration) { d.Invariants[1].Type = "no-mischief" },
		complaint: "no-mischief",
	},
	{
		name:      "a scope that names an unbound tool",
		apply:     func(d *declaration.Declaration) { d.Invariants[1].AppliesTo = []string{"ghost"} },
		complaint: "not bound",
	},
	{
		name:      "a repeated invariant id",
		apply:     func(d *declaration.Declaration) { d.Invariants[1].ID = d.Invariants[0].ID },
		complaint: "is repeated",
	},
	{
		name: `"declared" with no supplier signature`,
		apply: func(d *declaration.Declaration) {
			d.Status = declaration.Declared
			d.Subject.Artifacts[0].Digest = "sha256:" + strings.Repeat("0", 64)
		},
		complaint: "signature",
	},
}

func alterBoundDigest(d *declaration.Declaration) {
	digest := &d.Binding.Tools[0].Digest
	digit := "0"
	if strings.HasSuffix(digest.Value, digit) {
		digit = "1"
	}
	digest.Value = digest.Value[:len(digest.Value)-1] + digit
}

// check applies m to a sample's declaration. It returns "" if the validator rejects the
// result for the right reason, and otherwise what happened.
func (m mutation) check(s sample) string {
	d := s.declaration.Declaration
	if err := validate(&d, s); err != nil {
		return "it rejects the valid declaration too: " + err.Error()
	}
	d.Invariants, d.Binding.Tools = slices.Clone(d.Invariants), slices.Clone(d.Binding.Tools)
	d.Subject.Artifacts = slices.Clone(d.Subject.Artifacts)
	m.apply(&d)
	switch err := validate(&d, s); {
	case err == nil:
		return "it was accepted"
	case !strings.Contains(err.Error(), m.complaint):
		return "it was rejected for another reason: " + err.Error()
	}
	return ""
}

// validate checks a declaration, and its binding against the tools that the server listed.
func validate(d *declaration.Declaration, s sample) error {
	doc, err := reread(d)
	if err != nil {
		return err
	}
	var served []json.RawMessage
	for _, tool := range s.runs[0].Tools() {
		served = append(served, tool.Raw)
	}
	if mismatch := declaration.CompareBinding(doc.Binding.Tools, served); !mismatch.None() {
		return &declaration.Invalid{Faults: mismatch.Faults(doc, "the server's list")}
	}
	return nil
}
