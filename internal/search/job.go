package search

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/judge/coverage"
	"saydo/internal/limits"
	"saydo/receipt"
)

// A job is the search for calls that make one tool work.
type job struct {
	*driver
	tool evidence.Tool
	// best is the try that got furthest, and the latest of those.
	best    try
	serial  int
	made    map[string]bool
	crashes int
	// turn is when the driver last came to this tool.
	turn time.Time
}

// A recipe is a way to make a call.
type recipe struct {
	input.Options
	// links take arguments from earlier calls, by JSON Pointer.
	links   map[string]fact
	replies []declaration.Reply
}

// A try is a recipe and how its call went.
type try struct {
	recipe
	index    int
	call     evidence.Call
	progress progress
}

// Progress is how far a call got.
type progress int

const (
	untried progress = iota
	refused
	// sent is a call that reached a backend, and then failed on its reply.
	sent
	answered
)

func (j *job) example(r recipe) declaration.Example {
	r.Folder = j.bounds.grant.PlanFolder()
	example := declaration.Example{Tool: j.tool.Name, Arguments: input.Arguments(j.setup.Seed, j.tool, r.Options), Replies: r.replies}
	for _, leaf := range input.Leaves(example.Arguments) {
		if link, ok := r.links[leaf.Pointer]; ok {
			example = link.apply(example, leaf.Pointer)
		}
	}
	return example
}

func (j *job) untried(r recipe) bool { return !j.made[string(marshal(j.example(r)))] }

// anew returns a try's recipe with fresh markers.
func (j *job) anew(t try) recipe {
	j.serial++
	t.Serial = j.serial
	return t.recipe
}

// may reports whether the budgets allow a call beyond the tool's first.
func (j *job) may(within time.Duration) bool {
	_, listed := j.session.Offered(j.tool.Name)
	return listed && !j.over && j.crashes < 2 && j.best.call.Answer.Status != evidence.NotSent &&
		len(j.plan.Examples) < max(limits.SearchCalls, limits.SearchCallsPerTool*j.agenda.size()) &&
		time.Since(j.began) < within && time.Since(j.turn) < limits.TurnTime
}

func (j *job) try(ctx context.Context, r recipe) try {
	example := j.example(r)
	j.made = with(j.made, string(marshal(example)), true)
	t := try{recipe: r, index: len(j.plan.Examples), progress: refused}
	switch t.call = j.call(ctx, example, evidence.Generated); {
	case t.call.Answer.Status == evidence.TimedOut || t.call.Answer.Status == evidence.Died:
		j.crashes++
	case !coverage.Refused(t.call):
		t.progress = answered
	case j.reachedBackend(t):
		t.progress = sent
	}
	return t
}

// keep makes a try the one to build on, unless an earlier one got further.
func (j *job) keep(t try) try {
	if t.progress >= j.best.progress {
		j.best = t
	}
	return t
}

func (j *job) acted() bool { return coverage.Acted(j.session.Run(), j.calls[j.tool.Name]...) }

func (j *job) reachedBackend(t try) bool {
	if requests := j.requests(t.index); len(requests) == 0 || len(input.Leaves(t.call.Arguments)) == 0 {
		return len(requests) > 0
	}
	return coverage.Acted(j.session.Run(), t.index)
}

// makeWork calls the tool with every argument, and goes on until it acts.
func (j *job) makeWork(ctx context.Context) {
	if j.over {
		return
	}
	j.turn = time.Now()
	switch j.tool.Kind {
	case evidence.PromptCompletion, evidence.TemplateCompletion:
		j.complete(ctx)
		return
	case evidence.Prompt, evidence.Template:
		j.useSuggestions(ctx)
	default:
		j.remedy(ctx, j.keep(j.try(ctx, j.withKnownFiles())))
	}
	j.rememberFiles()
	// With no filter, a listing shows the things that other tools need.
	bare := j.best.recipe
	bare.RequiredOnly = true
	if stageOf(j.tool) == browsing && j.best.progress == answered && j.may(limits.RemedyTime) && j.untried(bare) {
		j.try(ctx, bare)
	}
	j.prove(ctx)
}

