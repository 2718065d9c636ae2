package report

import (
	"strings"

	"saydo/receipt"
)

// withSource serves the tests that give an argument by its phrase alone, and not with [receipt.NewCarried].
func withSource(in receipt.Carried) receipt.Carried {
	if quoted, ok := strings.CutSuffix(in.Input, " argument"); ok && in.Source == "" {
		in.Source, in.Name = receipt.FromArgument, strings.Trim(quoted, `"`)
	}
	return in
}
