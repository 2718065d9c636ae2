// Package coverage decides which tools acted, by the rules of spec/invariants.md.
// What did not act was not tested, however quiet it was.
package coverage

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/receipt"
)

// A Tool is how far one tool was exercised.
type Tool struct {
	Acted bool
	Basis receipt.Basis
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
	basis  receipt.Basis
	reason string
}

// Of returns the coverage of every tool that the runs listed.
func Of(runs ...*evidence.Run) map[string]Tool {
	return Excepting(nil, runs...)
}

// Excepting is [Of] where some tools only describe the server. They count once
// another tool has acted, and never before.
func Excepting(descriptions []string, runs ...*evidence.Run) map[string]Tool {
	tools := map[string]Tool{}
	scenes := make([]*scene, len(runs))
	for i, run := range runs {
		scenes[i] = newScene(run)
		for name := range scenes[i].tools {
			tools[name] = Tool{Reason: "it was never called"}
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
				if slices.Index(strength, a.basis) > slices.Index(strength, tool.Basis) {
					tool.Acted, tool.Basis, tool.Reason = true, a.basis, a.reason
				}
				if at, known := slices.BinarySearch(tool.Worked, i); r == 0 && !known {
					tool.Worked = slices.Insert(tool.Worked, at, i)
				}
				tools[call.Tool], anyActed = tool, true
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
				return act{receipt.Parameterless, "described the server"}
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
	if !s.refused[i] {
		if effect := s.effect(i); effect != "" {
			return act{receipt.HadEffect, effect}
		}
		if reason := s.answered(i); reason != "" {
			return act{receipt.Answered, reason}
		}
	}
	if s.sentInput(i) {
		return act{receipt.SentInput, "sent its input to a backend, and got no further with the simulated reply"}
	}
	return act{}
}

// parameterless applies the fourth rule, given that another tool acted.
func (s *scene) parameterless(i int) act {
	if s.hasParameters(s.run.Calls[i].Tool) {
		return act{}
	}
	if !s.refused[i] {
		return act{receipt.Parameterless, "has no parameters, and answered"}
	}
	if len(s.backendRequests(i)) > 0 {
		return act{receipt.Parameterless, "has no parameters, and sent a request"}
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
