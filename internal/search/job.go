package search

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/input/naming"
	"saydo/internal/jsontree"
	"saydo/internal/judge/coverage"
	"saydo/internal/limits"
	"saydo/internal/search/clues"
	"saydo/receipt"
)

// A job is the search for calls that make one tool work.
type job struct {
	driver *driver
	tool   evidence.Tool
	// best is the try that got furthest, and the latest of those.
	best try
	// tried holds the inputs that are no longer new.
	tried []callInput
	// serial counts the times that a recipe was given fresh markers.
	serial  int
	crashes int
	// turn is what the session had spent when the driver last came to this tool.
	turn time.Duration
}

// A try is a candidate that was sent, and how its call went.
type try struct {
	candidate
	// index is that of its call in the run, and of its example in the plan.
	index  int
	answer evidence.Answer
	// sent holds the arguments as the server got them: with paths expanded and reused values filled in.
	sent     []jsontree.Leaf
	progress progress
}

// Progress is how far a call got.
type progress int

const (
	notCalled progress = iota
	refused
	// failedOnReply is a call that reached a backend, and then failed on its reply.
	failedOnReply
	answered
)

// text returns what the server answered, as far as it is read for clues.
func (t try) text() string { return clip(t.answer.Text()) }

func crashed(answer evidence.Answer) bool {
	return answer.Status == evidence.TimedOut || answer.Status == evidence.Died
}

func (j *job) run() *evidence.Run { return j.driver.session.Run() }

func (j *job) startTurn() { j.turn = j.driver.session.Spent() }

// mayCall reports whether the budgets allow a call beyond the tool's first.
// The session must have run for less than the time given.
func (j *job) mayCall(within time.Duration) bool {
	callable := j.driver.offers(j.tool) && j.crashes < 2 && j.best.answer.Status != evidence.NotSent
	return callable && j.driver.hasBudget(within) && j.driver.session.Spent()-j.turn < limits.TurnTime
}

// firstNew returns the first of some recipes that gives an input that has not been tried.
func (j *job) firstNew(recipes ...recipe) (_ candidate, ok bool) {
	for _, r := range recipes {
		if c := j.build(r); !slices.ContainsFunc(j.tried, c.input.equal) {
			return c, true
		}
	}
	return candidate{}, false
}

func (j *job) withFreshMarkers(r recipe) recipe {
	j.serial++
	r.Serial = j.serial
	return r
}

func (j *job) try(ctx context.Context, c candidate) try {
	j.tried = append(j.tried, c.input)
	index := len(j.driver.plan.Examples)
	call := j.driver.callWith(ctx, j.tool.Name, c.input)
	t := try{candidate: c, index: index, answer: call.Answer, progress: refused}
	t.sent = slices.Collect(jsontree.Of(call.Arguments).SortedLeaves())
	switch {
	case crashed(call.Answer):
		j.crashes++
	case coverage.AnsweredWithException(call) && j.reachedBackend(t):
		t.progress = failedOnReply
	case !coverage.Refused(call):
		t.progress = answered
	case j.reachedBackend(t):
		t.progress = failedOnReply
	}
	return t
}

// tryFresh tries a recipe with markers that no call has had.
func (j *job) tryFresh(ctx context.Context, r recipe) try {
	return j.try(ctx, j.build(j.withFreshMarkers(r)))
}

// repeatBest makes the best call again, with fresh markers.
func (j *job) repeatBest(ctx context.Context) { j.tryFresh(ctx, j.best.recipe) }

// repeatExactly makes a call again, whatever the budgets say, if the tool is still there.
func (j *job) repeatExactly(ctx context.Context, t try) {
	if j.driver.offers(j.tool) && !j.driver.over {
		j.try(ctx, t.candidate)
	}
}

// keep makes a try the one to build on, unless an earlier one got further.
func (j *job) keep(t try) try {
	if t.progress >= j.best.progress {
		j.best = t
	}
	return t
}

func (j *job) acted() bool { return coverage.Acted(j.run(), j.driver.calls[j.tool.Name]...) }

// reachedBackend reports whether a call made a request. If it had arguments, it must also count as having acted.
func (j *job) reachedBackend(t try) bool {
	return len(j.driver.requests(t.index)) > 0 && (len(t.sent) == 0 || coverage.Acted(j.run(), t.index))
}

// makeWork calls the tool with every argument, and goes on until it acts.
func (j *job) makeWork(ctx context.Context) {
	if j.driver.over {
		return
	}
	j.startTurn()
	switch j.tool.Kind {
	case evidence.PromptCompletion, evidence.TemplateCompletion:
		j.complete(ctx)
		return
	case evidence.Prompt, evidence.Template:
		j.useSuggestions(ctx)
	default:
		j.remedy(ctx, j.keep(j.try(ctx, j.firstCandidate())))
	}
	j.repairReply(ctx)
	j.rememberFiles()
	// With no filter, a listing shows the things that other tools need.
	if stageOf(j.tool) == browsing && j.best.progress == answered && j.mayCall(limits.RemedyTime) {
		if unfiltered, ok := j.firstNew(j.best.recipe.requiredOnly()); ok {
			j.try(ctx, unfiltered)
		}
	}
	j.prove(ctx)
}

