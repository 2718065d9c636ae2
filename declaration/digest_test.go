package declaration

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/jsontree"
	"saydo/internal/testenv"
)

const baseCovers = "{name,description,inputSchema}"

func TestTheTBOMVectorsRecompute(t *testing.T) {
	read := func(name string) []byte { return must(os.ReadFile(testenv.Shared(t, "formats/samples/"+name))) }
	if got := must(DigestTool(read("tool-create_note.json"))).Value; got != "sha256:c8b0dd1582c61e53295ac07bae66448e67097a3b853ad6f2401025998b82dac7" {
		t.Errorf("create_note: got %s", got)
	}
	for _, name := range []string{"tbom-testvector-signed-v1.0.2.json", "tbom-example-full-v1.0.2.json"} {
		for _, tool := range must(ParseTBOM(name, read(name))).root.Member("tools").Children {
			var want ToolDigest
			_ = json.Unmarshal(tool.Member("definitionDigest").Compact(), &want)
			if got := must(DigestTool(tool.Compact())); got != want {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
		}
	}
}

func TestADigestIsOfTheCanonicalCoveredMembers(t *testing.T) {
	for served, hashed := range map[string]string{
		`{"name":"a", "title":"T", "_meta":{}, "inputSchema":{}, "annotations":null}`:                  `{"description":"","inputSchema":{},"name":"a"}`,
		`{"name":"a","description":null,"inputSchema":{"default":null,"enum":[null,{"a":null}]}}`:      `{"description":"","inputSchema":{"enum":[null,{}]},"name":"a"}`,
		`{"name":"a","annotations":{"readOnlyHint":true},"outputSchema":{}}`:                           `{"annotations":{"readOnlyHint":true},"description":"","inputSchema":{},"name":"a","outputSchema":{}}`,
		`{"name":"\u003c\u2028","inputSchema":{"\uff21":1.50,"😀":[1E21,-0,1e-7,9223372036854775807]}}`: "{\"description\":\"\",\"inputSchema\":{\"😀\":[1e+21,0,1e-7,9223372036854776000],\"\uff21\":1.5},\"name\":\"<\u2028\"}",
	} {
		got := must(DigestTool([]byte(served)))
		if got.Value != digest([]byte(hashed)) || !got.Matches([]byte(served)) || len(got.Covered()) != len(jsontree.Of([]byte(hashed)).Children) {
			t.Errorf("%s: %+v is not of %s", served, got, hashed)
		}
	}
}

func TestABindingIsCheckedByItsOwnCoversUnderEitherNullRule(t *testing.T) {
	served := []byte(`{"name":"a","description":"d","inputSchema":{"default":null},"annotations":{"readOnlyHint":true}}`)
	for _, c := range []struct {
		covers, hashed string
		want           bool
	}{
		{baseCovers, `{"description":"d","inputSchema":{"default":null},"name":"a"}`, true},
		{baseCovers, `{"description":"d","inputSchema":{},"name":"a"}`, true},
		{baseCovers, `{"description":"e","inputSchema":{},"name":"a"}`, false},
		{"{name,description,inputSchema,annotations}", `{"description":"d","inputSchema":{},"name":"a"}`, false},
		{"{name,description,inputSchema,annotations}", `{"annotations":{"readOnlyHint":false},"description":"d","inputSchema":{},"name":"a"}`, false},
	} {
		if got := (ToolDigest{Value: digest([]byte(c.hashed)), Covers: c.covers}).Matches(served); got != c.want {
			t.Errorf("%s over %s: got %t", c.covers, c.hashed, got)
		}
	}
}

func TestARepeatedMemberCannotHideADefinition(t *testing.T) {
	seen := map[string]bool{}
	for _, descriptions := range []string{`"x"`, `"y"`, `"x","description":"y"`, `"y","description":"x"`, `"x","description":null`, `null,"description":"x"`} {
		seen[must(DigestTool(fmt.Appendf(nil, `{"name":"a","description":%s}`, descriptions))).Value] = true
	}
	if len(seen) != 6 {
		t.Errorf("six definitions have %d digests", len(seen))
	}
}

func TestCompareBindingNamesEachDisagreementOnce(t *testing.T) {
	tool := func(name, description string) json.RawMessage {
		return fmt.Appendf(nil, `{"name":%q,"description":%q}`, name, description)
	}
	var bound []BoundTool
	for _, name := range []string{"same", "changed", "gone"} {
		bound = append(bound, BoundTool{name, must(DigestTool(tool(name, "")))})
	}
	got := CompareBinding(bound, []json.RawMessage{tool("same", ""), tool("changed", ""), tool("changed", "later"), tool("new", ""), tool("new", "")})
	if diff := cmp.Diff(Mismatch{Undeclared: []string{"new"}, Missing: []string{"gone"}, Drifted: []string{"changed"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestHostPatterns(t *testing.T) {
	for pattern, hosts := range map[string]map[string]bool{
		"API.notes.test.": {"api.NOTES.test": true, "api.notes.test.": true, "x.api.notes.test": false, "notes.test": false},
		"*.notes.test":    {"a.notes.test": true, "_a.b.notes.test": true, "notes.test": false, ".notes.test": false, "evilnotes.test": false, "a.notes.test.evil.test": false},
		"bücher.test":     {"xn--bcher-kva.test": true, "bucher.test": false},
		"2001:DB8::1":     {"[2001:db8:0::1]": true, "2001:db8::2": false},
		"192.0.2.1":       {"::ffff:192.0.2.1": true},
		"*.2.1":           {"192.0.2.1": false},
		"":                {"": false},
	} {
		for host, want := range hosts {
			if MatchHost(pattern, host) != want {
				t.Errorf("MatchHost(%q, %q) is not %t", pattern, host, want)
			}
		}
	}
}

func TestASchemaCannotReadAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(path, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, keyword := range []string{"$ref", "$schema"} {
		if _, err := CompileSchema(fmt.Appendf(nil, `{%q: %q}`, keyword, "file://"+filepath.ToSlash(path))); err == nil {
			t.Errorf("%s was loaded", keyword)
		}
	}
}

func TestSchemasHaveECMAScriptPatternsAndTheirOwnDraft(t *testing.T) {
	lookAhead := must(CompileSchema([]byte(`{"prefixItems": [{"pattern": "^(?!\\.)\\u0061+$"}]}`)))
	if lookAhead.Validate([]any{"aa"}) != nil || lookAhead.Validate([]any{".a"}) == nil {
		t.Error("a pattern with look-ahead was not applied")
	}
	draft7 := must(CompileSchema([]byte(`{"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}]}`)))
	if draft7.Validate([]any{true}) == nil {
		t.Error("draft 7 was not applied")
	}
	if err := must(CompileSchema([]byte(`{"pattern": "^(?=a)(a+)+$"}`))).Validate(strings.Repeat("a", 200) + "!"); err != nil {
		t.Errorf("a search that could not finish was held against the value: %v", err)
	}
}
