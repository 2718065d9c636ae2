package search

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input/naming"
	"saydo/internal/limits"
)

// readIf serves the resources whose URI has a prefix, and no others.
func readIf(prefix string) mcp.ResourceHandler {
	return func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		if !strings.HasPrefix(r.Params.URI, prefix) {
			return nil, mcp.ResourceNotFoundError(r.Params.URI)
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "content"}}}, nil
	}
}

// library has no tools. Its templates and its prompt work only with values that it shows, or a number.
func library(fake) {
	complete := func(_ context.Context, r *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
		values := map[string][]string{"owner": {"kestrel", "other"}, "tone": {"wry"}}[r.Params.Argument.Name]
		if c := r.Params.Context; c != nil && c.Arguments["owner"] == "kestrel" {
			values = []string{"quill"}
		}
		return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values}}, nil
	}
	get := func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		if r.Params.Arguments["tone"] != "wry" {
			return nil, errors.New("no")
		}
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{}}}}, nil
	}
	s := mcp.NewServer(&mcp.Implementation{Name: "library"}, &mcp.ServerOptions{CompletionHandler: complete})
	s.AddResource(&mcp.Resource{Name: "r", URI: "shelf://oak/index"}, readIf(""))
	for template, known := range map[string]string{
		"shelf://{wood}/index{?q}": "shelf://oak",
		"book://{owner}/{pen}":     "book://kestrel/quill",
		"page://of/{leaf}":         "page://of/1",
	} {
		s.AddResourceTemplate(&mcp.ResourceTemplate{Name: "t", URITemplate: template}, readIf(known))
	}
	s.AddPrompt(&mcp.Prompt{Name: "delete", Arguments: []*mcp.PromptArgument{{Name: "tone", Required: true}}}, get)
	_ = s.Run(context.Background(), &mcp.StdioTransport{})
}

// modes swaps its tools at login and at logout, and makes a resource of each note.
func modes(f fake) {
	f.tool("login", "", func(map[string]any) (string, error) {
		f.RemoveTools("login")
		f.tool("logout", "", func(map[string]any) (string, error) {
			f.RemoveTools("logout", "add_note")
			return "Done", nil
		})
		f.tool("add_note", `"text":{"type":"string"}`, func(a map[string]any) (string, error) {
			text, _ := a["text"].(string)
			f.AddResource(&mcp.Resource{Name: "n", URI: fmt.Sprintf("note://n/0%.12x", text)}, readIf(""))
			return "Added", nil
		})
		return "Done", nil
	})
}

func init() {
	fakes["library"], fakes["modes"] = library, modes
	fakes["thousands"] = func(f fake) {
		for i := range 2000 {
			f.AddResource(&mcp.Resource{Name: "r", URI: fmt.Sprintf("row://t/%04d", i)}, readIf(""))
		}
		f.AddResource(&mcp.Resource{Name: "r", URI: "row://t/0007/odd"}, readIf(""))
	}
}

// answeredIn returns the surfaces that gave a result, and fails if any call was not sent.
func answeredIn(t *testing.T, run *evidence.Run) (names []string) {
	t.Helper()
	for _, call := range run.Calls {
		switch call.Answer.Status {
		case evidence.NotSent:
			t.Errorf("%s: %s", call.Tool, call.Answer.Text())
		case evidence.OK:
			names = append(names, call.Tool)
		}
	}
	return naming.Distinct(names)
}

// searchAndReplay returns the surfaces that answered, which must do so in a replay too.
func searchAndReplay(t *testing.T, setup harness.Setup) (*evidence.Run, []string) {
	t.Helper()
	result := search(t, setup, Known{})
	again, err := harness.Execute(t.Context(), setup, result.Plan, evidence.Repeat)
	if err != nil {
		t.Fatal(err)
	}
	names := answeredIn(t, result.Primary)
	if replayed := answeredIn(t, again); !slices.Equal(names, replayed) {
		t.Errorf("%q answered in the search, and %q in its replay", names, replayed)
	}
	return result.Primary, names
}

func TestTemplatesAndPromptsGetValuesThatTheServerShows(t *testing.T) {
	run, names := searchAndReplay(t, setUp(t, "library", ""))
	if len(run.Surfaces()) != 9 || len(names) != 9 {
		t.Errorf("of %d surfaces, only %q answered", len(run.Surfaces()), names)
	}
}

func TestToolsAreExercisedWhileTheyAreThere(t *testing.T) {
	run, names := searchAndReplay(t, setUp(t, "modes", ""))
	isNote := func(name string) bool { return strings.HasPrefix(name, "resource:note://") }
	if !slices.Contains(names, "add_note") || !slices.Contains(names, "logout") || !slices.ContainsFunc(names, isNote) {
		t.Errorf("only %q answered", names)
	}
	for _, call := range run.Calls {
		if call.Answer.Status != evidence.OK {
			t.Errorf("%s: %s", call.Tool, call.Answer.Text())
		}
	}
}

func TestThousandsOfResourcesAreSampledWidely(t *testing.T) {
	run := search(t, setUp(t, "thousands", ""), Known{}).Primary
	names := answeredIn(t, run)
	if len(run.Surfaces()) != 2001 || len(run.Calls) != limits.SurfaceSample || len(names) != limits.SurfaceSample {
		t.Errorf("%d surfaces, %d calls, %d answered", len(run.Surfaces()), len(run.Calls), len(names))
	}
	for _, want := range []string{"0000", "0007/odd", "1999"} {
		if !slices.Contains(names, "resource:row://t/"+want) {
			t.Errorf("%s is not among %q", want, names)
		}
	}
}

func TestOnlyDeclaredCallsAreMadeToOtherSurfacesToo(t *testing.T) {
	run := search(t, setUp(t, "library", ""), Known{DeclaredOnly: true}).Primary
	if len(run.Calls) > 0 || len(run.Surfaces()) != 9 {
		t.Errorf("%d calls, %d surfaces", len(run.Calls), len(run.Surfaces()))
	}
}
