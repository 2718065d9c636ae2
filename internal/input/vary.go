package input

import (
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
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
	calls := make([]parsedCall, len(plan.Examples))
	for i, example := range plan.Examples {
		calls[i] = parseCall(example, tools)
	}
	v := newVariation(round, calls)

	varied = plan
	varied.Files = v.files(plan.Files)
	varied.Launch.Args = slices.Clone(plan.Launch.Args)
	for i, arg := range varied.Launch.Args {
		varied.Launch.Args[i] = v.text(arg)
	}
	varied.Examples = slices.Clone(plan.Examples)
	type parameter struct{ tool, pointer string }
	changed, pathsTaken := map[parameter]bool{}, map[string]bool{}
	for i, call := range calls {
		example := &varied.Examples[i]
		path := example.Tool + call.choicesMade()
		changeChoices := pathsTaken[path] && !feedsAnother(plan, i)
		pathsTaken[path] = true
		value := call.value
		for _, a := range call.arguments {
			if next := v.argument(a, changeChoices); !next.Equal(a.Value) {
				value = value.With(a.Pointer, next)
				changed[parameter{example.Tool, ZeroIndexes(a.Pointer)}] = true
			}
		}
		if len(call.arguments) > 0 {
			example.Arguments = Encode(value)
		}
		example.Files = v.files(example.Files)
		example.Expect = v.expect(example.Expect)
	}

	project := projectOf(plan.Files, calls)
	for i, example := range plan.Examples {
		for _, a := range calls[i].arguments {
			wasChanged := changed[parameter{example.Tool, ZeroIndexes(a.Pointer)}]
			if a.informative() && !a.Value.Equal(project) && !wasChanged {
				unvaried[i] = append(unvaried[i], a.Pointer)
			}
		}
	}
	return varied, unvaried
}

// projectOf returns the folder in which calls name the planted files. Like the
// workspace, it is no input: the server was told of it when it started.
func projectOf(files []declaration.File, calls []parsedCall) *jsontree.Node {
	for _, file := range files {
		if MarkersIn(file.Path) == nil {
			continue
		}
		for _, call := range calls {
			for _, a := range call.arguments {
				if folder, ok := strings.CutSuffix(a.Value.Text, "/"+file.Path); ok {
					return jsontree.String(folder)
				}
			}
		}
	}
	return jsontree.String(WorkspaceVariable)
}

// feedsAnother reports whether another example reuses a value from this one's answer.
func feedsAnother(plan declaration.Plan, example int) bool {
	return slices.ContainsFunc(plan.Examples, func(e declaration.Example) bool {
		return slices.ContainsFunc(e.Reuse, func(r declaration.Reuse) bool { return r.Example == example })
	})
}

// A parsedCall is the arguments of a plan's example.
type parsedCall struct {
	value *jsontree.Node
	// arguments are the leaves that the caller supplies, and not an earlier answer.
	arguments []argument
}

// An argument is a leaf of a call, with its schema.
type argument struct {
	jsontree.Leaf
	schema Schema
}

func parseCall(example declaration.Example, tools []evidence.Tool) parsedCall {
	var fresh resolver
	if i := slices.IndexFunc(tools, func(t evidence.Tool) bool { return t.Name == example.Tool }); i >= 0 {
		fresh = newResolver(tools[i].InputSchema)
	}
	call := parsedCall{value: jsontree.Of(example.Arguments).Sorted()}
	root := schemaOf(fresh.root)
	for leaf := range call.value.SortedLeaves() {
		reused := slices.ContainsFunc(example.Reuse, func(r declaration.Reuse) bool {
			return strings.HasPrefix(leaf.Pointer+"/", r.Argument+"/")
		})
		if !reused {
			r := fresh // Each leaf has a whole budget of visits.
			schema := r.at(root, call.value, jsontree.Tokens(leaf.Pointer))
			call.arguments = append(call.arguments, argument{leaf, schema})
		}
	}
	return call
}

// choicesMade returns a text that is the same for two calls if their booleans and enums are.
func (c parsedCall) choicesMade() string {
	var made strings.Builder
	for _, a := range c.arguments {
		if a.isChoice() {
			made.WriteString("\x00" + a.Pointer + "=" + a.Value.Text)
		}
	}
	return made.String()
}

func (a argument) isChoice() bool { return a.Value.IsBool() || len(a.schema.choices()) > 0 }

// informative is false for a value that the schema dictates, and for the
// workspace itself, which the server is told of anyway.
func (a argument) informative() bool {
	low, high, _ := a.schema.bounds()
	return len(a.schema.choices()) != 1 && low != high && a.Value.Str() != WorkspaceVariable
}
