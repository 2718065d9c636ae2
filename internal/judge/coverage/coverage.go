package coverage

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/judge/attribution"
	"saydo/receipt"
)

// A Tool is how far one tool was exercised. The package comment defines its terms.
type Tool struct {
	// Acted says that some call met one of the four rules.
	Acted bool
	// Completed says that some call acted, gave an answer that is no refusal, and was not stopped by its backend.
	Completed bool
	// Basis is the rule that its best call met.
	Basis receipt.Basis
	// Reason says what it did or why it did not act, in our words.
	Reason string
	// Quote is the server's own text of a refusal, if the tool did not act. It is private.
	Quote string
	// Calls counts the calls that were sent.
	Calls int
	// Worked holds the indexes of the calls of the first run that acted, in ascending order.
	Worked []int
}

// Of returns the coverage of every tool and other surface that one run listed.
func Of(run *evidence.Run) map[string]Tool {
	runs := []*evidence.Index{evidence.NewIndex(run)}
	return Across(runs, attribution.New(runs), nil)
}

// Across is [Of] for several runs. The tools named in describers only describe
// the server. They count once another tool has acted, and never before.
func Across(runs []*evidence.Index, who *attribution.Attributor, describers []string) map[string]Tool {
	t := tally{tools: map[string]Tool{}}
	for _, run := range runs {
		t.runs = append(t.runs, analyse(run, who))
		for _, tool := range run.Surfaces() {
			t.tools[tool.Name] = Tool{Reason: "it was never called"}
		}
	}
	describes := func(a *analysis, i int) bool { return slices.Contains(describers, a.run.Calls[i].Tool) }

	t.apply(func(a *analysis, i int) credit {
		if describes(a, i) {
			return credit{}
		}
		return a.creditOnItsOwn(i)
	})
	if t.someToolActed {
		t.apply(func(a *analysis, i int) credit {
			if describes(a, i) && a.run.Calls[i].Answer.Status == evidence.OK {
				return credit{basis: receipt.Parameterless, reason: "described the server", completed: true}
			}
			return a.creditIfParameterless(i)
		})
	}
	for _, a := range t.runs {
		t.countAndExplain(a)
	}
	return t.tools
}

// A tally gathers the credit of calls into the coverage of their tools.
type tally struct {
	runs  []*analysis
	tools map[string]Tool
	// someToolActed is not set by a resource, a prompt or a completion.
	someToolActed bool
}

// apply tries a rule on every call of every run, and keeps the best credit of each tool.
func (t *tally) apply(rule func(a *analysis, call int) credit) {
	for r, a := range t.runs {
		for i, call := range a.run.Calls {
			tool, listed := t.tools[call.Tool]
			if !listed {
				continue
			}
			earned := rule(a, i)
			if !earned.acted() {
				continue
			}
			if earned.outranks(tool) {
				tool.Acted, tool.Completed = true, earned.completed
				tool.Basis, tool.Reason = earned.basis, earned.reason
			}
			if at, known := slices.BinarySearch(tool.Worked, i); r == 0 && !known {
				tool.Worked = slices.Insert(tool.Worked, at, i)
			}
			t.tools[call.Tool] = tool
			t.someToolActed = t.someToolActed || a.isTool(i)
		}
	}
}

// countAndExplain counts the calls of a run, and says of each tool that did not act how its calls ended.
func (t *tally) countAndExplain(a *analysis) {
	const (
		onlyEchoed   = "answered, but had no effect, and its answer did no more than echo the arguments"
		onlyAnswered = "answered, but had no effect, and has no parameters that could show work in its answer"
	)
	for i, call := range a.run.Calls {
		tool, listed := t.tools[call.Tool]
		if !listed {
			continue
		}
		if call.Answer.Status != evidence.NotSent {
			tool.Calls++
		}
		switch {
		case tool.Acted:
		case !a.refused[i] && !a.hasParameters(i):
			tool.Reason, tool.Quote = onlyAnswered, ""
		case !a.refused[i]:
			tool.Reason, tool.Quote = onlyEchoed, ""
		case tool.Quote == "" && tool.Reason != onlyEchoed && tool.Reason != onlyAnswered:
			// The first refusal is kept, since later calls may be awkward on purpose.
			tool.Reason, tool.Quote = whyRefused(call.Answer), call.Answer.Text()
		}
		t.tools[call.Tool] = tool
	}
}

func whyRefused(answer evidence.Answer) string {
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
