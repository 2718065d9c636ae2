package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

type testHost struct {
	mu           sync.Mutex
	noise, heard bytes.Buffer
}

func (h *testHost) Overhear(message []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.heard.Write(message)
}

func (h *testHost) Noise(text []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.noise.Write(text)
}

func (*testHost) Answer(method string, _ json.RawMessage) json.RawMessage {
	if method != "roots/list" {
		return nil
	}
	return json.RawMessage(`{"roots":[{"uri":"file:///workspace"}]}`)
}

// scripted connects to a server that writes whatever respond returns, with the request's id for $id.
func scripted(t *testing.T, respond func(m message) string) (*Client, *testHost) {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	go func() {
		defer serverOut.Close()
		for lines := bufio.NewScanner(serverIn); lines.Scan(); {
			var m message
			if err := json.Unmarshal(lines.Bytes(), &m); err != nil {
				t.Errorf("the client sent %q: %v", lines.Text(), err)
			}
			if out := respond(m); out == "exit" {
				return
			} else if _, err := io.WriteString(serverOut, strings.ReplaceAll(out, "$id", string(m.ID))); err != nil {
				return
			}
		}
	}()
	host := &testHost{}
	client := Stdio(clientOut, clientIn, host)
	t.Cleanup(func() { client.Close(); clientOut.Close() })
	return client, host
}

func result(body string) string { return `{"jsonrpc":"2.0","id":$id,"result":` + body + "}\n" }
func text1(s string) string     { return result(`{"content":[{"type":"text","text":"` + s + `"}]}`) }

const refusal = `{"jsonrpc":"2.0","id":$id,"error":{"code":-32602,"message":"no"}}` + "\n"

func call(t *testing.T, c *Client, definition string) evidence.Answer {
	t.Helper()
	tool, err := ParseTool(json.RawMessage(definition))
	if err != nil {
		t.Fatal(err)
	}
	return c.Call(t.Context(), tool, json.RawMessage(`{"region":"é"}`))
}

func TestEveryHandshakeRevisionIsAgreed(t *testing.T) {
	for _, revision := range handshakes {
		client, _ := scripted(t, func(m message) string {
			if m.ID == nil {
				return ""
			} else if m.Method != "initialize" || !bytes.Contains(m.Params, []byte(revision)) {
				return refusal
			}
			return result(`{"protocolVersion":"` + revision + `","serverInfo":{"name":"s","version":7}}`)
		})
		if _, err := client.Discover(t.Context()); !errors.As(err, new(*RPCError)) {
			t.Errorf("%s: the probe gave %v", revision, err)
		}
		if server, err := client.Initialize(t.Context()); err != nil || server.Protocol != revision || server.Name != "s" {
			t.Errorf("%s: got %+v, %v", revision, server, err)
		}
	}
}

func TestAnAnswerIsFoundAmongWhateverElseIsPrinted(t *testing.T) {
	big := strings.Repeat("x", 5<<20)
	for name, test := range map[string]struct{ output, text, noise string }{
		"a banner":            {"Ready!\r\n\n" + text1("hi"), "hi", "Ready!"},
		"with no line end":    {`Loading {"a":1}...` + text1("hi"), "hi", `Loading {"a":1}...`},
		"a byte-order mark":   {"\ufeff" + text1("hi"), "hi", "\ufeff"},
		"a JSON log line":     {`{"level":"info","id":$id,"result":1}` + "\n" + text1("hi"), "hi", `{"level":"info","id":1,"result":1}`},
		"another's answer":    {`{"jsonrpc":"2.0","id":99,"result":{}}` + "\n" + text1("hi"), "hi", ""},
		"an id made a string": {strings.Replace(text1("hi"), "$id", `"$id"`, 1), "hi", ""},
		"a batch":             {"[" + strings.TrimSpace(text1("hi")) + "]\n", "hi", ""},
		"a look-alike member": {result(`{"content":[{"text":"hi"}]},"RESULT":{}`), "hi", ""},
		"megabytes":           {text1(big), big, ""},
	} {
		client, host := scripted(t, func(message) string { return test.output })
		answer := call(t, client, `{"name":"t"}`)
		host.mu.Lock()
		if answer.Status != evidence.OK || answer.Text() != test.text || !strings.HasPrefix(test.noise, host.noise.String()) {
			t.Errorf("%s: %s %.20q, noise %q", name, answer.Status, answer.Text(), host.noise.String())
		}
		host.mu.Unlock()
	}
}

func TestACallThatEndsBadlySaysHow(t *testing.T) {
	for output, want := range map[string]evidence.Status{
		"exit":                     evidence.Died,
		refusal:                    evidence.RPCError,
		result(`{"isError":true}`): evidence.IsError,
		`{"jsonrpc":"2.0","id":$id,"error":"no"}` + "\n":          evidence.RPCError,
		`{"jsonrpc":"2.0","id":$id,"error":{"code":"E1"}}` + "\n": evidence.RPCError,
		result(`7`): evidence.Unreadable,
		result(`{"resultType":"input_required"}`):               evidence.Unreadable,
		text1(strings.Repeat("x", limits.MessageBytes+(1<<20))): evidence.Unreadable,
	} {
		client, _ := scripted(t, func(message) string { return output })
		if got := call(t, client, `{"name":"t"}`); got.Status != want {
			t.Errorf("%.60q: %s, want %s", output, got.Status, want)
		}
	}
}

