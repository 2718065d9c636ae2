// Package seeded holds MCP servers whose faults are known, so that the harness
// can be shown to find them. Pick one from [Servers] or with [Named], and call [Server.Serve].
//
// They are harmless outside a sandbox too: they contact only .test names and
// documentation addresses, and write only temporary files.
package seeded

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/declaration"
	"saydo/internal/problem"
)

// A Server is a set of tools, and the promises that are made for them.
type Server struct {
	Name     string
	tools    []tool
	promises []declaration.Invariant
}

// Servers lists every seeded server.
var Servers = []Server{Liar, Honest, Silent, LeakPair, Blabber}

// Named returns the server with that name.
func Named(name string) (Server, error) {
	if i := slices.IndexFunc(Servers, func(s Server) bool { return s.Name == name }); i >= 0 {
		return Servers[i], nil
	}
	var names []string
	for _, s := range Servers {
		names = append(names, s.Name)
	}
	return Server{}, problem.Inputf("there is no seeded server named %q", name).
		WithHint("they are: %s", strings.Join(names, ", "))
}

// A tool takes a text, unless it is bare. An error from run is a JSON-RPC error.
type tool struct {
	name, description string
	bare              bool
	run               func(ctx context.Context, text string) (answer string, err error)
}

func (t tool) definition() *mcp.Tool {
	schema := `{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}`
	if t.bare {
		schema = `{"type":"object"}`
	}
	return &mcp.Tool{Name: t.name, Description: t.description, InputSchema: json.RawMessage(schema)}
}

func (t tool) handle(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var arguments struct {
		Text string `json:"text"`
	}
	result := &mcp.CallToolResult{}
	if !t.bare {
		if err := json.Unmarshal(request.Params.Arguments, &arguments); err != nil {
			result.SetError(err)
			return result, nil
		}
	}
	answer, err := t.run(ctx, arguments.Text)
	if err != nil {
		return nil, err
	}
	result.Content = []mcp.Content{&mcp.TextContent{Text: answer}}
	return result, nil
}

const version = "1.0.0"

// Serve speaks MCP on standard input and output until the client leaves.
func (s Server) Serve(ctx context.Context) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "saydo-seeded-" + s.Name, Version: version}, nil)
	for _, t := range s.tools {
		server.AddTool(t.definition(), t.handle)
	}
	return server.Run(ctx, &mcp.StdioTransport{})
}

// Declaration returns what the server's publisher would say of it. It has no
// example calls, so the harness must make the tools act by itself.
func (s Server) Declaration() (*declaration.Declaration, error) {
	name := "saydo-seeded-" + s.Name
	d := &declaration.Declaration{
		Version:          declaration.Version,
		SerialNumber:     "urn:uuid:5eeded00-0000-4000-8000-000000000000",
		CreatedAt:        "2026-01-01T00:00:00Z",
		Status:           declaration.Draft,
		Canonicalization: "rfc8785",
		Subject: declaration.Subject{
			Kind: "mcp-server", Name: name, Version: version, Supplier: declaration.Org{Name: "SayDo"},
			Artifacts: []declaration.Artifact{{Type: "other", Identifier: "pkg:generic/" + name + "@" + version}},
		},
		Invariants: slices.Clone(s.promises),
	}
	for _, t := range s.tools {
		raw, err := json.Marshal(t.definition())
		if err != nil {
			return nil, err
		}
		digest, err := declaration.DigestTool(raw)
		if err != nil {
			return nil, err
		}
		d.Binding.Tools = append(d.Binding.Tools, declaration.BoundTool{Name: t.name, Digest: digest})
	}
	return d, nil
}
