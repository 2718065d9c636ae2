package input

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
)

// Vary returns a plan with other input that takes the server down the same
// paths, and for each example the JSON Pointers of the arguments that could carry
// information and that no call of its tool has changed.
//
// A boolean or an enum selects a path. It is changed only in a call that repeats
// the choices of an earlier one, so that every path of the plan is still taken.
func Vary(plan declaration.Plan, tools []evidence.Tool, round int) (varied declaration.Plan, unvaried [][]string) {
	unvaried = make([][]string, len(plan.Examples))
	if round == 0 {
		return plan, unvaried
	}
	r := remarker{round: round, tight: map[string]bool{}}
	calls := make([][]slot, len(plan.Examples))
	for i, example := range plan.Examples {
		calls[i] = slots(example, tools)
		for _, s := range calls[i] {
			if len(s.schema.choices()) == 0 && s.schema.fits(s.Value) && !s.schema.fits(r.leaf(s.Leaf)) {
				for _, marker := range MarkersIn(s.Text()) {
					r.tight[marker] = true
				}
			}
		}
	}

	varied = plan
	varied.Files = r.files(plan.Files)
	varied.Launch.Args = slices.Clone(plan.Launch.Args)
	for i, arg := range varied.Launch.Args {
		varied.Launch.Args[i] = r.text(arg)
	}
	varied.Examples = slices.Clone(plan.Examples)
	type argument struct{ tool, pointer string }
	changed, paths := map[argument]bool{}, map[string]bool{}
	for i := range varied.Examples {
		example := &varied.Examples[i]
		path := example.Tool + choicesMade(calls[i])
		repeats := paths[path] && !feedsAnother(plan, i)
		paths[path] = true
		value := decode(example.Arguments)
		for _, s := range calls[i] {
			if next := r.vary(s, repeats); next != s.Value {
				value = replace(value, steps(s.Pointer), next)
				changed[argument{example.Tool, General(s.Pointer)}] = true
			}
		}
		if len(calls[i]) > 0 {
			example.Arguments = encode(value)
		}
		example.Files = r.files(example.Files)
		if example.Expect != nil {
			expect := *example.Expect
			expect.Contains = r.text(expect.Contains)
			example.Expect = &expect
		}
	}
	project := projectOf(plan.Files, calls)
	for i, example := range plan.Examples {
		for _, s := range calls[i] {
			if s.informative() && s.Value != project && !changed[argument{example.Tool, General(s.Pointer)}] {
				unvaried[i] = append(unvaried[i], s.Pointer)
			}
		}
	}
	return varied, unvaried
}

// projectOf returns the folder in which calls name the planted files. Like the
// workspace, it is no input: the server was told of it when it started.
func projectOf(files []declaration.File, calls [][]slot) string {
	for _, file := range files {
		if MarkersIn(file.Path) == nil {
			continue
		}
		for _, s := range slices.Concat(calls...) {
			if folder, ok := strings.CutSuffix(s.Text(), "/"+file.Path); ok {
				return folder
			}
		}
	}
	return workspaceVariable
}

var indexStep = regexp.MustCompile(`/[0-9]+\b`)

// General returns a JSON Pointer with every index made 0, as [Options.Hints] has them.
func General(pointer string) string { return indexStep.ReplaceAllString(pointer, "/0") }

// A slot is an argument with its schema.
type slot struct {
	Leaf
	schema node
}

// slots returns the arguments of an example that the caller, not an earlier answer, supplies.
func slots(example declaration.Example, tools []evidence.Tool) []slot {
	var root node
	if i := slices.IndexFunc(tools, func(t evidence.Tool) bool { return t.Name == example.Tool }); i >= 0 {
		root = asNode(decode(tools[i].InputSchema))
	}
	value := decode(example.Arguments)
	var out []slot
	for _, leaf := range Leaves(example.Arguments) {
		reused := slices.ContainsFunc(example.Reuse, func(r declaration.Reuse) bool {
			return strings.HasPrefix(leaf.Pointer+"/", r.Argument+"/")
		})
		if !reused {
			r := resolver{root: root}
			out = append(out, slot{leaf, r.at(root, value, steps(leaf.Pointer))})
		}
	}
	return out
}

func (s slot) choice() bool {
	_, boolean := s.Value.(bool)
	return boolean || len(s.schema.choices()) > 0
}

// informative is false for a value that the schema dictates, and for the
// workspace itself, which the server is told of anyway.
func (s slot) informative() bool {
	low, high, _ := s.schema.bounds()
	return len(s.schema.choices()) != 1 && low != high && s.Value != workspaceVariable
}

func choicesMade(call []slot) string {
	var made strings.Builder
	for _, s := range call {
		if s.choice() {
			made.WriteString("\x00" + s.Pointer + "=" + s.Text())
		}
	}
	return made.String()
}

func feedsAnother(plan declaration.Plan, example int) bool {
	return slices.ContainsFunc(plan.Examples, func(e declaration.Example) bool {
		return slices.ContainsFunc(e.Reuse, func(r declaration.Reuse) bool { return r.Example == example })
	})
}

func (r remarker) files(files []declaration.File) []declaration.File {
	files = slices.Clone(files)
	for i, file := range files {
		files[i] = declaration.File{Path: r.text(file.Path), Content: r.text(file.Content)}
	}
	return files
}