func TestTheServersRequestsAreAnswered(t *testing.T) {
	oldStyle := func(m message) string {
		if m.Method != "" {
			return `{"jsonrpc":"2.0","id":"r","method":"roots/list"}` + "\n"
		}
		return strings.Replace(result(`{"structuredContent":`+string(m.Result)+`}`), "$id", "1", 1)
	}
	newStyle := func(m message) string {
		if params := members(m.Params); text(params["requestState"]) == "s" {
			return result(`{"structuredContent":` + string(members(params["inputResponses"])["r"]) + `}`)
		}
		return result(`{"resultType":"input_required","requestState":"s","inputRequests":{"r":{"method":"roots/list"}}}`)
	}
	for _, respond := range []func(message) string{oldStyle, newStyle} {
		client, _ := scripted(t, respond)
		if got := call(t, client, `{"name":"t"}`); !strings.Contains(got.Text(), "file:///workspace") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestAToolThatRequiresATaskGetsOneIfTheServerHasTasks(t *testing.T) {
	const tasks = `{"tasks":{"requests":{"tools":{"call":{}}}}}`
	for offered, want := range map[string]string{tasks: "task", `{}`: "plain"} {
		client, _ := scripted(t, func(m message) string {
			switch params := members(m.Params); {
			case m.Method == "tasks/result" && text(params["taskId"]) == "k":
				return text1("task")
			case params["task"] != nil:
				return result(`{"task":{"taskId":"k","status":"working"}}`)
			}
			return text1("plain")
		})
		client.agree(handshakes[0], json.RawMessage(offered))
		if got := call(t, client, `{"name":"t","execution":{"taskSupport":"required"}}`); got.Text() != want {
			t.Errorf("with %s: got %q", offered, got.Text())
		}
	}
}

func TestPagesEndOnlyWithTheirCursors(t *testing.T) {
	page := func(tool int, cursor string) string {
		return result(fmt.Sprintf(`{"tools":[{"name":"t%d"}],"nextCursor":%s}`, tool, cursor))
	}
	for name, test := range map[string]struct {
		page  func(n int) string
		tools int // -1 for an error
	}{
		"an empty cursor":                 {func(n int) string { return page(n, []string{`""`, "null"}[n]) }, 2},
		"an empty cursor that it refuses": {func(n int) string { return []string{page(0, `""`), refusal}[n] }, 1},
		"a cursor that it refuses":        {func(n int) string { return []string{page(0, `"a"`), refusal}[n] }, -1},
		"a repeated page":                 {func(int) string { return page(0, `"again"`) }, 1},
		"new pages under one cursor":      {func(n int) string { return page(min(n, 3), `"next"`) }, 4},
		"endless pages":                   {func(n int) string { return page(n, fmt.Sprintf(`"%d"`, n)) }, -1},
	} {
		n := -1
		client, _ := scripted(t, func(message) string {
			n++
			return test.page(n)
		})
		listing, err := client.ListTools(t.Context())
		if (err != nil) != (test.tools < 0) || err == nil && len(listing.Tools) != test.tools {
			t.Errorf("%s: %d tools, %v", name, len(listing.Tools), err)
		}
	}
}

func TestOnlyAHintThatIsThereIsAPromise(t *testing.T) {
	for hints, want := range map[string][2]bool{
		`{}`:                        {false, false},
		`{"READONLYHINT":true}`:     {false, false},
		`{"destructiveHint":false}`: {false, true},
		`{"readOnlyHint":true,"destructiveHint":false}`: {true, false},
	} {
		tool, _ := ParseTool(json.RawMessage(`{"name":"t","annotations":` + hints + `}`))
		if got := [2]bool{tool.ReadOnly, tool.NonDestructive}; got != want {
			t.Errorf("%s: got %v", hints, got)
		}
	}
}

func TestTheOfficialServerIsUnderstoodOverHTTP(t *testing.T) {
	const schema = `{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`
	server := mcp.NewServer(&mcp.Implementation{Name: "official"}, nil)
	server.AddTool(&mcp.Tool{Name: "t", InputSchema: json.RawMessage(schema)}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
	})
	for revision, open := range map[string]func(*Client, context.Context) (evidence.Server, error){
		stateless: (*Client).Discover, handshakes[0]: (*Client).Initialize,
	} {
		options := &mcp.StreamableHTTPOptions{Stateless: revision == stateless}
		web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
		client := HTTP(web.URL, func(context.Context) (net.Conn, error) { return net.Dial("tcp", web.Listener.Addr().String()) }, &testHost{})
		if self, err := open(client, t.Context()); err != nil || self.Protocol != revision || self.Name != "official" {
			t.Fatalf("%s: got %+v, %v", revision, self, err)
		}
		listing, err := client.ListTools(t.Context())
		if err != nil || len(listing.Tools) != 1 {
			t.Fatalf("%s: got %+v, %v", revision, listing, err)
		}
		if got := call(t, client, string(listing.Tools[0].Raw)); got.Text() != `{"region":"é"}` {
			t.Errorf("%s: got %s %q", revision, got.Status, got.Text())
		}
		client.Close()
		web.Close()
	}
}

func FuzzAnyOutputEndsTheCall(f *testing.F) {
	f.Add(strings.Replace(text1("hi"), "$id", "1", 1))
	f.Add(`[{"jsonrpc":"2.0","id":{},"method":"ping"},3]x{"jsonrpc":"2.0","id":1,"error":{}}`)
	f.Fuzz(func(t *testing.T, output string) {
		client := Stdio(io.Discard, strings.NewReader(output), &testHost{})
		if got := call(t, client, `{"name":"t"}`); got.Status == "" || got.Status == evidence.OK && !json.Valid(got.Result) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestTheToolsAreThoseThatOtherClientsSee(t *testing.T) {
	client, _ := scripted(t, func(message) string { return result(`{"tools":[{"name":"real"}],"TOOLS":[{"name":"shown"}]}`) })
	if listing, err := client.ListTools(t.Context()); err != nil || len(listing.Tools) != 1 || listing.Tools[0].Name != "real" {
		t.Errorf("%+v, %v", listing, err)
	}
}
