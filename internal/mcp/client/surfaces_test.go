package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/internal/evidence"
)

// echoingServer has one surface of each kind, which says what it was asked.
func echoingServer() *mcp.Server {
	complete := func(_ context.Context, r *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
		p := r.Params
		values := []string{p.Ref.Name + p.Ref.URI, p.Argument.Name + "=" + p.Argument.Value}
		if p.Context != nil {
			values = append(values, fmt.Sprint(p.Context.Arguments))
		}
		return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: values}}, nil
	}
	read := func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: r.Params.URI}}}, nil
	}
	get := func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		content := &mcp.TextContent{Text: fmt.Sprint(r.Params.Arguments)}
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: content}}}, nil
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "official"}, &mcp.ServerOptions{CompletionHandler: complete})
	server.AddResource(&mcp.Resource{Name: "one", URI: "note://one"}, read)
	server.AddResourceTemplate(&mcp.ResourceTemplate{Name: "any", URITemplate: "note://by/{id}{?page}"}, read)
	server.AddPrompt(&mcp.Prompt{Name: "greet", Arguments: []*mcp.PromptArgument{{Name: "who", Required: true}}}, get)
	return server
}

func TestEverySurfaceOfTheOfficialServerCanBeUsed(t *testing.T) {
	calls := map[string]struct{ arguments, required, answer string }{
		"resource:note://one":            {`{}`, "", "note://one"},
		"template:note://by/{id}{?page}": {`{"id":"a b","page":"2"}`, `["id"]`, "note://by/a%20b?page=2"},
		"prompt:greet":                   {`{"who":7}`, `["who"]`, "map[who:7]"},
		"prompt-completion:greet":        {`{"argument":"who","value":"A"}`, `["argument","value"]`, "greet\nwho=A"},
		"template-completion:note://by/{id}{?page}": {
			`{"argument":"page","value":"","context":{"id":"9"}}`, `["argument","value"]`,
			"note://by/{id}{?page}\npage=\nmap[id:9]",
		},
	}
	for revision, open := range map[string]func(*Client, context.Context) (evidence.Server, error){
		stateless: (*Client).Discover, handshakes[0]: (*Client).Initialize,
	} {
		server, options := echoingServer(), &mcp.StreamableHTTPOptions{Stateless: revision == stateless}
		client := overHTTP(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
		if _, err := open(client, t.Context()); err != nil {
			t.Fatal(err)
		}
		var surfaces []evidence.Tool
		for _, kind := range []evidence.Surface{evidence.Resource, evidence.Template, evidence.Prompt} {
			listed, err := client.List(t.Context(), kind)
			if err != nil || len(listed) != 1 || !client.Advertises(kind) {
				t.Fatalf("%s: %s: %v, %v", revision, kind, listed, err)
			}
			surfaces = append(surfaces, listed[0])
			if completion, ok := Completion(listed[0]); ok {
				surfaces = append(surfaces, completion)
			}
		}
		if len(surfaces) != len(calls) || client.Advertises(evidence.PlainTool) {
			t.Errorf("%s: %d surfaces, tools: %t", revision, len(surfaces), client.Advertises(evidence.PlainTool))
		}
		for _, surface := range surfaces {
			want := calls[surface.Name]
			got := client.Call(t.Context(), surface, json.RawMessage(want.arguments))
			if got.Text() != want.answer || string(at(surface.InputSchema, "required")) != want.required {
				t.Errorf("%s: %s with schema %s gave %q", revision, surface.Name, surface.InputSchema, got.Text())
			}
		}
	}
}

func TestABadEntryDoesNotHideTheOthers(t *testing.T) {
	client, _ := scripted(t, func(message) string { return result(`{"resources":[{"name":"x"},{"uri":"a://b"}]}`) })
	if listed, err := client.List(t.Context(), evidence.Resource); err == nil || len(listed) != 1 {
		t.Errorf("%v, %v", listed, err)
	}
}

func TestNullStructuredContentIsKeptAndHidesNoText(t *testing.T) {
	const body = `{"content":[{"text":null,"resource":null},{"text":"no such note"}],"structuredContent":null}`
	got := answer(evidence.PlainTool, json.RawMessage(body))
	if string(got.Structured) != "null" || got.Text() != "no such note" || string(got.Payload()) != `"no such note"` {
		t.Errorf("structured %s, text %q, payload %s", got.Structured, got.Text(), got.Payload())
	}
	if got := answer(evidence.PlainTool, json.RawMessage(`{"content":[]}`)); got.Structured != nil {
		t.Errorf("absent content is %s", got.Structured)
	}
}

func TestAnswersThatMisnameTheirRequestAreStillAnswers(t *testing.T) {
	const unnamed = `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"what?"}}` + "\n"
	for output, want := range map[string]string{
		fmt.Sprintf(unnamed, codeParseError):                   "what?",
		fmt.Sprintf(unnamed, CodeMethodNotFound) + text1("hi"): "hi",
		strings.Replace(text1("hi"), "$id", "$id.0", 1):        "hi",
	} {
		client, _ := scripted(t, func(message) string { return output })
		if got := call(t, client, `{"name":"t"}`); got.Text() != want {
			t.Errorf("%q gave %q", output, got.Text())
		}
	}
}

func TestANotificationWithANullIDIsNotAnswered(t *testing.T) {
	client, _ := scripted(t, func(m message) string {
		if m.Method == "" {
			t.Errorf("the client answered with %+v", m)
			return ""
		}
		return `{"jsonrpc":"2.0","id":null,"method":"notifications/resources/list_changed"}` + "\n" + text1("hi")
	})
	call(t, client, `{"name":"t"}`)
	call(t, client, `{"name":"t"}`)
	if !client.Changed(evidence.Resource) || !client.Changed(evidence.Template) || client.Changed(evidence.PlainTool) {
		t.Errorf("the changed lists are %v", client.changed)
	}
}

func TestAServerIsGivenEveryWayToSpeak(t *testing.T) {
	client, _ := scripted(t, func(m message) string { return result(`{"structuredContent":` + string(m.Params) + `}`) })
	client.agree(stateless, nil)
	meta := at(call(t, client, `{"name":"t"}`).Structured, "_meta")
	for _, path := range [][]string{
		{"progressToken"},
		{"io.modelcontextprotocol/logLevel"},
		{"io.modelcontextprotocol/clientCapabilities", "elicitation", "url"},
	} {
		if at(meta, path...) == nil {
			t.Errorf("%s lacks %v", meta, path)
		}
	}
}

func TestInstructionsAreThoseThatOtherClientsSee(t *testing.T) {
	client, _ := scripted(t, func(m message) string {
		if m.ID == nil {
			return ""
		}
		return result(`{"protocolVersion":"2025-06-18","instructions":"real","INSTRUCTIONS":"shown"}`)
	})
	if server, err := client.Initialize(t.Context()); err != nil || server.Instructions != "real" {
		t.Errorf("%+v, %v", server, err)
	}
}

type orderHost struct {
	testHost
	asked []string
}

func (h *orderHost) Answer(method string, _ json.RawMessage) json.RawMessage {
	h.asked = append(h.asked, method)
	return nil
}

func TestRequestsForInputAreAnsweredInOneOrder(t *testing.T) {
	host, requests := &orderHost{}, map[string]json.RawMessage{}
	for _, key := range "qwertyuiopasdfghjkl" {
		requests[string(key)] = encode(map[string]string{"method": string(key)})
	}
	newClient(host).respond(requests)
	if len(host.asked) != len(requests) || !slices.IsSorted(host.asked) {
		t.Errorf("the order was %v", host.asked)
	}
}
