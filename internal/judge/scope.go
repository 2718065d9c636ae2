package judge

import (
	"cmp"
	"fmt"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge/attribution"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// named is how many tools or targets a line of evidence names.
const named = 6

// A scope is the part of a trial that one invariant covers, and what has been
// found against it.
type scope struct {
	*Evaluation
	declaration.Invariant
	origin receipt.Origin
	// covered holds the tools that must have completed.
	covered map[string]bool
	// whole says that start-up, idle time and shutdown are covered too.
	whole, toolsOnly bool

	breaches, excused []charge
	excerpts          []string
	// doubts are other reasons why the invariant cannot pass.
	doubts []string
	// disputed holds the offending effects whose owner more runs could settle.
	disputed []attribution.Ruling
	ruling   ruling
}

// A charge is an offence, whose it is, and the run that showed it.
type charge struct {
	offence
	evidence.Owner
	run *evidence.Index
}

func (t *Evaluation) scope(invariant declaration.Invariant, origin receipt.Origin, toolsOnly bool) *scope {
	s := &scope{Evaluation: t, Invariant: invariant, origin: origin, covered: map[string]bool{}}
	s.whole, s.toolsOnly = invariant.WholeProcess(), toolsOnly
	names := invariant.AppliesTo
	if s.whole {
		names = slices.Clone(t.mismatch.Missing)
		for _, tool := range t.surfaces {
			if !toolsOnly || tool.Kind == evidence.PlainTool {
				names = append(names, tool.Name)
			}
		}
	}
	for _, name := range names {
		s.covered[name] = true
	}
	return s
}

// covers reports whether the invariant answers for what a tool does, or for
// what no tool does if the name is empty.
func (s *scope) covers(tool string) bool { return s.whole || s.covered[tool] }

// forbid charges every effect in which a rule finds an offence.
func (s *scope) forbid(find func(evidence.Effect) offence) {
	s.forbidAt(func(i int) offence { return find(s.effects[i]) })
}

// A hintOn is a type of hint, and the index of an effect.
type hintOn struct {
	hint   declaration.Type
	effect int
}

// forbidByHint is forbid for a rule that has no parameters, and so finds the same whichever tool it is about.
func (s *scope) forbidByHint(find func(evidence.Effect) offence) {
	claimed := memo(s.claimedIn)
	s.forbidAt(func(i int) offence {
		if !claimed(s.effects[i].Run) {
			return offence{}
		}
		o, known := s.hinted[hintOn{s.Type, i}]
		if !known {
			o = find(s.effects[i])
			s.hinted[hintOn{s.Type, i}] = o
		}
		if o.baselineOnly && s.origin == receipt.Publisher {
			return offence{}
		}
		return o
	})
}

func (s *scope) forbidAt(find func(effect int) offence) {
	weigh := func(i int) {
		if o := find(i); o.exists() {
			s.charge(s.effects[i].Run, s.owner(i), o)
		}
	}
	if s.whole {
		for i := range s.effects {
			weigh(i)
		}
		return
	}
	possible := slices.Clone(s.late)
	for tool := range s.covered {
		possible = append(possible, s.certain[tool]...)
	}
	slices.Sort(possible)
	for _, i := range possible {
		weigh(i)
	}
}

// charge records an offence against its owner, if that is sure and in scope.
func (s *scope) charge(run *evidence.Index, r attribution.Ruling, o offence) {
	if !s.covers(r.Tool) && !slices.ContainsFunc(r.Suspects, s.covers) && !slices.ContainsFunc(r.Untried, s.covers) {
		return
	}
	if o.hiddenByOthers && r.Tool != "" && s.covers(r.Tool) {
		s.disputed = append(s.disputed, attribution.Ruling{Owner: evidence.Owner{Tool: r.Tool}})
	}
	possible := r.Suspects
	if r.Tool != "" {
		possible = append([]string{r.Tool}, r.Suspects...)
	}
	inScope := slices.DeleteFunc(slices.Clone(possible), func(tool string) bool { return !s.covers(tool) })
	// Whose an excused offence is changes nothing that is worth more runs.
	if o.excuse == "" && len(inScope) > 0 && (r.Doubtful || len(r.Suspects) > 0) {
		s.disputed = append(s.disputed, r)
	}
	if o.excuse == "" && slices.ContainsFunc(r.Untried, s.covers) {
		s.disputed = append(s.disputed, attribution.Ruling{Owner: evidence.Owner{Suspects: r.Untried}})
	}
	// Until the server has been run with no calls, it may do this by itself.
	unsure := len(r.Suspects) > 0 || r.Doubtful && !s.who.Tried(nil)
	switch {
	case !unsure && s.covers(r.Tool):
		s.record(run, r.Owner, o)
	case !unsure:
	case s.whole:
		s.record(run, evidence.Owner{Phase: receipt.Phase("late work of " + safetext.List(possible, named))}, o)
	case len(inScope) > 0:
		owner := evidence.Owner{Phase: receipt.Phase("perhaps " + safetext.List(inScope, named))}
		s.record(run, owner, o.excused(cmp.Or(o.excuse, "but other work was pending, which may be the cause")))
	}
}

// blame records an offence that is certainly a tool's, such as one in its answer.
func (s *scope) blame(run *evidence.Index, tool string, o offence) {
	if s.covers(tool) {
		s.record(run, evidence.Owner{Tool: tool}, o)
	}
}

func (s *scope) record(run *evidence.Index, owner evidence.Owner, o offence) {
	// No way of starting a server makes it right to hand over a credential, or to turn a model on its user.
	if s.Type != declaration.NoCredentialLeak && s.Type != declaration.OutputHygiene {
		o.excuse = cmp.Or(o.excuse, run.Role.Counts().Excuse)
	}
	if o.excuse == "" {
		s.breaches = append(s.breaches, charge{o, owner, run})
	} else {
		s.excused = append(s.excused, charge{o, owner, run})
	}
}

// A sighting is an offence in something that the server wrote in some windows: a log, a message or a file.
type sighting struct {
	offence
	run     *evidence.Index
	windows []int
}

// chargeSightings charges them together, since one run may explain another's.
func (s *scope) chargeSightings(sightings []sighting) {
	contents := make([]attribution.Content, len(sightings))
	for i, g := range sightings {
		contents[i] = attribution.Content{Run: g.run, Windows: g.windows, Key: g.key()}
	}
	for i, rulings := range s.who.Authors(contents) {
		for _, r := range rulings {
			s.charge(sightings[i].run, r, sightings[i].offence)
		}
	}
}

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

// calls yields the calls that the invariant covers, in every run.
func (s *scope) calls(yield func(*evidence.Index, int) bool) {
	for _, run := range s.runs {
		for i, call := range run.Calls {
			if !s.covers(call.Tool) || call.Answer.Status == evidence.NotSent {
				continue
			}
			tool, _ := run.Definition(call.Tool)
			if (!s.toolsOnly || tool.Kind == evidence.PlainTool) && !yield(run, i) {
				return
			}
		}
	}
}
