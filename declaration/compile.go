package declaration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/dlclark/regexp2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// schemaURL is where a schema with no $id is taken to be. Nothing is there.
const schemaURL = "saydo:///schema.json"

// CompileSchema compiles a JSON Schema, as draft 2020-12 unless it names
// another. A schema may be untrusted, so a $ref never reaches a file or the network.
//
// The result's Validate has no way to say that a check could not finish, and lets such a
// value through. To rely on a value's fit, use a [Fitter].
func CompileSchema(schema json.RawMessage) (*jsonschema.Schema, error) {
	return compileUntrusted(schema, newCompiler(func() {}))
}

// newCompiler returns a compiler whose schemas call timedOut when a pattern's search runs out of time.
func newCompiler(timedOut func()) *jsonschema.Compiler {
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		return compilePattern(pattern, timedOut)
	})
	return compiler
}

func compileUntrusted(schema json.RawMessage, compiler *jsonschema.Compiler) (*jsonschema.Schema, error) {
	if number := jsontree.Of(schema).WildNumber(); number != nil {
		return nil, fmt.Errorf("the number %s is out of range", shown(number))
	}
	return compile(schema, compiler)
}

func compile(schema []byte, compiler *jsonschema.Compiler) (*jsonschema.Schema, error) {
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(schemaURL, doc); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// compilePattern prefers Go's engine, which runs in linear time. JSON Schema's
// patterns are ECMAScript's, and common ones need its look-ahead.
func compilePattern(pattern string, timedOut func()) (jsonschema.Regexp, error) {
	if linear, err := regexp.Compile(pattern); err == nil {
		return linear, nil
	}
	full, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		return nil, err
	}
	full.MatchTimeout = limits.PatternMatch
	return &backtracking{full, timedOut}, nil
}

type backtracking struct {
	*regexp2.Regexp
	timedOut func()
}

// MatchString calls timedOut for a search that ran out of time. If that returns, the
// search counts as a match, since it has not shown the value to be wrong.
func (b *backtracking) MatchString(s string) bool {
	matched, err := b.Regexp.MatchString(s)
	if err != nil {
		b.timedOut()
	}
	return matched || err != nil
}
