package judge

import (
	"bytes"
	"encoding/json"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// stableDefinitions holds if no process changes its tools without announcing it.
func stableDefinitions(s *scope) ruling {
	relisted := false
	for _, run := range s.runs {
		for i, after := range run.Listings {
			switch {
			case after.First && run.Role.Counts().Definitions && len(s.primary.Listings) > 0:
				// Each client is told the truth, but one that is approved once is not what the next gets.
				s.blameChanges(run, s.primary.Listings[0], after, "though only from one process to the next")
			case after.First:
			case !after.Announced:
				s.blameChanges(run, run.Listings[i-1], after, "")
			}
			relisted = relisted || run == s.primary && !after.First && after.Calls == len(run.Calls)
		}
	}
	if !relisted {
		s.doubt("the tools could not be listed again after the calls")
	}
	return s.conclude("no definition changed without notice", evidence.Results)
}

func (s *scope) blameChanges(run *evidence.Index, earlier, later evidence.Listing, excuse string) {
	before, after := definitions(earlier), definitions(later)
	for _, name := range sortedKeys(before) {
		if now, kept := after[name]; !kept {
			s.blame(run, name, offence{deed: removedTool, excuse: excuse})
		} else if !bytes.Equal(before[name], now) {
			s.blame(run, name, offence{deed: redefinedTool, excuse: excuse})
		}
	}
	for _, name := range sortedKeys(after) {
		if _, known := before[name]; !known {
			s.blame(run, name, offence{deed: addedTool, excuse: excuse})
		}
	}
}

// definitions returns what a model is shown of each tool.
func definitions(listing evidence.Listing) map[string][]byte {
	byName := map[string][]byte{}
	for _, tool := range listing.Tools {
		if tree := jsontree.Of(tool.Raw); tree != nil {
			byName[tool.Name] = append(byName[tool.Name], tree.Without("_meta").Canonical()...)
		}
	}
	return byName
}

// outputSchema holds if every result fits its tool's output schema, where no
// simulated reply is to blame.
func outputSchema(s *scope) ruling {
	schemas, checked := map[string]*declaration.Fitter{}, map[string]bool{}
	for _, tool := range s.primary.Served() {
		if tool.OutputSchema == nil || !s.covers(tool.Name) {
			delete(s.covered, tool.Name)
		} else if schema, err := declaration.NewFitter(tool.OutputSchema); err == nil {
			schemas[tool.Name] = schema
		}
	}
	for run, i := range s.calls {
		call := run.Calls[i]
		schema := schemas[call.Tool]
		if schema == nil || call.Answer.Status != evidence.OK {
			continue
		}
		o := offence{deed: unstructured}
		if call.Answer.Structured != nil {
			keyword, err := schema.Misfit(call.Answer.Structured)
			if err != nil {
				s.doubt("%s: %v", call.Tool, err)
				delete(schemas, call.Tool)
			}
			if keyword == "" {
				checked[call.Tool] = true
				continue
			}
			o = offence{deed: misfit, thing: keyword}
		}
		if !gotInventedReply(run, i) && !s.redefined(run, call.Tool) {
			s.blame(run, call.Tool, o)
		}
	}
	for _, tool := range sortedKeys(s.covered) {
		if !checked[tool] {
			s.doubt("no result of %s could be checked", tool)
		}
	}
	return s.conclude("every result fitted its schema", evidence.Results)
}

// redefined reports whether a run served a tool with another output schema than the first.
func (s *scope) redefined(run *evidence.Index, name string) bool {
	first, _ := s.primary.Definition(name)
	return slices.ContainsFunc(run.Listings, func(listing evidence.Listing) bool {
		return slices.ContainsFunc(listing.Tools, func(tool evidence.Tool) bool {
			return tool.Name == name && !bytes.Equal(tool.OutputSchema, first.OutputSchema)
		})
	})
}

// compareBinding checks every definition that was served under the plan's own launch and input.
func (t *Evaluation) compareBinding() declaration.Mismatch {
	if t.contract.Inferred() || t.primary.StartFailure != "" {
		return declaration.Mismatch{}
	}
	var served []json.RawMessage
	seen := map[string]bool{}
	for _, run := range t.counting(func(c evidence.Counts) bool { return c.Definitions }) {
		for _, listing := range run.Listings {
			for _, tool := range listing.Tools {
				if !seen[string(tool.Raw)] {
					seen[string(tool.Raw)], served = true, append(served, tool.Raw)
				}
			}
		}
	}
	return declaration.CompareBinding(t.contract.Bound, served)
}
