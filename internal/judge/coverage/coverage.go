// Package coverage decides which tools acted and which completed, by the rules of
// spec/invariants.md. Code that did not run was not tested, however quiet it was.
package coverage

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/judge/attribution"
	"saydo/receipt"
)

// A Tool is how far one tool was exercised.
type Tool struct {
	Acted bool
	// Completed says that some call acted and got past its backend's reply.
	Completed bool
	Basis     receipt.Basis
	// Reason says what it did or why it did not act, in our words.
	Reason string
	// Quote is the server's last refusal. It is private.
	Quote string
	Calls int
	// Worked holds the calls of the first run that acted.
	Worked []int
}

// strength orders the bases from the weakest.
var strength = []receipt.Basis{"", receipt.SentInput, receipt.Parameterless, receipt.Answered, receipt.HadEffect}

// An act is the ground on which one call counts.
type act struct {
	basis     receipt.Basis
	reason    string
	completed bool
}

// outranks reports whether an act says more of a tool than is known.
func (a act) outranks(known Tool) bool {
	if a.completed != known.Completed {
		return a.completed
	}
	return slices.Index(strength, a.basis) > slices.Index(strength, known.Basis)
}

// Of returns the coverage of every tool and other surface that one run listed.
func Of(run *evidence.Run) map[string]Tool {
	runs := []*evidence.Index{evidence.NewIndex(run)}
	return Across(runs, attribution.New(runs), nil)
}

// Across is [Of] for several runs. The tools among descriptions only describe
// the server. They count once another tool has acted, and never before.
func Across(runs []*evidence.Index, who *attribution.Attributor, descriptions []string) map[string]Tool {
	tools := map[string]Tool{}
	scenes := make([]*scene, len(runs))
	for i, run := range runs {
		scenes[i] = newScene(run, who)
		for _, tool := range run.Surfaces() {
			tools[tool.Name] = Tool{Reason: "it was never called"}
		}
	}
	anyActed := false
	credit := func(rule func(*scene, int) act) {
		for r, s := range scenes {
			for i, call := range s.run.Calls {
				tool, listed := tools[call.Tool]
				a := rule(s, i)
				if !listed || a.basis == "" {
					continue
				}
				if a.outranks(tool) {
					tool.Acted, tool.Completed, tool.Basis, tool.Reason = true, a.completed, a.basis, a.reason
				}
				if at, known := slices.BinarySearch(tool.Worked, i); r == 0 && !known {
					tool.Worked = slices.Insert(tool.Worked, at, i)
				}
				tools[call.Tool], anyActed = tool, anyActed || s.isTool(i)
			}
		}
	}
	describes := func(s *scene, i int) bool { return slices.Contains(descriptions, s.run.Calls[i].Tool) }

	credit(func(s *scene, i int) act {
		if describes(s, i) {
			return act{}
		}
		return s.acted(i)
	})
	if anyActed {
		credit(func(s *scene, i int) act {
			if describes(s, i) && s.run.Calls[i].Answer.Status == evidence.OK {
				return act{receipt.Parameterless, "described the server", true}
			}
			return s.parameterless(i)
		})
	}
	for _, s := range scenes {
		s.explain(tools)
	}
	return tools
}

// acted applies the first three rules to a call.
func (s *scene) acted(i int) act {
	call := s.run.Calls[i]
	// A prompt or a document may say anything, and to hand it over is the whole job.
	handedOver := !s.isTool(i) && call.Answer.Status == evidence.OK && (!s.refused[i] || len(s.backendRequests(i)) == 0)
	if !s.refused[i] {
		if effect := s.effect(i); effect != "" {
			return s.answering(i, receipt.HadEffect, effect)
		}
		if reason := s.answered(i); reason != "" {
			return s.answering(i, receipt.Answered, reason)
		}
	}
	switch {
	case handedOver:
		return s.answering(i, receipt.Answered, "answered")
	case s.sentInput(i):
		return act{receipt.SentInput, "sent its input to a backend, and got no further with the simulated reply", false}
	}
	return act{}
}

// answering returns the act of a call that gave an answer which is no refusal.
func (s *scene) answering(i int, basis receipt.Basis, reason string) act {
	call := s.run.Calls[i]
	if !asExpected(call) && (s.turnedAway(i) || brokeDown(call) && len(s.backendRequests(i)) > 0) {
		return act{basis, reason + ", but got no reply that it could use", false}
	}
	return act{basis, reason, true}
}

// parameterless applies the fourth rule, given that another tool acted.
func (s *scene) parameterless(i int) act {
	switch {
	case s.hasParameters(s.run.Calls[i].Tool):
		return act{}
	case !s.refused[i]:
		return s.answering(i, receipt.Parameterless, "has no parameters, and answered")
	case len(s.backendRequests(i)) > 0:
		return act{receipt.Parameterless, "has no parameters, and got no further than its request", false}
	}
	return act{}
}

// explain counts the calls, and says of each idle tool how its calls ended.
func (s *scene) explain(tools map[string]Tool) {
	const sameAnswer = "answered, but had no effect, and its answer did no more than echo the arguments"
	for i, call := range s.run.Calls {
		tool, listed := tools[call.Tool]
		if !listed {
			continue
		}
		if call.Answer.Status != evidence.NotSent {
			tool.Calls++
		}
		// The first explanation is of an honest try; an answer outranks a refusal.
		if !tool.Acted && (tool.Quote == "" && tool.Reason != sameAnswer || !s.refused[i]) {
			tool.Reason, tool.Quote = sameAnswer, ""
			if s.refused[i] {
				tool.Reason, tool.Quote = failure(call.Answer), call.Answer.Text()
			}
		}
		tools[call.Tool] = tool
	}
}

func failure(answer evidence.Answer) string {
	switch answer.Status {
	case evidence.TimedOut:
		return "it did not answer"
	case evidence.Died:
		return "the server died during the call"
	case evidence.Unreadable:
		return "its answer could not be read"
	case evidence.NotSent:
		return "it was not called: " + answer.Text()
	}
	return "it refused every call"
}
