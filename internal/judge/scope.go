package judge

import (
	"fmt"
	"slices"

	"saydo/declaration"
	"saydo/internal/attribute"
	"saydo/internal/evidence"
	"saydo/internal/plain"
)

// named is how many tools or targets a line of evidence names.
const named = 6

// A scope is the part of a trial that one invariant covers, and what has been
// found against it.
type scope struct {
	*Trial
	declaration.Invariant
	// covered holds the tools that must have acted.
	covered map[string]bool
	whole   bool

	// byTool holds what each tool did against the invariant, and byPhase what no tool did.
	byTool, byPhase map[string][]string
	excerpts        []string
	// doubts are reasons why the invariant cannot pass although nothing broke it.
	doubts []string
	// disputed holds the offending effects whose owner more runs could settle.
	disputed []attribute.Ruling
	ruling   ruling
	// sightings are charged together, since one run may explain another's.
	sightings []sighting
}

func (t *Trial) scope(invariant declaration.Invariant) *scope {
	s := &scope{Trial: t, Invariant: invariant, covered: map[string]bool{}, whole: invariant.WholeProcess()}
	s.byTool, s.byPhase = map[string][]string{}, map[string][]string{}
	names := invariant.AppliesTo
	if s.whole {
		names = slices.Concat(sortedKeys(t.coverage), t.mismatch.Missing)
	}
	for _, name := range names {
		s.covered[name] = true
	}
	return s
}

// covers reports whether the invariant answers for what a tool does, or for
// what no tool does if the name is empty.
func (s *scope) covers(tool string) bool { return s.whole || s.covered[tool] }

// forbid charges every effect for which offence has words.
func (s *scope) forbid(offence func(attribute.Effect) string) {
	weigh := func(e attribute.Effect) {
		if what := offence(e); what != "" {
			s.charge(s.court.Rule(e), what)
		}
	}
	if s.whole {
		for _, e := range s.effects {
			weigh(e)
		}
		return
	}
	possible := slices.Clone(s.late)
	for tool := range s.covered {
		possible = append(possible, s.certain[tool]...)
	}
	slices.Sort(possible)
	for _, i := range possible {
		weigh(s.effects[i])
	}
}

// charge records an offence against its owner, if that is sure and in scope.
func (s *scope) charge(r attribute.Ruling, what string) {
	possible := r.Suspects
	if r.Tool != "" {
		possible = append([]string{r.Tool}, r.Suspects...)
	}
	inScope := slices.DeleteFunc(slices.Clone(possible), func(tool string) bool { return !s.covers(tool) })
	if len(inScope) > 0 && (r.Doubtful || len(r.Suspects) > 0) {
		s.disputed = append(s.disputed, r)
	}
	if slices.ContainsFunc(r.Untried, s.covers) {
		s.disputed = append(s.disputed, attribute.Ruling{Owner: evidence.Owner{Suspects: r.Untried}})
	}
	// Until the server has been run with no calls, it may do this by itself.
	unsure := len(r.Suspects) > 0 || r.Doubtful && !s.court.Tried(nil)
	switch {
	case !unsure && s.covers(r.Tool):
		s.breach(r.Owner, what)
	case !unsure:
	case s.whole:
		s.breach(evidence.Owner{Phase: evidence.Phase("late work of " + plain.List(possible, named))}, what)
	case len(inScope) > 0:
		s.doubt("%s may be the cause of a late effect: %s", plain.List(inScope, named), what)
	}
}

// breach records an offence whose owner is known.
func (s *scope) breach(owner evidence.Owner, what string) {
	if owner.Tool != "" {
		s.blame(owner.Tool, what)
	} else {
		s.byPhase[string(owner.Phase)] = append(s.byPhase[string(owner.Phase)], what)
	}
}

func (s *scope) blame(tool, what string) { s.byTool[tool] = append(s.byTool[tool], what) }

func (s *scope) broken() bool { return len(s.byTool)+len(s.byPhase) > 0 }

func (s *scope) quote(tool, text string) {
	line := fmt.Sprintf("%s, %s: %s", s.ID, tool, text)
	if len(s.excerpts) < named && !slices.Contains(s.excerpts, line) {
		s.excerpts = append(s.excerpts, line)
	}
}

func (s *scope) doubt(format string, args ...any) {
	if doubt := fmt.Sprintf(format, args...); len(s.doubts) < named && !slices.Contains(s.doubts, doubt) {
		s.doubts = append(s.doubts, doubt)
	}
}

// calls yields the calls of the covered tools, in every run.
func (s *scope) calls(yield func(*evidence.Run, int) bool) {
	for _, run := range s.runs {
		for i, call := range run.Calls {
			if s.covers(call.Tool) && call.Answer.Status != evidence.NotSent && !yield(run, i) {
				return
			}
		}
	}
}
