package spec

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

// An InvariantType is what [DeclarationSchema] says of one type of invariant.
type InvariantType struct {
	// Name is the value of an invariant's "type", such as "no-network".
	Name string
	// Promise completes the sentence "The server ...", as in "uses no network".
	Promise string
	// Params are the names of the parameters that the type takes, sorted.
	Params []string
}

// InvariantTypes returns every type of invariant, in the schema's order. The
// result is shared, and must not be changed.
func InvariantTypes() []InvariantType { return invariantTypes() }

// A subschema has the keywords of JSON Schema that describe the types.
type subschema struct {
	Title      string
	Const      string
	Properties map[string]subschema
	If, Then   *subschema
	AllOf      []subschema
}

var invariantTypes = sync.OnceValue(func() (types []InvariantType) {
	var schema struct {
		Defs struct{ ParamsByType subschema } `json:"$defs"`
	}
	if err := json.Unmarshal(DeclarationSchema, &schema); err != nil {
		panic(err) // The schema is built in, and the tests read it.
	}
	for _, entry := range schema.Defs.ParamsByType.AllOf {
		types = append(types, InvariantType{
			Name:    entry.If.Properties["type"].Const,
			Promise: entry.Title,
			Params:  slices.Sorted(maps.Keys(entry.Then.Properties["params"].Properties)),
		})
	}
	return types
})
