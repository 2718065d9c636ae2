package receipt

import (
	"slices"

	"saydo/declaration"
	"saydo/internal/problem"
)

// CompareBinding checks the tools that a run was served against a declaration's.
func (c Content) CompareBinding(bound []declaration.BoundTool) (declaration.Mismatch, error) {
	served := make([]declaration.ServedTool, len(c.Tools))
	undefined := map[string]string{} // for each tool with no definition, the members that its digest covers
	for i, tool := range c.Tools {
		served[i] = declaration.ServedTool{Name: tool.Name, Digest: tool.Digest, Definition: tool.Definition}
		if len(tool.Definition) == 0 {
			undefined[tool.Name] = tool.Covers
		}
	}
	m := declaration.CompareServed(bound, served)
	for _, tool := range bound {
		_, drifted := slices.BinarySearch(m.Drifted, tool.Name)
		if covers, ok := undefined[tool.Name]; ok && covers != tool.Digest.Covers && drifted {
			const message = "the receipt has no definition of %s, " +
				"and its digest covers other members than the bound one"
			return declaration.Mismatch{}, problem.Inputf(message, clip(tool.Name)).
				WithHint("make a new receipt with `saydo verify`")
		}
	}
	return m, nil
}
