package input

import (
	"encoding/json"
	"regexp"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// Options choose among the argument sets that fit a tool.
type Options struct {
	// Serial gives other markers, and changes nothing else.
	Serial int
	// Variant gives other numbers, files and alternatives of a union.
	Variant int
	// Choice picks the value of each enum and boolean. 0 is the default.
	Choice int
	// RequiredOnly leaves optional arguments out.
	RequiredOnly bool
	// PreferSamples prefers the schema's own defaults and examples to markers.
	PreferSamples bool
	// Wordy gives free text as a few sentences around its marker.
	Wordy bool
	// Existing makes an argument that names a file to write name one that exists.
	Existing bool
	// Folder is where paths point, as a plan writes it. Empty means ${WORKSPACE}.
	Folder string
	// Hints hold what the schema did not say, by JSON Pointer with [ZeroIndexes].
	Hints map[string]Hint
}

// A Hint corrects the schema of one argument. An argument with a hint is given
// even if the schema does not list it.
type Hint struct {
	// Omit leaves it out, and PreferSamples is [Options.PreferSamples] for it alone.
	Omit, PreferSamples bool
	// Schema holds keywords that outrank the tool's own.
	Schema Schema
	// Note is read like a description, and before the tool's own.
	Note string
	// Ending is that of a file's name, and Like a URL to imitate.
	Ending, Like string
}

var indexToken = regexp.MustCompile(`/[0-9]+\b`)

// ZeroIndexes returns a JSON Pointer with every index made 0, so that it stands for all the items of a list.
func ZeroIndexes(pointer string) string { return indexToken.ReplaceAllString(pointer, "/0") }

// Arguments returns an object that fits a tool's schema and the meaning of its
// fields. Paths in it begin with [Options.Folder].
func Arguments(seed Seed, tool evidence.Tool, o Options) *jsontree.Node {
	return newGenerator(seed, tool, o).arguments()
}

var escapeSeparators = strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`)

// Encode returns a value as a plan holds it: compact, and with Unicode's line
// and paragraph separators escaped, as encoding/json has them.
func Encode(value *jsontree.Node) json.RawMessage {
	return json.RawMessage(escapeSeparators.Replace(string(value.Compact())))
}

// A Field is a value that [Arguments] gives, at any depth.
type Field struct {
	Pointer, Name, Description string
	// Choices are the values of an enum or boolean.
	Choices []*jsontree.Node
	// Alternatives counts the objects of a union.
	Alternatives int
}

// Fields describes what [Arguments] gives with the same options. The first is the whole object.
func Fields(tool evidence.Tool, o Options) []Field {
	g := newGenerator("", tool, o)
	g.arguments()
	return g.fields
}

// Fill returns a marked value that fits a schema, for the client's answer to a
// server's own request. The key tells one answer from another.
func Fill(seed Seed, round int, key string, schema json.RawMessage) json.RawMessage {
	tool := evidence.Tool{Name: key, InputSchema: schema}
	g := newGenerator(seed, tool, Options{})
	g.agree = true
	value := Encode(g.value(schemaOf(g.root), place{}))
	plan := declaration.Plan{Examples: []declaration.Example{{Tool: key, Arguments: value}}}
	varied, _ := Vary(plan, []evidence.Tool{tool}, round)
	return varied.Examples[0].Arguments
}
