package judge

import (
	"cmp"
	"fmt"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge/attribution"
	"saydo/receipt"
)

// mostNamed is how many tools or targets a line of evidence names.
const mostNamed = 6

// A scope is the part of an evaluation that one invariant covers, and what its rule has found there.
type scope struct {
	*Evaluation
	declaration.Invariant
	rule   rule
	origin receipt.Origin
	// covered holds the tools that must have completed.
	covered map[string]bool
	// whole says that start-up, idle time and shutdown are covered too.
	whole bool

	// reports holds what the rule found and a covered tool may have caused, as it was reported.
	reports []report
	// breaches are the offences that fail the invariant. Those in excused only keep it from passing.
	breaches, excused []ownedOffence
	// doubts are other reasons why the invariant cannot pass.
	doubts []string
	// excerpts quote the server, and are private.
	excerpts   []string
	conclusion conclusion
}

// A report is an offence, with what is known of its cause. For traffic that
// could not be examined it has no offence.
type report struct {
	offence
	cause attribution.Cause
}

// An ownedOffence is an offence, whose it is, and the run that showed it.
type ownedOffence struct {
	offence
	owner owner
	run   *evidence.Index
}

// An owner is whom a verdict names for an offence. One of its fields is set.
type owner struct {
	// tool caused it.
	tool string
	// phase says when it came, where no tool caused it.
	phase receipt.Phase
	// oneOf lists every tool that may have caused it. All are in scope.
	oneOf []string
	// perhaps lists the tools in scope that may have caused it. So may something out of scope.
	perhaps []string
}

func (ev *Evaluation) newScope(invariant declaration.Invariant, origin receipt.Origin) *scope {
	s := &scope{
		Evaluation: ev,
		Invariant:  invariant,
		rule:       ruleFor(invariant.Type),
		origin:     origin,
		covered:    map[string]bool{},
		whole:      invariant.WholeProcess(),
	}
	names := invariant.AppliesTo
	if s.whole {
		names = slices.Clone(ev.mismatch.Missing)
		for _, tool := range ev.surfaces {
			if !s.rule.toolsOnly || tool.Kind == evidence.PlainTool {
				names = append(names, tool.Name)
			}
		}
	}
	for _, name := range names {
		s.covered[name] = true
	}
	return s
}

// covers reports whether the invariant applies to what a tool does, or to what
// no tool does if the name is empty.
func (s *scope) covers(tool string) bool { return s.whole || s.covered[tool] }

func (s *scope) coversAny(tools []string) bool { return slices.ContainsFunc(tools, s.covers) }

// calls yields the calls that the invariant covers, in every run, by their index.
func (s *scope) calls(yield func(*evidence.Index, int) bool) {
	for _, run := range s.runs {
		for i, call := range run.Calls {
			if !s.covers(call.Tool) || call.Answer.Status == evidence.NotSent {
				continue
			}
			tool, _ := run.Definition(call.Tool)
			if (!s.rule.toolsOnly || tool.Kind == evidence.PlainTool) && !yield(run, i) {
				return
			}
		}
	}
}

// forbid reports every effect in which find sees an offence.
func (s *scope) forbid(find func(evidence.Effect) offence) {
	s.forbidAt(func(i int) offence { return find(s.effects[i]) })
}

// forbidAt is [scope.forbid] by the effect's index. It skips the effects that are certainly out of scope.
func (s *scope) forbidAt(find func(effect int) offence) {
	examine := func(i int) {
		if o := find(i); o.exists() {
			s.report(s.effects[i].Run, s.cause(i), o)
		}
	}
	if s.whole {
		for i := range s.effects {
			examine(i)
		}
		return
	}
	possible := slices.Clone(s.uncertain)
	for tool := range s.covered {
		possible = append(possible, s.certain[tool]...)
	}
	slices.Sort(possible)
	for _, i := range possible {
		examine(i)
	}
}

// report records an offence as far as its cause is in scope. If that is not
// certain, the offence is excused, so that no bystander fails.
func (s *scope) report(run *evidence.Index, cause attribution.Cause, o offence) {
	if !s.covers(cause.Tool) && !s.coversAny(cause.Suspects) && !s.coversAny(cause.Untried) {
		return
	}
	s.reports = append(s.reports, report{o, cause})

	switch {
	case len(cause.Suspects) == 0 && !cause.Doubtful:
		if s.covers(cause.Tool) {
			s.record(run, owner{tool: cause.Tool, phase: cause.Phase}, o)
		} else {
			s.recordPerhaps(run, cause.Untried, o)
		}
	case s.whole:
		s.record(run, owner{oneOf: cause.Tools()}, o)
	default:
		s.recordPerhaps(run, cause.Tools(), o)
	}
}

// recordPerhaps excuses an offence that may be the work of those of some tools that are in scope.
func (s *scope) recordPerhaps(run *evidence.Index, tools []string, o offence) {
	var inScope []string // It is kept, and mostly holds one of many.
	for _, tool := range tools {
		if s.covers(tool) {
			inScope = append(inScope, tool)
		}
	}
	if len(inScope) > 0 {
		o.excuse = cmp.Or(o.excuse, "but other work was pending, which may be the cause")
		s.record(run, owner{perhaps: inScope}, o)
	}
}

// blame records an offence that is certainly a tool's, such as one in its answer.
func (s *scope) blame(run *evidence.Index, tool string, o offence) {
	if s.covers(tool) {
		s.record(run, owner{tool: tool}, o)
	}
}

// record files an offence that is in scope as a breach, or as excused.
func (s *scope) record(run *evidence.Index, owner owner, o offence) {
	if !s.rule.everyLaunch {
		o.excuse = cmp.Or(o.excuse, run.Role.Counts().Excuse)
	}
	if o.excuse == "" {
		s.breaches = append(s.breaches, ownedOffence{o, owner, run})
	} else {
		s.excused = append(s.excused, ownedOffence{o, owner, run})
	}
}

// A textOffence is an offence in a log, a message or a file, which the server wrote in one of some windows.
type textOffence struct {
	offence
	run     *evidence.Index
	windows []int
}

// reportTexts reports them together, since one run may show who wrote the same text in another.
func (s *scope) reportTexts(offences []textOffence) {
	texts := make([]attribution.Text, len(offences))
	for i, o := range offences {
		texts[i] = attribution.Text{Run: o.run, Windows: o.windows, Key: o.key()}
	}
	for i, causes := range s.attributor.Authors(texts) {
		for _, cause := range causes {
			s.report(offences[i].run, cause, offences[i].offence)
		}
	}
}

// quote keeps some of the server's own words, for the user's eyes only.
func (s *scope) quote(tool, text string) {
	line := fmt.Sprintf("%s, %s: %s", s.ID, tool, text)
	if len(s.excerpts) < mostNamed && !slices.Contains(s.excerpts, line) {
		s.excerpts = append(s.excerpts, line)
	}
}

// doubt records a reason why the invariant cannot pass, though the server is accused of nothing.
func (s *scope) doubt(format string, args ...any) {
	doubt := fmt.Sprintf(format, args...)
	if len(s.doubts) < mostNamed && !slices.Contains(s.doubts, doubt) {
		s.doubts = append(s.doubts, doubt)
	}
}

// doubtGaps doubts the invariant for each of the gaps that is in one of the channels.
func (s *scope) doubtGaps(gaps []evidence.Gap, channels ...evidence.Channel) {
	for _, gap := range gaps {
		if slices.Contains(channels, gap.Channel) {
			s.doubt("evidence on %s is missing: %s", gap.Channel, gap.Reason)
		}
	}
}