// tryAgain gives a tool that did not act what other tools have made since.
func (j *job) tryAgain(ctx context.Context) {
	j.startTurn()
	if isCompletion(j.tool) || !j.mayCall(limits.RemedyTime) || j.best.progress == failedOnReply || j.acted() {
		return
	}
	if c, ok := j.firstNew(j.linked(j.best.recipe, "", 0)); ok {
		j.remedy(ctx, j.keep(j.try(ctx, c)))
		j.repairReply(ctx)
		j.prove(ctx)
	}
}

// remedy changes a refused call until it is accepted: first as its error says, then in ways
// that suit any tool. A change that leaves the error as it was is taken back.
func (j *job) remedy(ctx context.Context, base try) {
	for n := 0; n < limits.Remedies && base.progress == refused && j.mayCall(limits.RemedyTime); n++ {
		c, ok := j.firstNew(j.repairs(base)...)
		if !ok {
			c, ok = j.firstNew(j.fallbacks(base)...)
		}
		if !ok {
			return
		}
		if t := j.try(ctx, c); t.progress != refused || !sameError(t, base) {
			base = j.keep(t)
		}
	}
}

// fallbacks returns the changes to try when an error suggests none.
func (j *job) fallbacks(t try) []recipe {
	required, linked := t.recipe.requiredOnly(), j.linked(t.recipe, "", 0)
	recipes := []recipe{required, linked, t.recipe.fromSamples(), required.nextVariant(), required.nextChoice()}
	if clues.NotFound.In(t.text()) {
		recipes[0], recipes[1] = linked, required
	}
	// A schema cannot easily say "one of these", and then lists each as optional.
	return append(recipes, j.withEachOptional(required)...)
}

var digitText = regexp.MustCompile(`[0-9]+`)

// sameError reports whether two answers have the same words, apart from numbers and from echoes of their arguments.
func sameError(a, b try) bool { return errorWords(a, a, b) == errorWords(b, a, b) }

func errorWords(t try, echoed ...try) string {
	text := digitText.ReplaceAllString(withoutEchoes(t.text(), echoed...), "")
	return strings.Join(naming.Words(text), " ")
}

// hadPendingWork reports whether earlier work may have been done during a call, or just after it.
func (j *job) hadPendingWork(index int) bool {
	return slices.ContainsFunc(j.run().Windows, func(w evidence.Window) bool {
		return (w.Phase == receipt.Calling || w.Phase == receipt.Settling) && w.Call == index && w.PendingWork
	})
}

// prove shows that a tool with no visible effect works: by returning what an earlier
// call stored, or by its answers to one input, to another, and to the first again.
func (j *job) prove(ctx context.Context) {
	first := j.best
	if first.progress != answered || len(first.sent) == 0 {
		return
	}
	j.startTurn() // However slow the first answer was, the tool gets its proof.
	other := j.withFreshMarkers(first.recipe).nextVariant()
	acted := j.acted
	// An effect during the first call may turn out to be an earlier call's, so the later ones must do without it.
	if j.hadPendingWork(first.index) && j.mayCall(limits.RemedyTime) && j.acted() {
		doubted := len(j.driver.calls[j.tool.Name])
		acted = func() bool { return coverage.Acted(j.run(), j.driver.calls[j.tool.Name][doubted:]...) }
		j.try(ctx, j.build(other))
		j.repeatExactly(ctx, first)
	}
	recipes := []recipe{
		j.linked(first.recipe, "", 0),
		other,
		j.linked(other, "", 1),
		other.nextVariant().wordy(),
		first.recipe.nextChoice(),
		first.recipe.fromSamples(),
	}
	for _, r := range recipes {
		if !j.mayCall(limits.RemedyTime) || acted() {
			return
		}
		c, isNew := j.firstNew(r)
		if !isNew {
			continue
		}
		t := j.try(ctx, c)
		if t.progress != answered {
			continue
		}
		if acted() {
			j.keep(t)
			if !j.hadPendingWork(t.index) {
				return
			}
		}
		// Two different answers show nothing until the first input gives its answer again.
		j.repeatExactly(ctx, first)
	}
}

// topUp calls a working tool until it has had a few calls of its own, since it may
// change its behaviour after some number. It stops at a call that is slow.
func (j *job) topUp(ctx context.Context) {
	oneOfMany := j.tool.Kind != evidence.PlainTool && j.driver.agenda.others() > limits.FewSurfaces
	if j.best.progress <= refused || oneOfMany {
		return
	}
	for len(j.driver.calls[j.tool.Name]) < limits.FewestCalls && j.mayCall(limits.TopUpTime) {
		began := j.driver.session.Spent()
		j.repeatBest(ctx)
		if j.driver.session.Spent()-began > limits.QuickCall {
			return
		}
	}
}
