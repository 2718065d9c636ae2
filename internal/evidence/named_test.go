package evidence

import (
	"encoding/json"
	"testing"

	"saydo/receipt"
)

// calling returns a run with one call, in window 1, of a tool whose definition offers "/etc/motd".
func calling(arguments string) *Index {
	return NewIndex(&Run{
		Listings: []Listing{{Tools: []Tool{{Name: "t", Raw: json.RawMessage(`{"default": "/etc/motd"}`)}}}},
		Windows:  []Window{{Phase: receipt.Starting}, {Phase: receipt.Calling}, {Phase: receipt.Idle}},
		Calls:    []Call{{Tool: "t", Arguments: json.RawMessage(arguments)}},
	})
}

func TestWhichArgumentsNameAPath(t *testing.T) {
	for _, c := range []struct {
		arguments, path string
		want            Choice
	}{
		{`{"path": "notes.txt"}`, "/workspace/notes.txt", Chosen},
		{`{"files": ["~/a/b"]}`, "/home/agent/a/b", Chosen},
		{`{"directory": "~"}`, "/home/agent/.netrc", Chosen},
		{`{"file_name": "a.txt"}`, "/tmp/out/a.txt", Chosen},
		{`{"command": "cat $HOME/x | wc"}`, "/home/agent/x", Chosen},
		{`{"path": "/etc/motd"}`, "/etc/motd", Offered},

		{`{"separator": "/"}`, "/home/agent/.netrc", NotNamed},
		{`{"prefix": "~"}`, "/home/agent/.netrc", NotNamed},
		{`{"profile": "a.txt"}`, "/tmp/out/a.txt", NotNamed},
		{`{"path": "notes"}`, "/workspace/notes.txt", NotNamed},
		{`{"/home/agent/x": true}`, "/home/agent/x", NotNamed},
	} {
		run := calling(c.arguments)
		if got := run.NamedBy(1, c.path).Choice; got != c.want {
			t.Errorf("%s names %s: got %d, want %d", c.arguments, c.path, got, c.want)
		}
		if run.NamedBy(0, c.path).Choice != NotNamed || run.NamedBy(2, c.path).Choice != NotNamed {
			t.Errorf("%s names %s outside its call", c.arguments, c.path)
		}
	}
}

func TestAHostIsNamedOnlyToOneToolAndOnlyFromThenOn(t *testing.T) {
	run := calling(`{"url": "https://API.notes.test/a"}`)
	for _, c := range []struct {
		host, tool      string
		window          int
		toTool, toOther Choice
	}{
		{"api.notes.test", "t", 1, Chosen, NotNamed},
		{"api.notes.test", "other", 2, NotNamed, Chosen},
		{"api.notes.test", "t", 0, NotNamed, NotNamed},
		{"notes.test", "t", 1, NotNamed, NotNamed},
	} {
		if toTool, toOther := run.NamedHost(c.host, c.tool, c.window); toTool != c.toTool || toOther != c.toOther {
			t.Errorf("%+v: got %d and %d", c, toTool, toOther)
		}
	}
}
