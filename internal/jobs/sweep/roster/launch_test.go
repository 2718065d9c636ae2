package roster

import (
	"strings"
	"testing"
)

func TestALaunchHasOneSpellingAndAKeyOfItsOwn(t *testing.T) {
	const line = `npm:a@1.0.0 {"registry":"https://npm.acme.test","args":["# {x}","\u00a0'"],"env":{"A":"1","B":"2"}}`
	text := "\ufeff# a {comment}\r\n" + line + "\r\nnpm:a@1.0.0 {} # {why}\r\nnpm:a@1.0.0 # {why}\r\n" +
		`pkg:npm/a@1.0.0{ "env": {"B": "2", "A": "1"}, "args": ["# {x}", "\u00a0'"], "Registry": "https://npm.acme.test/" }  # again` +
		"\n" + strings.Replace(line, `"2"`, `"3"`, 1)
	servers, err := Read("list", strings.NewReader(text))
	if err != nil || len(servers) != 3 || servers[0].String() != line {
		t.Fatalf("got %s, %v", servers, err)
	}
	if key := servers[0].Key(); key == servers[2].Key() || Shown(key) != "npm:a@1.0.0 from npm.acme.test" {
		t.Errorf("the key is %s", key)
	}
	// The databases of earlier releases have these keys, and their workers must refuse the others.
	if _, err := Parse(servers[0].Key()); err == nil || servers[1].Key() != "npm:a@1.0.0" {
		t.Errorf("got %v and %s", err, servers[1].Key())
	}
}

func TestABadLaunchIsNamedAndNotQuoted(t *testing.T) {
	for launch, want := range map[string]string{
		`{"regstry":"https://hunter2.test"}`:       "not one JSON object",
		`{"args":["hunter2"]} more`:                "not one JSON object",
		`{"args":"hunter2"}`:                       "not one JSON object",
		`{"args":["hunter2"`:                       "not one JSON object",
		`{"registry":"https://me:hunter2@a.test"}`: "not a plain http or https address",
		`{"env":{"A=hunter2":""}}`:                 "name is not valid",
		`{"args":["hunter2\u0000"]}`:               "null character",
	} {
		_, err := Read("list", strings.NewReader("npm:a"+launch))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", launch, err, want)
		}
	}
}
