// Package agent is SayDo as an MCP server. Fill in an [Agent], and call [Agent.Server].
//
// A model reads what these tools return, so they return nothing that a checked
// server chose: not its descriptions or errors, nor the names of its tools,
// hosts or files. Answers are made of fixed phrases, counts, dates and digests.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/internal/home"
	"saydo/internal/limits"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/internal/verify"
	"saydo/internal/version"
)

// An Agent answers for one user.
type Agent struct {
	Home     home.Folders
	Registry *registry.Registry
	// Contain says why this machine cannot contain a server, or returns nil.
	Contain func() error
	// Verify is [verify.Run].
	Verify func(context.Context, verify.Request) (*verify.Result, error)
	// Failed is told the real cause of a failure, which may quote a stranger.
	Failed func(error)

	// busy holds a token while a check runs. Checks that compete for the machine
	// distort each other's timing.
	busy chan struct{}
}

// Server returns the agent's tools as an MCP server.
func (a Agent) Server() *mcp.Server {
	a.busy = make(chan struct{}, 1)
	server := mcp.NewServer(&mcp.Implementation{Name: "saydo", Version: version.Version}, &mcp.ServerOptions{
		Instructions: "Says whether an MCP server does what it says. " +
			"Ask status first, and check_now if the verdict is unknown or expired. " +
			"Only the verdict warranted is a yes.",
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	reads := func(title string) *mcp.ToolAnnotations {
		return &mcp.ToolAnnotations{
			Title:           title,
			ReadOnlyHint:    true,
			IdempotentHint:  true,
			DestructiveHint: new(false),
			OpenWorldHint:   new(false),
		}
	}
	add(server, "scope", scope, reads("Show what SayDo can answer"),
		"Says what SayDo can and cannot tell about an MCP server, and how to read its verdicts.")
	add(server, "status", a.status, reads("Look up a server"),
		"Returns the verdict that this user's registry holds for an MCP server. Runs nothing and works offline. "+
			"A verdict is about one version, so give the version that would be installed.")
	add(server, "inspect_definition", inspect, reads("Inspect a tool's definition"),
		"Returns the digest of one tool definition, "+
			"and flags known wording in it that turns a model against its user. "+
			"Reads only the text, so it says nothing of what the tool does.")
	runs := &mcp.ToolAnnotations{
		Title:           "Run a server in the sandbox",
		DestructiveHint: new(false),
		OpenWorldHint:   new(true),
	}
	add(server, "check_now", a.check, runs,
		"Downloads an MCP server from npm or PyPI into SayDo's cache, "+
			"runs it in a sandbox with no network and none of the user's files, and keeps a receipt. "+
			"Takes seconds to minutes. Refuses where there is no sandbox. Publishes nothing.")
	return server
}

func add[In, Out any](
	server *mcp.Server, name string, run mcp.ToolHandlerFor[In, Out], hints *mcp.ToolAnnotations, description string,
) {
	mcp.AddTool(server, &mcp.Tool{
		Name: name, Title: hints.Title, Description: description, Annotations: hints,
		InputSchema: schemaOf[In](), OutputSchema: schemaOf[Out](),
	}, run)
}

func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[status.Verdict](): {Type: "string", Enum: []any{
			string(status.Warranted), string(status.Draft), string(status.Inconclusive), string(status.Failing),
			string(status.Expired), string(status.Revoked), string(status.Unknown),
		}},
		reflect.TypeFor[ecosystem]():       {Type: "string", Enum: []any{string(npm), string(pypi)}},
		reflect.TypeFor[json.RawMessage](): {Type: "object"},
		reflect.TypeFor[seconds](): {
			Type:    "integer",
			Minimum: new(limits.CheckNowLeast.Seconds()),
			Maximum: new(limits.CheckNowMost.Seconds()),
			Default: fmt.Append(nil, limits.CheckNow.Seconds()),
		},
	}})
	if err != nil {
		panic(err) // the types are fixed, so any test finds this
	}
	return schema
}

// conceal hands an error to the user's log, and returns one that is safe for the model.
func (a Agent) conceal(err error, instead string) error {
	a.Failed(err)
	return errors.New(instead)
}
