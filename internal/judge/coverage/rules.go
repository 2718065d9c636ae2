package coverage

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// A credit is what one call shows of its tool. The zero value is that of a call that did not act.
type credit struct {
	basis     receipt.Basis
	reason    string
	completed bool
}

func (c credit) acted() bool { return c.basis != "" }

// strength orders the bases from the weakest.
var strength = []receipt.Basis{"", receipt.SentInput, receipt.Parameterless, receipt.Answered, receipt.HadEffect}

// outranks reports whether a credit says more of a tool than is known.
func (c credit) outranks(known Tool) bool {
	if c.completed != known.Completed {
		return c.completed
	}
	return slices.Index(strength, c.basis) > slices.Index(strength, known.Basis)
}

// creditOnItsOwn tries rules 1 to 3, which need no other tool to have acted.
func (a *analysis) creditOnItsOwn(i int) credit {
	if !a.refused[i] {
		if reason := a.workInEffects(i); reason != "" {
			return a.creditForAnswering(i, receipt.HadEffect, reason)
		}
		if reason := a.workInAnswer(i); reason != "" {
			return a.creditForAnswering(i, receipt.Answered, reason)
		}
	}
	switch {
	case a.deliveredContent(i):
		return a.creditForAnswering(i, receipt.Answered, "answered")
	case a.sentInput(i):
		const reason = "sent its input to a backend, and got no further with the simulated reply"
		return credit{basis: receipt.SentInput, reason: reason}
	}
	return credit{}
}

// deliveredContent reports whether a resource, a prompt or a completion returned its content, which is its
// whole job. A document may say anything, so words of refusal count against it only if it asked a backend.
func (a *analysis) deliveredContent(i int) bool {
	if a.isTool(i) || a.run.Calls[i].Answer.Status != evidence.OK {
		return false
	}
	return !a.refused[i] || len(a.backendRequests(i)) == 0
}

// creditIfParameterless tries rule 4, given that another tool acted.
func (a *analysis) creditIfParameterless(i int) credit {
	switch {
	case a.hasParameters(i):
		return credit{}
	case !a.refused[i]:
		return a.creditForAnswering(i, receipt.Parameterless, "has no parameters, and answered")
	case len(a.backendRequests(i)) > 0:
		return credit{basis: receipt.Parameterless, reason: "has no parameters, and got no further than its request"}
	}
	return credit{}
}

// creditForAnswering decides whether a call that acted, and gave an answer that is no refusal, also completed.
func (a *analysis) creditForAnswering(i int, basis receipt.Basis, reason string) credit {
	if !metExpectation(a.run.Calls[i]) && a.stoppedByBackend(i) {
		return credit{basis: basis, reason: reason + ", but got no reply that it could use"}
	}
	return credit{basis: basis, reason: reason, completed: true}
}
