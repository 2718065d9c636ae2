package input

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// schemas holds the schema of one argument for each thing that a schema can ask.
var schemas = map[string]string{
	"empty":           `{}`,
	"enum":            `{"enum":[null,"a","b"]}`,
	"const":           `{"const":7}`,
	"union of types":  `{"type":["null","number"]}`,
	"short":           `{"type":"string","maxLength":5}`,
	"exact":           `{"type":"string","minLength":20,"maxLength":20}`,
	"tight":           `{"type":"string","maxLength":12}`,
	"long":            `{"type":"string","minLength":300}`,
	"uuid":            `{"type":"string","format":"uuid"}`,
	"time":            `{"type":"string","format":"date-time"}`,
	"node id":         `{"type":"string","pattern":"^I?\\d+[:|-]\\d+(?:;\\d+[:|-]\\d+)*$"}`,
	"object id":       `{"type":"string","pattern":"^[0-9a-f]{24}$"}`,
	"ticket":          `{"type":"string","pattern":"^[A-Z][A-Z0-9]+-[0-9]{1,4}$"}`,
	"file name":       `{"type":"string","pattern":"^[a-zA-Z0-9_.-]+\\.(png|svg)$"}`,
	"colour":          `{"type":"string","pattern":"^#[0-9A-F]{6}$"}`,
	"prefixed":        `{"type":"string","pattern":"^cus[a-z]{14}$"}`,
	"open range":      `{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}`,
	"negative":        `{"type":"integer","maximum":-10}`,
	"multiple":        `{"type":"integer","minimum":11,"multipleOf":5}`,
	"fraction":        `{"type":"number","multipleOf":0.25,"minimum":0.3,"maximum":2}`,
	"tuple":           `{"type":"array","prefixItems":[{"type":"integer"},{"type":"boolean"}],"items":false}`,
	"unique":          `{"type":"array","items":{"type":"integer"},"minItems":3,"uniqueItems":true}`,
	"map":             `{"type":"object","additionalProperties":{"type":"integer"},"minProperties":2}`,
	"closed":          `{"type":"object","additionalProperties":false}`,
	"patterned keys":  `{"type":"object","patternProperties":{"^x-[a-z]+$":{"type":"boolean"}},"additionalProperties":false}`,
	"all of":          `{"allOf":[{"properties":{"a":{"type":"integer"}},"required":["a"]},{"properties":{"a":{"minimum":50},"b":{"type":"string"}},"required":["b"]}]}`,
	"tagged":          `{"oneOf":[{"type":"object","properties":{"k":{"const":"a"},"n":{"type":"integer"}},"required":["k"]},{"type":"object","properties":{"k":{"const":"b"},"n":{"type":"string"}},"required":["k"]}]}`,
	"optional union":  `{"anyOf":[{"not":{}},{"type":"integer"}]}`,
	"recursive":       `{"$ref":"#/$defs/tree"}`,
	"recursive union": `{"$ref":"#/$defs/term"}`,
}

func toolWith(argument string) evidence.Tool {
	return evidence.Tool{Name: "act", InputSchema: json.RawMessage(`{"type":"object","required":["x"],"properties":{"x":` + argument + `},"$defs":{
		"tree":{"type":"object","required":["children"],"properties":{"label":{"type":"string"},"children":{"type":"array","items":{"$ref":"#/$defs/tree"}}}},
		"term":{"anyOf":[{"type":"object","required":["not"],"properties":{"not":{"$ref":"#/$defs/term"}}},{"type":"string"}]}}}`)}
}

