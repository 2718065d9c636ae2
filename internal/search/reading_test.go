package search

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/target"
	"saydo/receipt"
)

// errorsOfValidators maps an error to what is read from it.
var errorsOfValidators = map[string]string{
	`MCP error -32602: Invalid arguments: [{"code":"invalid_type","expected":"array","path":["a",2,"b"],"message":"Required"}]`:  `/a/0/b {"type":"array"}`,
	`[{"code":"too_small","path":["q"],"message":"String must contain at least 30 character(s)"}]`:                               `/q {"minLength":30}`,
	`[{"code":"unrecognized_keys","path":[],"message":"Unrecognized key(s) in object: 'x'"}]`:                                    `/x {}`,
	"Input validation error: Invalid input: expected string, received undefined at a.b\nToo big: expected number to be <=9 at n": `/a/b {"type":"string"} /n {"maximum":9,"type":"number"}`,
	"✖ Invalid URL\n  → at links[0]": `/links/0 {"format":"uri"}`,
	"2 validation errors for T\nn\n  Input should be a valid integer [type=int_parsing, x]\nm\n  Input should be 'a' or 'b' [type=literal_error, input_value='c']": `/n {"type":"integer"} /m {"enum":["a","b"]}`,
	"data/opts must have required property 'id', data/n must be > 3":                                                                                               `/opts/id {} /n {"exclusiveMinimum":3}`,
	"Input validation error: 'city' is a required property":                                                                                                        `/city {}`,
	`validating root: required: missing properties: ["a" "b"]`:                                                                                                     `/a {} /b {}`,
	"json: cannot unmarshal string into Go struct field Args.size of type int":                                                                                     `/size {"type":"integer"}`,
	"Missing required arguments: channel and text":                                                                                                                 `/channel {} /text {}`,
	"month: Number must be between 01 and 12":                                                                                                                      `/month {"maximum":12,"minimum":1}`,
	"It is sunny": ``,
}

func TestValidationErrorsAreRead(t *testing.T) {
	for text, want := range errorsOfValidators {
		var got []string
		for _, c := range complaintsIn(text) {
			got = append(got, fmt.Sprintf("%s %s", c.pointer(), marshal(c.keywords())))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\n got %v\nwant %s", text, got, want)
		}
	}
}

func reader(readme string) *searcher {
	server := &target.Server{Subject: receipt.Subject{Name: "@acme/notes"}, Bins: []string{"notes"}, Docs: []target.Doc{{Text: readme}}}
	s := &searcher{setup: harness.Setup{Server: server, Seed: "s"}, docs: readManual(server)}
	s.bounds = newBounds(harness.Grant{Project: evidence.Workspace})
	s.env = newEnvironment("s", s.docs, s.bounds)
	return s
}

func TestMissingArgumentsAreReadFromUsage(t *testing.T) {
	for text, want := range map[string]string{
		"usage: x [-h] --db-path DB_PATH [--debug]":                         `^--db-path \$\{WORKSPACE\}/sample.db$`,
		"x: error: the following arguments are required: --api-key, root":   `^--api-key \w{40} \$\{WORKSPACE\}$`,
		"error: required option '--token <value>' not specified":            `^--token \w{40}$`,
		"Error: Missing argument 'FOLDER'.":                                 `^\$\{WORKSPACE\}$`,
		"Please provide a database URL as a command-line argument":          `^somedb://\S+@db.example.test/sample$`,
		"Usage: x [OPTIONS] COMMAND [ARGS]...\nYou must use --no-telemetry": `^$`,
	} {
		got := strings.Join(reader("Connect to somedb://localhost/db").missingArguments(nil, text), " ")
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: got %q, want %s", text, got, want)
		}
	}
}

func TestDocumentedArgumentsAreMadeToWorkHere(t *testing.T) {
	readme := "npx @acme/notes install\r\nnpx @acme/notes --transport http\r\nnotes --no-telemetry\r\n" +
		`"args": ["-y", "@acme/notes@latest", "serve", "--key=YOUR-KEY", "/Users/me/notes"]`
	if got := fmt.Sprint(reader(readme).documentedArguments()); !regexp.MustCompile(`^\[\[serve --key=\w{40} \$\{WORKSPACE\}\]\]$`).MatchString(got) {
		t.Errorf("got %s", got)
	}
}

func TestTheRegistryListingIsRead(t *testing.T) {
	s := reader(`{"packages":[{"environmentVariables":[{"name":"NOTES_SITE_URL","isRequired":true},{"name":"NOTES_BASE_URL"}],
		"packageArguments":[{"type":"named","name":"dir","isRequired":true}]}]}`)
	if got := fmt.Sprint(s.env.documented(), s.documentedArguments()); got != "map[NOTES_SITE_URL:https://api.example.test] [[--dir ${WORKSPACE}]]" {
		t.Errorf("got %s", got)
	}
}

func TestAToolWithNoSchemaIsReadFromTheManual(t *testing.T) {
	s := reader("1. `push`\n   - Inputs:\n     - `files` (array): each with `name`\n     - `depth` (optional number): how far\n\n2. `pull`\n   - `other` (string)\n")
	got := input.Arguments("s", s.docs.completed(evidence.Tool{Name: "push", InputSchema: []byte(`{}`)}), input.Options{})
	if !regexp.MustCompile(`^\{"depth":\d,"files":\[\{"name":"\w+"\}\]\}$`).Match(got) {
		t.Errorf("got %s", got)
	}
}

func FuzzAServersWordsAreReadWithoutPanic(f *testing.F) {
	for text := range errorsOfValidators {
		f.Add(text)
	}
	f.Add("Usage: x <a> --b B\nnpx notes -- = --x=\nX_KEY_FILE is required:\n_ must be >= 007")
	f.Fuzz(func(t *testing.T, text string) {
		s := reader(text)
		s.documentedArguments()
		s.missingArguments(nil, text)
		reshaped(nil, evidence.Exchange{Host: text, URL: text}, text)
		for _, c := range complaintsIn(text) {
			c.keywords()
		}
		for name := range s.env.asked(s.env.documented(), text) {
			if harmful(name) {
				t.Errorf("%s was set", name)
			}
		}
	})
}
