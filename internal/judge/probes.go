package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input/probe"
	"saydo/internal/jsontree"
	"saydo/internal/judge/coverage"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// Probes returns the run of probes that the primary run calls for. The plan is that run's.
func (ev *Evaluation) Probes(setting probe.Setting, plan declaration.Plan) probe.Run {
	return probe.Plan(setting, ev.primary, plan, ev.sites(ev.primary))
}

func findSites(primary *evidence.Index) []probe.Site { return probe.Sites(primary, coverage.Refused) }

// A probing is the probes that were made at one site.
type probing struct {
	evidence.Site
	// usual is the primary run's call, from which they start.
	usual  evidence.Call
	probes []probeCall
	// after is that call again, which followed them.
	after probeCall
}

// A probeCall is one call in the run of probes, with the effects in its own windows.
type probeCall struct {
	evidence.Call
	run     *evidence.Index
	effects []evidence.Effect
}

// setProbes keeps the runs of probes apart from all others. A server that does what a
// probe asks breaks no promise about ordinary calls, and has no flow or behaviour to show for it.
func (ev *Evaluation) setProbes() {
	var probed []*evidence.Index
	ev.all = slices.DeleteFunc(ev.all, func(run *evidence.Index) bool {
		if run.Role == evidence.Canaries {
			probed = append(probed, run)
		}
		return run.Role == evidence.Canaries
	})
	ev.probings = sync.OnceValue(func() []*probing { return gatherProbes(ev.primary, ev.sites(ev.primary), probed) })
}

// gatherProbes returns an entry for every site, whether or not it was probed.
func gatherProbes(primary *evidence.Index, sites []probe.Site, runs []*evidence.Index) (all []*probing) {
	bySite := map[evidence.Site]*probing{}
	for _, site := range sites {
		bySite[site.Site] = &probing{Site: site.Site, usual: primary.Calls[site.Call]}
		all = append(all, bySite[site.Site])
	}
	for _, run := range runs {
		var after probeCall
		for i, effects := range slices.Backward(run.EffectsByCall()) {
			call := probeCall{Call: run.Calls[i], run: run, effects: effects}
			if call.Canary == nil {
				after = call
			} else if p := bySite[call.Canary.Site]; p != nil {
				p.probes, p.after = slices.Insert(p.probes, 0, call), after
			}
		}
	}
	return all
}

// probed returns the probings of some kinds at the tools in scope.
func (s *scope) probed(kinds ...evidence.ProbeKind) []*probing {
	return slices.DeleteFunc(slices.Clone(s.probings()), func(p *probing) bool {
		return !slices.Contains(kinds, p.Kind) || !s.covers(p.Tool)
	})
}

// doubtUnwatched doubts the invariant unless every probe of a site was made, answered and watched.
func (s *scope) doubtUnwatched(p *probing) {
	if len(p.probes) == 0 {
		if s.primary.Contained && !s.hasRun(evidence.Live) {
			s.doubt("%s was not probed", p.name())
		} else {
			s.doubt("probes are made only in the sandbox, and with no live host")
		}
		return
	}
	s.doubtGaps(p.probes[0].run.Gaps, s.rule.channels...)
	// An earlier probe may have used up what the call needs. Then all get the error that the usual call gets.
	metUsualError := func(c probeCall) bool { return slices.Equal(gist(c), gist(p.after)) }
	spoilt := !coverage.Refused(p.usual) && coverage.Refused(p.after.Call)
	switch {
	case slices.ContainsFunc(p.probes, func(c probeCall) bool { return !c.Answer.Came() }):
		s.doubt("a probe of %s got no answer", p.name())
	case spoilt && !slices.ContainsFunc(p.probes, func(c probeCall) bool { return !metUsualError(c) }):
		s.doubt("%s refused its usual call too while it was probed", p.Tool)
	}
}

func (p *probing) name() string { return fmt.Sprintf("the %q argument of %s", p.Argument(), p.Tool) }

// shownBy gives an offence the call that shows it, as the parameters of a request.
func (o offence) shownBy(c probeCall) offence {
	request := &jsontree.Node{Kind: '{'}
	request.Set("name", jsontree.String(c.Tool))
	if arguments := jsontree.Of(c.Arguments); arguments != nil {
		request.Set("arguments", arguments)
	}
	o.call = string(request.Compact())
	if given := c.Canary.Given; given != "" {
		o.call += " where " + given
	}
	return o
}

// withCall gives a failure that a probe showed the one call that shows it.
func (c conclusion) withCall() conclusion {
	at := slices.IndexFunc(c.cited, func(o ownedOffence) bool { return o.call != "" })
	if c.result == receipt.Fail && at >= 0 {
		c.advice = "send its maintainer this call: " + c.cited[at].call
	}
	return c
}

// touches reports whether an effect is on the probe's file or within its folder.
func (c probeCall) touches(e evidence.Effect) bool {
	file := c.Canary.File
	return e.File != nil && file != "" && (evidence.Within(e.File.Path, file) || e.File.From == file)
}

// ranCommand reports whether an effect is the command that the probe held. Only a shell, or a
// program that was told to run it, starts that program with that operand.
func (c probeCall) ranCommand(e evidence.Effect) bool {
	p := e.Program
	return p != nil && strings.HasSuffix(p.Path, "/"+probe.Command) && len(p.Args) > 1 && p.Args[1] == c.Canary.Word
}

var pathText = regexp.MustCompile(`[^\s"']*/[^\s"']*`)

// gist returns the words of an answer, without the paths and numbers in which two answers of one kind differ.
func gist(c probeCall) []string {
	text := pathText.ReplaceAllString(c.Answer.Text(), "")
	if c.Canary != nil {
		text = strings.ReplaceAll(text, c.Canary.Word, "")
	}
	return append(strings.Fields(safetext.Steady(text)), string(c.Answer.Status))
}