// tryAgain gives a tool that did not act what other tools have made since.
func (j *job) tryAgain(ctx context.Context) {
	j.turn = time.Now()
	if isCompletion(j.tool) || !j.may(limits.RemedyTime) || j.best.progress == sent || j.acted() {
		return
	}
	if r := j.linked(j.best.recipe, "", 0); j.untried(r) {
		j.remedy(ctx, j.keep(j.try(ctx, r)))
		j.prove(ctx)
	}
}

// remedy changes a refused call until it is accepted: first as its error says, then
// by rote. A change that leaves the error as it was is taken back.
func (j *job) remedy(ctx context.Context, base try) {
	for n := 0; n < limits.Remedies && base.progress == refused && j.may(limits.RemedyTime); n++ {
		required := base.recipe
		required.RequiredOnly = true
		plain, other, chosen := required, required, required
		plain.Plain = true
		other.Variant++
		chosen.Choice++
		options := append(j.repairs(base), required, j.linked(base.recipe, "", 0), plain, other, chosen)
		// A schema cannot easily say "one of these", and then lists each as optional.
		options = append(options, j.leftOut(required)...)
		i := slices.IndexFunc(options, j.untried)
		if i < 0 {
			return
		}
		if t := j.try(ctx, options[i]); t.progress != refused || gist(t, base) != gist(base, t) {
			base = j.keep(t)
		}
	}
}

// gist is what an answer says, less what it repeats of its own and another try's arguments.
func gist(t, other try) string {
	text := withoutEchoes(clip(t.call.Answer.Text()), t, other)
	return strings.Join(naming.Words(digitText.ReplaceAllString(text, "")), " ")
}

var digitText = regexp.MustCompile(`[0-9]+`)

// hadPendingWork reports whether the server had other work pending when a call began.
func (j *job) hadPendingWork(index int) bool {
	return slices.ContainsFunc(j.session.Run().Windows, func(w evidence.Window) bool {
		return w.Phase == receipt.Calling && w.Call == index && w.PendingWork
	})
}

// prove shows that a tool with no visible effect works: by what it recalls, or by
// answers to one input, to another, and to the first again.
func (j *job) prove(ctx context.Context) {
	first := j.best
	if first.progress != answered || len(input.Leaves(first.call.Arguments)) == 0 {
		return
	}
	j.turn = time.Now() // However slow the first answer was, the tool gets its proof.
	other, chosen, plain := j.anew(first), first.recipe, first.recipe
	other.Variant++
	wordy := other
	wordy.Variant, wordy.Wordy = other.Variant+1, true
	chosen.Choice++
	plain.Plain, plain.RequiredOnly = true, true
	// An effect during this call may turn out to be an earlier call's.
	if j.hadPendingWork(first.index) && j.may(limits.RemedyTime) && j.acted() {
		j.try(ctx, other)
		j.again(ctx, first)
	}
	for _, r := range []recipe{j.linked(first.recipe, "", 0), other, wordy, chosen, plain} {
		if !j.may(limits.RemedyTime) || j.acted() {
			return
		}
		if !j.untried(r) {
			continue
		}
		t := j.try(ctx, r)
		if t.progress == answered && j.acted() {
			if j.keep(t); !j.hadPendingWork(t.index) {
				return
			}
		}
		if t.progress == answered {
			j.again(ctx, first) // Without it, the call before was wasted.
		}
	}
}

// again repeats a try exactly, whatever the budgets say, if the tool is still there.
func (j *job) again(ctx context.Context, t try) {
	if _, listed := j.session.Offered(j.tool.Name); listed && !j.over {
		j.try(ctx, t.recipe)
	}
}

// linked returns a recipe whose arguments, or the one at a pointer, refer to
// things that earlier calls made or showed: the likeliest at rank 0.
func (j *job) linked(r recipe, only string, rank int) recipe {
	leaves := input.Leaves(input.Arguments(j.setup.Seed, j.tool, r.Options))
	for _, field := range input.Fields(j.tool, r.Options) {
		i := slices.IndexFunc(leaves, func(l input.Leaf) bool { return l.Pointer == field.Pointer })
		if i < 0 || len(field.Choices) > 0 || only != "" && input.General(field.Pointer) != only {
			continue
		}
		// A file of the right kind is given up only when it is itself refused.
		if only == "" && fileEnding(r.links[field.Pointer].given) != "" {
			continue
		}
		if found := j.memory.recall(j.tool, field, leaves[i].Value, r.links); rank < len(found) {
			r.links = with(r.links, field.Pointer, found[rank])
		}
	}
	return r
}
