package search

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/jsontree"
)

var (
	unwanted = regexp.MustCompile(`(?i)not permitted|unexpected keyword`)
	conflict = regexp.MustCompile(`(?i)\bboth\b|only one|exactly one|mutually|together|simultaneous|same time|not be (used|combined) with`)
	absent   = regexp.MustCompile(`(?i)required|missing|undefined|must (provide|specify|be provided)|provide (either|at least)`)
)

// repairs returns recipes, none tried yet, that answer what a refusal says.
func (j *job) repairs(t try) []recipe {
	if t.progress != refused {
		return nil
	}
	text := clip(t.call.Answer.Text())
	complaints := complaintsIn(text)
	// Prose such as "Authentication is required" can look like the name of an argument.
	if known := j.pointers(t); len(known) > 0 {
		complaints = slices.DeleteFunc(complaints, func(c complaint) bool {
			return len(c.path) == 1 && !slices.Contains(known, c.pointer()) && !slices.Contains(input.Quoted(text), c.path[0])
		})
	}
	if len(complaints) == 0 {
		complaints = j.blamed(t, text)
	}

	// Each step gives up more: what was asked for, a known thing, nothing, the server's own sample.
	asked, dropped, plain := t.recipe, t.recipe, t.recipe
	linked := []recipe{t.recipe, t.recipe, t.recipe}
	for i, c := range complaints {
		pointer, wanted := c.pointer(), c.keywords()
		switch {
		case pointer == "":
			continue
		case unwanted.MatchString(c.message), conflict.MatchString(c.message) && i > 0 && !j.requires(t, pointer):
			asked = asked.without(pointer)
		case conflict.MatchString(c.message):
		case len(wanted) > 0 || absent.MatchString(c.message):
			asked = asked.constrained(pointer, wanted)
		}
		for rank, r := range linked {
			linked[rank] = j.linked(r, pointer, rank)
		}
		hint := plain.Hints[pointer]
		hint.Note, hint.Plain = withoutEchoes(c.message, t), true
		plain.Hints = with(plain.Hints, pointer, hint)
		if !j.requires(t, pointer) {
			dropped = dropped.without(pointer)
		}
	}
	options := []recipe{asked, linked[0], dropped, plain, linked[1], linked[2]}
	if notFound.MatchString(text) {
		options[0], options[1] = linked[0], asked
	}
	options = slices.Concat(j.otherFiles(t, text), j.otherURLs(t, text), options)
	for _, pointer := range j.mentioned(t, text) {
		if !j.requires(t, pointer) {
			options = append(options, t.without(pointer))
			break
		}
	}
	return slices.DeleteFunc(options, func(r recipe) bool { return !j.untried(r) })
}

func (c complaint) pointer() string {
	pointer := ""
	for _, step := range c.path {
		pointer = input.Below(pointer, step)
	}
	return input.General(pointer)
}

// pointers returns the arguments that the tool's own schema has.
func (j *job) pointers(t try) []string {
	var pointers []string
	for _, field := range input.Fields(j.tool, input.Options{Variant: t.Variant, Choice: t.Choice})[1:] {
		pointers = append(pointers, field.Pointer)
	}
	return pointers
}

// requires reports whether the schema, or an earlier complaint, requires an argument.
func (j *job) requires(t try, pointer string) bool {
	fields := input.Fields(j.tool, input.Options{Variant: t.Variant, Choice: t.Choice, RequiredOnly: true})
	return slices.ContainsFunc(fields, func(f input.Field) bool { return f.Pointer == pointer }) || len(fields) == 1 && len(j.pointers(t)) == 0
}

// blamed finds the arguments that an error in prose is about: those whose value it
// repeats, or else those whose name it uses.
func (j *job) blamed(t try, text string) []complaint {
	var pointers []string
	for _, leaf := range input.Leaves(t.call.Arguments) {
		if value := leaf.Text(); len(value) > 5 && strings.Contains(text, value) ||
			slices.ContainsFunc(input.MarkersIn(value), func(m string) bool { return strings.Contains(text, m) }) {
			pointers = append(pointers, leaf.Pointer)
		}
	}
	if len(pointers) == 0 || conflict.MatchString(text) {
		pointers = j.mentioned(t, text)
	}
	// "No page found" is about the page's id.
	if len(pointers) == 0 && notFound.MatchString(text) {
		for _, leaf := range input.Leaves(t.call.Arguments) {
			if thing, ok := strings.CutSuffix(strings.Join(naming.Words(leaf.Name), " "), " id"); ok && mention(text, thing) >= 0 {
				pointers = append(pointers, leaf.Pointer)
			}
		}
	}
	// An argument that was left out may be what is asked for.
	if absent.MatchString(text) && len(pointers) == 0 {
		for _, pointer := range j.pointers(t) {
			if mention(text, path.Base(pointer)) >= 0 {
				return []complaint{{jsontree.Tokens(pointer), "Required"}}
			}
		}
	}
	var complaints []complaint
	for _, pointer := range pointers {
		complaints = append(complaints, complaint{jsontree.Tokens(pointer), text})
	}
	return complaints
}

// mentioned returns the arguments whose names a text uses, in its order.
func (j *job) mentioned(t try, text string) []string {
	at := map[string]int{}
	var pointers []string
	for _, leaf := range input.Leaves(t.call.Arguments) {
		if at[input.General(leaf.Pointer)] = mention(text, leaf.Name); at[input.General(leaf.Pointer)] >= 0 {
			pointers = append(pointers, input.General(leaf.Pointer))
		}
	}
	slices.SortStableFunc(pointers, func(a, b string) int { return at[a] - at[b] })
	return unique(pointers)
}

func mention(text, name string) int {
	spaced := func(s string) string { return " " + strings.Join(naming.Nouns(s), " ") + " " }
	return strings.Index(spaced(text[:min(len(text), 1000)]), spaced(name))
}

// withoutEchoes keeps an error's copy of the rejected value from being taken for a sample.
func withoutEchoes(message string, tries ...try) string {
	var echoes []string
	for _, t := range tries {
		for _, leaf := range input.Leaves(t.call.Arguments) {
			if text, _ := leaf.Value.(string); len(text) > 3 {
				echoes = append(echoes, text)
			}
		}
	}
	slices.SortFunc(echoes, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, echo := range echoes {
		message = strings.ReplaceAll(message, echo, "")
	}
	return message
}

func (r recipe) without(pointer string) recipe {
	// An item of a list goes with its list.
	for strings.HasSuffix(pointer, "/0") {
		pointer = strings.TrimSuffix(pointer, "/0")
	}
	r.Hints = with(r.Hints, pointer, input.Hint{Omit: true})
	return r
}

func (r recipe) unlinked(pointer string) recipe {
	r.links = maps.Clone(r.links)
	delete(r.links, pointer)
	return r
}

// constrained returns a recipe that gives an argument, and meets more keywords with it.
func (r recipe) constrained(pointer string, more keywords) recipe {
	hint, all := r.Hints[pointer], keywords{}
	_ = json.Unmarshal(hint.Schema, &all) // There may be none yet.
	maps.Copy(all, more)
	hint.Omit, hint.Schema = false, marshal(all)
	r.Hints = with(r.Hints, pointer, hint)
	return r
}