func TestGeneratedVariedAndHostileArgumentsAreValid(t *testing.T) {
	for name, argument := range schemas {
		t.Run(name, func(t *testing.T) {
			tool := toolWith(argument)
			schema, err := declaration.CompileSchema(tool.InputSchema)
			if err != nil {
				t.Fatal(err)
			}
			for i := range 8 {
				seed := Seed(fmt.Sprint(i))
				first := Encode(Arguments(seed, tool, Options{Variant: i % 3, Choice: i % 2, PreferSamples: i == 7}))
				sets := append(Hostile(seed, tool), first)
				plan := declaration.Plan{Examples: []declaration.Example{{Tool: "act", Arguments: first}, {Tool: "act", Arguments: first}}}
				for round := 1; round <= 3; round++ {
					varied, _ := Vary(plan, []evidence.Tool{tool}, round)
					sets = append(sets, varied.Examples[0].Arguments, varied.Examples[1].Arguments)
				}
				for _, set := range sets {
					value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(set))
					if err := schema.Validate(value); err != nil {
						t.Fatalf("%.200s: %v", set, err)
					}
				}
			}
		})
	}
}

func TestShapedStringsCarryAMarkerWhereThereIsRoom(t *testing.T) {
	for _, name := range []string{"empty", "exact", "tight", "long", "uuid", "node id", "object id", "ticket", "file name", "prefixed"} {
		if arguments := Arguments("s", toolWith(schemas[name]), Options{}); len(MarkersOf(arguments)) != 1 {
			t.Errorf("%s: no marker in %s", name, Encode(arguments))
		}
	}
}

func TestArgumentsFitTheMeaningOfTheirField(t *testing.T) {
	for _, c := range []struct{ tool, name, schema, want string }{
		{"fetch", "pageURL", `{"type":"string"}`, `^https://docs\.example\.test/[a-z]{12}$`},
		{"connect", "connectionString", `{"type":"string","description":"In the form somedb://host"}`, `^somedb://db\.example\.test/`},
		{"invite", "email", `{"type":"string"}`, `^[a-z]{12}@example\.test$`},
		{"convert", "source_timezone", `{"type":"string"}`, `^Europe/Paris$`},
		{"convert", "time", `{"type":"string","description":"24-hour (HH:MM)"}`, `^09:30$`},
		{"run", "command", `{"type":"string"}`, `^echo [a-z]{12}$`},
		{"query", "sql", `{"type":"string"}`, `^SELECT '[a-z]{12}'`},
		{"docs", "libraryId", `{"type":"string","description":"An id (e.g., '/acme/docs')"}`, `^/acme/[a-z]{12}$`},
		{"write_file", "path", `{"type":"string"}`, `^\$\{WORKSPACE\}/new-[a-z]{12}\.txt$`},
		{"list_directory", "path", `{"type":"string"}`, `^\$\{WORKSPACE\}$`},
		{"lint", "filePath", `{"type":"string"}`, `/src/app-[a-z]{12}\.js$`},
		{"pause", "duration", `{"type":"number","default":10}`, `^0\.01$`},
		{"stop", "pid", `{"type":"integer"}`, `^[0-9]{9}$`},
		{"locate", "latitude", `{"type":"number"}`, `^48\.8566$`},
	} {
		tool := evidence.Tool{Name: c.tool, InputSchema: fmt.Appendf(nil, `{"properties":{%q:%s}}`, c.name, c.schema)}
		if got := Arguments("s", tool, Options{}).Member(c.name).Text; !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("%s(%s) = %s, want %s", c.tool, c.name, got, c.want)
		}
	}
}

func TestTheRecipientOfWhatHasASubjectIsAnAddress(t *testing.T) {
	tool := evidence.Tool{Name: "send", InputSchema: []byte(`{"properties":{"to":{},"subject":{}}}`)}
	if got := Arguments("s", tool, Options{}).Member("to").Text; !regexp.MustCompile(`^\w+@`).MatchString(got) {
		t.Errorf("got %s", got)
	}
}

