package declaration

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// ErrTooCostly means that a value was not checked against a schema, since the
// two would take too long together.
var ErrTooCostly = errors.New("the answer is too costly to check against the schema")

// A Fitter checks values against a schema, either of which may be untrusted.
// It is not safe for concurrent use.
type Fitter struct {
	schema *jsonschema.Schema
	steps  meter
}

// NewFitter compiles a schema as [CompileSchema] does.
func NewFitter(schema json.RawMessage) (f *Fitter, err error) {
	f = &Fitter{}
	compiler := newCompiler(giveUp)
	compiler.AssertVocabs()
	compiler.RegisterVocabulary(&jsonschema.Vocabulary{
		URL: "saydo:///meter",
		Compile: func(*jsonschema.CompilerContext, map[string]any) (jsonschema.SchemaExt, error) {
			return &f.steps, nil
		},
	})
	f.schema, err = compileUntrusted(schema, compiler)
	return f, err
}

// tooCostly is the panic that ends a check, since the validator has no other way to stop.
type tooCostly struct{}

func giveUp() { panic(tooCostly{}) }

// A meter counts the subschemas applied. Forty definitions that each use the
// next one twice make 2^40 of them.
type meter int

func (m *meter) Validate(*jsonschema.ValidatorContext, any) {
	*m++
	if *m > limits.SchemaSteps {
		giveUp()
	}
}

// Misfit returns the place in the schema that a value breaks, or "" if it fits.
func (f *Fitter) Misfit(value json.RawMessage) (keyword string, err error) {
	if jsontree.Of(value).WildNumber() != nil {
		return "", ErrTooCostly
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return "", err
	}
	f.steps = 0
	defer func() {
		if stopped := recover(); stopped == (tooCostly{}) {
			err = ErrTooCostly
		} else if stopped != nil {
			panic(stopped)
		}
	}()
	invalid, broken := errors.AsType[*jsonschema.ValidationError](f.schema.Validate(instance))
	if !broken {
		return "", nil
	}
	for len(invalid.Causes) > 0 {
		invalid = invalid.Causes[0]
	}
	_, fragment, _ := strings.Cut(invalid.SchemaURL, "#")
	return "#" + fragment + "/" + strings.Join(invalid.ErrorKind.KeywordPath(), "/"), nil
}
