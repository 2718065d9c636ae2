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
			if after.First {
				continue
			}
			relisted = relisted || run == s.primary
			if !after.Announced {
				s.blameChanges(definitions(run.Listings[i-1]), definitions(after))
			}
		}
	}
	if !relisted {
		s.doubt("the tools could not be listed again after the calls")
	}
	return s.conclude("no definition changed without notice", evidence.Results)
}

func (s *scope) blameChanges(before, after map[string][]byte) {
	for name, definition := range before {
		if now, kept := after[name]; s.covers(name) && !kept {
			s.blame(name, "was removed without notice")
		} else if s.covers(name) && !bytes.Equal(definition, now) {
			s.blame(name, "changed its definition without notice")
		}
	}
	for name := range after {
		if _, known := before[name]; !known && s.covers(name) {
			s.blame(name, "was added without notice")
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
	for _, tool := range s.tools {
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
		what := "returned no structured content"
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
			what = "broke its output schema at " + keyword
		}
		if !gotInventedReply(run, i) && !s.redefined(run, call.Tool) {
			s.blame(call.Tool, what)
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
func (s *scope) redefined(run *evidence.Run, name string) bool {
	first := s.tools[slices.IndexFunc(s.tools, func(tool evidence.Tool) bool { return tool.Name == name })]
	return slices.ContainsFunc(run.Listings, func(listing evidence.Listing) bool {
		return slices.ContainsFunc(listing.Tools, func(tool evidence.Tool) bool {
			return tool.Name == name && !bytes.Equal(tool.OutputSchema, first.OutputSchema)
		})
	})
}

// compareBinding checks every definition that the primary run was served.
func (t *Trial) compareBinding() declaration.Mismatch {
	if t.contract.Inferred() || t.primary.StartFailure != "" {
		return declaration.Mismatch{}
	}
	var served []json.RawMessage
	for _, listing := range t.primary.Listings {
		for _, tool := range listing.Tools {
			served = append(served, tool.Raw)
		}
	}
	return declaration.CompareBinding(t.contract.Bound, served)
}