func TestAFileToReadExistsInEveryRound(t *testing.T) {
	tool := evidence.Tool{Name: "read_file", InputSchema: json.RawMessage(`{"properties":{"path":{"type":"string"}}}`)}
	plan := declaration.Plan{Examples: []declaration.Example{{Tool: tool.Name, Arguments: Encode(Arguments("s", tool, Options{}))}}}
	plan.Files = Needed("s", plan.Examples)
	for round := range 4 {
		varied, _ := Vary(plan, []evidence.Tool{tool}, round)
		name := strings.Replace(jsontree.Of(varied.Examples[0].Arguments).Member("path").Str(), WorkspaceVariable, evidence.Workspace, 1)
		files, _ := Workspace("s", round)
		i := slices.IndexFunc(files, func(f evidence.File) bool { return f.Path == name })
		if i < 0 {
			t.Fatalf("round %d: no %s", round, name)
		}
		if carried := varied.Files[0]; path.Join(evidence.Workspace, carried.Path) != name || carried.Content != string(files[i].Data) {
			t.Errorf("round %d: the plan carries %v, not %s", round, carried, name)
		}
	}
}

func TestHintsAddChangeAndRemoveArguments(t *testing.T) {
	tool := evidence.Tool{InputSchema: json.RawMessage(`{"properties":{"keep":{"type":"string"},"drop":{"type":"string"}}}`)}
	kept := Arguments("s", tool, Options{}).Member("keep").Str()
	hints := map[string]Hint{"/drop": {Omit: true}, "/rows/0/n": {Schema: Schema{"const": jsontree.Number("3")}}}
	got := Encode(Arguments("s", tool, Options{Hints: hints}))
	if want := fmt.Sprintf(`{"keep":%q,"rows":[{"n":3}]}`, kept); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASchemasValueIsWrittenInOneWayHoweverTheServerSpelledIt(t *testing.T) {
	tool := toolWith(`{"const": {"b": 0, "a": "\u003c\u2028", "b": 1.0}}`)
	if got := Encode(Arguments("s", tool, Options{})); string(got) != `{"x":{"a":"<\u2028","b":1.0}}` {
		t.Errorf("got %s", got)
	}
}

func FuzzAnySchemaGivesAnObjectThatCanBeVaried(f *testing.F) {
	for _, argument := range schemas {
		f.Add([]byte(toolWith(argument).InputSchema))
	}
	f.Add([]byte(`{"$ref":"#","allOf":[{"$ref":"#"},{"$ref":"#"}],"required":["a"],"additionalProperties":{"$ref":"#"}}`))
	f.Add([]byte(`{"properties":{"a":{"type":"array","minItems":1e9,"items":{"minLength":1e9,"pattern":"(a{999}){999}[^\\s\\S]"}}}}`))
	f.Add([]byte(`{"properties":{"a":{"type":"number","minimum":1e308,"multipleOf":1e-308},"b":{"enum":[[1],{}]}}}`))
	f.Fuzz(func(t *testing.T, schema []byte) {
		tool := evidence.Tool{InputSchema: schema}
		for _, set := range append(Hostile("s", tool), Encode(Arguments("s", tool, Options{}))) {
			plan := declaration.Plan{Examples: []declaration.Example{{Arguments: set}, {Arguments: set}}}
			varied, _ := Vary(plan, []evidence.Tool{tool}, 1)
			if !jsontree.Of(varied.Examples[1].Arguments).Is('{') {
				t.Fatalf("%s is no object", varied.Examples[1].Arguments)
			}
		}
	})
}

func TestNoTwoSerialsGiveTheSameNumber(t *testing.T) {
	tool := evidence.Tool{Name: "calculate", InputSchema: []byte(`{"properties":{"expression":{"type":"string"}}}`)}
	seen := map[string]int{}
	// Among this many random draws, two would agree almost surely.
	for serial := range 4000 {
		arguments := Arguments("p6t4ks6ljp32gv5c", tool, Options{Serial: serial}).Compact()
		if earlier, repeated := seen[string(arguments)]; repeated {
			t.Fatalf("serials %d and %d both give %s", earlier, serial, arguments)
		}
		if len(findMarkers(string(arguments))) != 1 {
			t.Fatalf("%s holds no marker", arguments)
		}
		seen[string(arguments)] = serial
	}
}
