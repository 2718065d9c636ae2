package client

import (
	"encoding/json"
	"maps"
	"testing"
)

func TestTemplatesExpandByTheirOperators(t *testing.T) {
	const values = `{"v":"value","hi":"Hello World!","path":"/a/b","half":"50%","done":"%2F","empty":"","n":7,
		"list":["red","green"],"none":[],"null":null,"user-id":"é"}`
	for template, want := range map[string]string{
		"x://{v}/{n}":         "x://value/7",
		"{hi}{path}":          "Hello%20World%21%2Fa%2Fb",
		"{+hi}{+path}":        "Hello%20World!/a/b",
		"{+half,done}{done}":  "50%25,%2F%252F",
		"{#path,v}":           "#/a/b,value",
		"f{.v,n}":             "f.value.7",
		"{/v,absent,null,n}":  "/value/7",
		"{;v,empty}":          ";v=value;empty",
		"{?absent,v,empty}":   "?v=value&empty=",
		"?a=1{&n}{?none}":     "?a=1&n=7",
		"{v:3}{user-id:1}":    "val%C3%A9",
		"{list}{/list*}":      "red,green/red/green",
		"{?list}{&list*}":     "?list=red,green&list=red&list=green",
		"x://{}/{v}/{unended": "x:///value/{unended",
	} {
		if got := ParseTemplate(template).Expand(json.RawMessage(values)); got != want {
			t.Errorf("%s gave %s, want %s", template, got, want)
		}
	}
}

func TestAListedResourceGivesValuesForItsTemplate(t *testing.T) {
	uris := []string{"db://main/users/schema", "file:///docs/a%20b.md", "note://7?full=1"}
	for template, want := range map[string]map[string]string{
		"db://{db}/{table}/schema": {"db": "main", "table": "users"},
		"db:/{/db,table}/schema":   {"db": "main", "table": "users"},
		"file:///{+path}":          {"path": "docs/a b.md"},
		"note://{id}{?full}":       {"id": "7"},
		"db://{db}/schema":         nil,
		"d.://{+rest}":             nil,
	} {
		if got := ParseTemplate(template).Match(uris); !maps.Equal(got, want) {
			t.Errorf("%s gave %v, want %v", template, got, want)
		}
	}
}
