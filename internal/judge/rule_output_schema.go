package judge

import (
	"bytes"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
)

func init() {
	register(rule{
		kind:      declaration.OutputSchema,
		channels:  []evidence.Channel{evidence.Results},
		toolsOnly: true,
		check:     outputSchema,
	})
}

// outputSchema holds if every result fits its tool's output schema, where no
// simulated reply is to blame.
func outputSchema(s *scope) conclusion {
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
		o := offence{kind: unstructured}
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
			o = offence{kind: misfit, thing: keyword}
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
	return s.conclude("every result fitted its schema")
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
