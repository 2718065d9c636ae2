package operation

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"saydo/internal/jsontree"
)

var (
	// dryRunNames name a flag that asks only what would happen.
	dryRunNames = setOf("dryrun xdryrun validateonly checkonly")
	// dryRunOffValues are how programs spell a flag that is off or was not given.
	dryRunOffValues = setOf("false f 0 no n off none null nil <nil> undefined")
	// optionHolders name an object that holds a request's flags. In any other, a flag is data to be stored.
	optionHolders = setOf("options params input")
)

// dryRunFlags holds whether each dry-run flag of a request is on.
type dryRunFlags []bool

// allOn is false if there is no flag, or if one contradicts the others.
func (f dryRunFlags) allOn() bool { return len(f) > 0 && !slices.Contains(f, false) }

// addText takes an empty value to be on, as in ?dry_run.
func (f *dryRunFlags) addText(name, value string) {
	if dryRunNames[joinedWords(name)] {
		*f = append(*f, !dryRunOffValues[strings.ToLower(strings.TrimSpace(value))])
	}
}

// addJSON takes a member. A list, as in "dryRun":["All"], counts by its elements.
func (f *dryRunFlags) addJSON(name string, value *jsontree.Node) {
	switch {
	case value == nil:
	case value.Kind == '{':
		if optionHolders[joinedWords(name)] {
			f.addMembers(value)
		}
	case value.Kind == '[':
		for _, element := range value.Children {
			f.addJSON(name, element)
		}
	case value.Text != "":
		f.addText(name, value.Text)
	}
}

func (f *dryRunFlags) addMembers(object *jsontree.Node) {
	for _, member := range object.Children {
		f.addJSON(member.Name, member)
	}
}

// addGraphQL takes an argument, or a member of one.
func (f *dryRunFlags) addGraphQL(name string, value *ast.Value, variables *jsontree.Node) {
	switch {
	case value.Kind == ast.Variable:
		f.addJSON(name, variables.Member(value.Raw))
	case value.Kind == ast.ObjectValue && optionHolders[joinedWords(name)]:
		for _, member := range value.Children {
			f.addGraphQL(member.Name, member.Value, variables)
		}
	case value.Raw != "":
		f.addText(name, value.Raw)
	}
}

// isDryRun reports whether a request asks only what would happen.
func isDryRun(q *request) bool {
	var flags dryRunFlags
	for _, h := range q.Headers {
		flags.addText(h.Name, h.Value)
	}
	for _, p := range q.query {
		flags.addText(p.name, p.value)
	}
	switch {
	case q.json == nil:
		for _, p := range q.members {
			flags.addText(p.name, p.value)
		}
	case q.json.Kind == '{':
		flags.addMembers(q.json)
	case len(flags) == 0: // A flag in one item of a batch says nothing of the others.
		for _, item := range q.json.Elements() {
			var own dryRunFlags
			own.addMembers(item)
			flags = append(flags, own.allOn())
		}
	}
	return flags.allOn()
}

// isDryRunField reports whether a GraphQL field's arguments ask only what would happen.
func isDryRunField(field *ast.Field, variables *jsontree.Node) bool {
	var flags dryRunFlags
	for _, argument := range field.Arguments {
		flags.addGraphQL(argument.Name, argument.Value, variables)
	}
	return flags.allOn()
}