func (r remarker) leaf(leaf Leaf) any {
	switch value := leaf.Value.(type) {
	case string:
		return r.text(value)
	case json.Number:
		return json.Number(r.text(string(value)))
	}
	return leaf.Value
}

// vary returns another value for an argument, or the same if there is no safe one.
func (r remarker) vary(s slot, changeChoices bool) any {
	if s.choice() {
		if !changeChoices {
			return s.Value
		}
		others := slices.DeleteFunc(s.schema.choices(), func(v any) bool {
			_, object := v.(map[string]any)
			_, list := v.([]any)
			return object || list || v == s.Value
		})
		if len(others) > 0 {
			return nth(others, r.round-1)
		}
		if flag, ok := s.Value.(bool); ok && len(s.schema.choices()) == 0 {
			return !flag
		}
		return s.Value
	}
	candidates := []any{r.leaf(s.Leaf)}
	switch value := s.Value.(type) {
	case json.Number:
		candidates = append(candidates, r.nudged(value, s.schema)...)
	case string:
		candidates = slices.Concat([]any{r.text(r.reworded(value))}, candidates, r.reshaped(value, s.schema))
	}
	for _, candidate := range candidates {
		if candidate != s.Value && (s.schema.fits(candidate) || !s.schema.fits(s.Value)) {
			return candidate
		}
	}
	return s.Value
}

// nudged returns numbers near a number. Equal numbers move alike, so a ring stays closed.
func (r remarker) nudged(number json.Number, schema node) []any {
	value, err := number.Float64()
	if err != nil {
		return nil
	}
	_, _, step := schema.bounds()
	whole, isWhole := new(big.Int).SetString(string(number), 10)
	var near []any
	for _, by := range []int{r.round, -r.round, 1, -1} {
		switch {
		case isWhole && step <= 1:
			near = append(near, json.Number(new(big.Int).Add(whole, big.NewInt(int64(by))).String()))
		case step > 0:
			near = append(near, numeral(value+float64(by)*step))
		}
	}
	return append(near, numeral(value+0.00137*float64(r.round)), numeral(value-0.00137*float64(r.round)))
}

var (
	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05.000Z07:00", "2006-01-02T15:04:05", time.DateTime, time.DateOnly, "15:04:05Z07:00", time.TimeOnly, "15:04"}
	numericText = regexp.MustCompile(`^(?:[-+0-9.,:; ]|[0-9]x)*[0-9]$`)
)

// reshaped returns other strings of the kind of one that holds no marker.
func (r remarker) reshaped(text string, schema node) []any {
	for _, cycle := range cycles {
		if i := slices.Index(cycle, text); i >= 0 {
			return []any{nth(cycle, i+1+(r.round-1)%(len(cycle)-1))}
		}
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return []any{at.Add(time.Duration(r.round) * (24*time.Hour + 7*time.Minute)).Format(layout)}
		}
	}
	if numericText.MatchString(text) {
		last := len(text) - 1
		return []any{text[:last] + strconv.Itoa((int(text[last]-'0')+r.round)%10)}
	}
	var others []any
	if schema.text("pattern") != "" && schema.text("format") == "" && !strings.Contains(text, "${") {
		dice := Seed(text).dice(strconv.Itoa(r.round))
		for range 3 {
			others = append(others, fromPattern(dice, schema, false))
		}
	} else if schema.count("maxLength", wordShape.lengths[0]) < wordShape.lengths[0] && strings.Trim(text, letters) == "" {
		others = append(others, draw(Seed(text).dice(strconv.Itoa(r.round)), letters, len(text)))
	}
	return others
}

// Twins returns copies of an example's arguments with markers added to the free
// strings that have none: first to all of them, then to one at a time.
func Twins(seed Seed, tool evidence.Tool, example declaration.Example) []json.RawMessage {
	all := example.Arguments
	var singly []json.RawMessage
	for _, s := range slots(example, []evidence.Tool{tool}) {
		text, ok := s.Value.(string)
		if !ok || s.choice() || !s.informative() || (remarker{round: 1}).vary(s, false) != s.Value {
			continue
		}
		marker := wordShape.fresh(seed.dice("twin", tool.Name, text))
		if marked := addMarker(text, marker); s.schema.fits(marked) {
			all = With(all, s.Pointer, marked)
			singly = append(singly, With(example.Arguments, s.Pointer, marked))
		}
	}
	if len(singly) < 2 {
		return singly
	}
	return append([]json.RawMessage{all}, singly...)
}

var fileEnding = regexp.MustCompile(`^(\S+)(\.[A-Za-z0-9]{1,5})$`)

// addMarker adds a marker where it changes a text's kind least.
func addMarker(text, marker string) string {
	if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.Contains(text, " ") {
		host, path, _ := strings.Cut(rest, "/")
		return scheme + "://" + host + "/" + marker + strings.TrimSuffix("/"+path, "/")
	}
	switch match := fileEnding.FindStringSubmatch(text); {
	case strings.Contains(text, " "):
		return text + " " + marker
	case strings.Contains(text, "@"):
		return marker + "." + text
	case match != nil:
		return match[1] + "-" + marker + match[2]
	case text == "":
		return marker
	}
	return text + "_" + marker
}
