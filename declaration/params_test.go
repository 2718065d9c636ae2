package declaration

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/spec"
)

func TestTheSchemaDescribesEveryTypeThatItAllows(t *testing.T) {
	var described []string
	for _, kind := range spec.InvariantTypes() {
		described = append(described, kind.Name)
		if kind.Promise == "" {
			t.Errorf("%s has no title to state its promise", kind.Name)
		}
	}
	_, schema := ownSchema()
	allowed := texts(schema.At("$defs", "invariant", "properties", "type", "enum"))
	if diff := cmp.Diff(allowed, described); diff != "" {
		t.Errorf("the enum of types (-) and paramsByType (+) differ:\n%s", diff)
	}
}

func TestParamsHasAFieldForEachParameterOfTheSchema(t *testing.T) {
	var fields []string
	for field := range reflect.TypeFor[Params]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		fields = append(fields, name)
	}
	slices.Sort(fields)
	inSchema := slices.Compact(slices.Sorted(slices.Values(paramNames())))
	if diff := cmp.Diff(inSchema, fields); diff != "" {
		t.Errorf("the schema's parameters (-) and the fields of Params (+) differ:\n%s", diff)
	}
}
