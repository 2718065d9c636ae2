package judge

import (
	"slices"

	"saydo/internal/attribute"
	"saydo/internal/evidence"
)

// A sighting is an offence found in content: a log, a notification or a file.
// Content has no event of its own, so its author is whoever could write in
// those windows.
type sighting struct {
	run     *evidence.Run
	windows []int
	what    string
}

// authors returns the tools that may have caused a sighting, and whether the
// server may have caused it by itself.
func (g sighting) authors() (tools []string, unprompted bool) {
	for _, index := range g.windows {
		window := g.run.Windows[index]
		running, during := g.run.CallAt(index)
		unprompted = unprompted || !during || window.Restless
		if window.Phase == evidence.Starting || window.Phase == evidence.Installing {
			continue
		}
		for i, call := range g.run.Calls {
			pending := window.Restless && call.Unsettled && i < running
			if !during || i == running || pending {
				tools = append(tools, call.Tool)
			}
		}
	}
	slices.Sort(tools)
	return slices.Compact(tools), unprompted
}

// chargeSightings blames each sighting on its one possible author, or else on
// those that do the same when they are called alone.
func (s *scope) chargeSightings() {
	type deed struct{ tool, what string }
	alone, suspected := map[deed]bool{}, map[deed]bool{}
	watched := map[string]bool{}
	for _, run := range s.runs {
		for _, tool := range run.Focus {
			watched[tool] = watched[tool] || run.StartFailure == ""
		}
	}
	for _, g := range s.sightings {
		if g.run.Role != evidence.Solo {
			continue
		}
		what := attribute.Steady(g.what)
		if len(g.run.Focus) == 0 {
			alone[deed{"", what}] = true
		}
		tools, _ := g.authors()
		for _, tool := range g.run.Focus {
			if slices.Contains(tools, tool) {
				suspected[deed{tool, what}] = true
				alone[deed{tool, what}] = alone[deed{tool, what}] || len(g.run.Focus) == 1
			}
		}
	}
	for _, g := range s.sightings {
		what := attribute.Steady(g.what)
		tools, unprompted := g.authors()
		switch {
		case len(tools) == 1 && !unprompted:
			s.charge(attribute.Ruling{Owner: evidence.Owner{Tool: tools[0]}}, g.what)
			continue
		case len(tools) == 0 || unprompted && alone[deed{"", what}]:
			s.charge(attribute.Ruling{Owner: evidence.Owner{Phase: g.run.Windows[g.windows[0]].Phase}}, g.what)
			continue
		}
		var suspects []string
		explained := false
		for _, tool := range tools {
			switch {
			case alone[deed{tool, what}] && s.court.Tried(nil):
				s.charge(attribute.Ruling{Owner: evidence.Owner{Tool: tool}}, g.what)
				explained = true
			case watched[tool] && !suspected[deed{tool, what}]:
			default:
				suspects = append(suspects, tool)
			}
		}
		if len(suspects) == 0 && !explained {
			suspects = tools // Nobody does it alone, so none is cleared after all.
		}
		if len(suspects) > 0 {
			s.charge(attribute.Ruling{Owner: evidence.Owner{Suspects: suspects}}, g.what)
		}
	}
}
