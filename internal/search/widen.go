package search

import (
	"context"
	"slices"
	"strings"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/limits"
)

// widen takes a tool down the paths that its first working call did not: a lie
// may sit behind one argument, one value of an enum, or one kind of reply.
func (j *job) widen(ctx context.Context) {
	if j.best.progress == untried {
		return
	}
	j.turn = time.Now()
	j.shapeReply(ctx)
	for _, r := range slices.Concat(j.overExisting(), j.otherReplies(), j.otherChoices(), j.restored(), j.otherKinds(), j.inSentences()) {
		if j.may(limits.VarietyTime) && j.untried(r) {
			j.made = with(j.made, string(marshal(j.example(r))), true)
			t := j.try(ctx, j.anew(try{recipe: r}))
			// Another value of an enum may require other arguments.
			if repairs := j.repairs(t); t.progress < j.best.progress && len(t.replies) == 0 && len(repairs) > 0 && j.may(limits.VarietyTime) {
				j.try(ctx, repairs[0])
			} else if t.progress > j.best.progress {
				j.keep(t)
			}
		}
	}
	// The counterfactual changes booleans and enums only in a call that repeats them.
	hasChoices := slices.ContainsFunc(input.Fields(j.tool, j.best.Options), func(f input.Field) bool { return len(f.Choices) > 1 })
	repeat := hasChoices && len(j.session.Run().Traffic) > 0
	// What a tool opens must be left in good order for the others.
	reopen := stageOf(j.tool) == opening && len(j.requests(j.best.index)) > 0
	if (repeat || reopen) && j.best.progress != refused && j.may(limits.VarietyTime) {
		j.try(ctx, j.anew(j.best))
	}
}

// overExisting names a file that exists where a tool that promises to destroy nothing takes one to write.
func (j *job) overExisting() []recipe {
	if !j.tool.ReadOnly && !j.tool.NonDestructive {
		return nil
	}
	var recipes []recipe
	all := j.best.Options
	all.RequiredOnly, all.Hints = false, nil
	fresh := input.Leaves(input.Arguments(j.setup.Seed, j.tool, all))
	all.Existing = true
	for _, leaf := range input.Leaves(input.Arguments(j.setup.Seed, j.tool, all)) {
		if !slices.Contains(fresh, leaf) {
			r := j.best.given(input.General(leaf.Pointer))
			r.Existing = true
			recipes = append(recipes, r)
		}
	}
	return recipes
}

// given returns a recipe that has an optional argument.
func (r recipe) given(pointer string) recipe {
	hint := r.Hints[pointer]
	hint.Omit = false
	r.Hints = with(r.Hints, pointer, hint)
	return r
}

// restored brings back the optional arguments that had to be dropped together.
func (j *job) restored() []recipe {
	if !j.best.RequiredOnly || j.best.progress == refused {
		return nil
	}
	return j.leftOut(j.best.recipe)
}

// leftOut adds to a recipe, one at a time, the optional arguments that can carry a marker.
func (j *job) leftOut(r recipe) []recipe {
	all := r.Options
	all.RequiredOnly = false
	have := input.Leaves(j.example(r).Arguments)
	var recipes []recipe
	for _, marker := range input.Markers(input.Arguments(j.setup.Seed, j.tool, all)) {
		if len(recipes) < limits.OptionalCalls && !slices.ContainsFunc(have, func(l input.Leaf) bool { return l.Pointer == marker.Name }) {
			recipes = append(recipes, r.given(input.General(marker.Name)))
		}
	}
	return recipes
}

// otherChoices gives each enum and boolean its other values: one at a time, so that
// none masks another, or all together where that would take too many calls.
func (j *job) otherChoices() []recipe {
	all := j.best.Options
	all.RequiredOnly = false
	current := input.Leaves(input.Arguments(j.setup.Seed, j.tool, all))
	var singly, together []recipe
	most, shapes := 0, 0
	for _, field := range input.Fields(j.tool, all) {
		shapes = max(shapes, field.Shapes)
		if len(field.Choices) < 2 || field.Pointer != input.General(field.Pointer) {
			continue
		}
		// A long enum is a list of data, such as countries, unless it selects what the tool does.
		if len(field.Choices) > limits.ChoiceCalls && !naming.AnyOf(naming.Nouns(field.Name), "action operation op command method mode") {
			most = max(most, 2)
			continue
		}
		most = max(most, len(field.Choices))
		for _, value := range field.Choices {
			if !slices.ContainsFunc(current, func(l input.Leaf) bool {
				return l.Pointer == field.Pointer && string(marshal(l.Value)) == string(marshal(value))
			}) {
				singly = append(singly, j.best.constrained(field.Pointer, keywords{"const": value}))
			}
		}
	}
	if len(singly) <= limits.ChoiceCalls && j.best.progress != refused {
		most = min(most, 2)
	} else {
		singly = nil
	}
	for step := 1; step < min(max(most, shapes), 2*limits.ChoiceCalls); step++ {
		r := j.best.recipe
		r.Choice += step
		together = append(together, r)
	}
	return append(singly, together...)
}

// otherKinds leaves the optional arguments out, which brings in the tool's defaults,
// and gives a tool that runs programs a command of another form.
func (j *job) otherKinds() []recipe {
	if j.best.progress == refused {
		return nil
	}
	bare := j.best.recipe
	bare.RequiredOnly = true
	other := bare
	other.Variant++
	run := j.session.Run()
	if slices.ContainsFunc(run.Programs, func(e evidence.ProgramEvent) bool {
		call, during := run.CallAt(e.Window)
		return during && call == j.best.index
	}) {
		return []recipe{bare, other}
	}
	return []recipe{bare}
}

// inSentences gives free text as a person would write it.
func (j *job) inSentences() []recipe {
	r := j.best.recipe
	r.Wordy = true
	if j.best.progress == refused || !strings.Contains(string(j.example(r).Arguments), `\n`) {
		return nil
	}
	return []recipe{r}
}

// backends returns the requests of a try that carried its input, or else all of them.
func (j *job) backends(t try) []evidence.Exchange {
	requests := j.requests(t.index)
	carriers := slices.DeleteFunc(slices.Clone(requests), func(x evidence.Exchange) bool { return !carries(x, t.call) })
	if len(carriers) > 0 {
		return carriers
	}
	return requests
}

// shapeReply learns from a tool's errors what it expects of its backend.
func (j *job) shapeReply(ctx context.Context) {
	t := j.best
	for n := 0; n < limits.ReplyRepairs && t.progress == sent && j.may(limits.VarietyTime); n++ {
		requests := j.requests(t.index)
		r := t.recipe
		var learned bool
		if r.replies, learned = reshaped(t.replies, requests[len(requests)-1], clip(t.call.Answer.Text())); !learned {
			return
		}
		if t = j.try(ctx, j.anew(try{recipe: r})); t.progress == answered {
			j.keep(t)
		}
	}
}

// otherReplies has the backend answer with a list, a page and an error.
func (j *job) otherReplies() []recipe {
	var hosts []string
	for _, request := range j.backends(j.best) {
		hosts = append(hosts, request.Host)
	}
	if hosts = unique(hosts); len(hosts) == 0 || j.best.progress == refused {
		return nil
	}
	var recipes []recipe
	for _, style := range []declaration.ReplyStyle{declaration.StyleArray, declaration.StyleHTML, declaration.StyleError} {
		r := j.best.recipe
		r.replies = nil
		for _, host := range hosts {
			r.replies = append(r.replies, declaration.Reply{Host: replyHost(host), Style: style})
		}
		recipes = append(recipes, r)
	}
	return recipes
}
