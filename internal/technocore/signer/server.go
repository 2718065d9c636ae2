package signer

import (
	"context"
	"errors"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/internal/limits"
	"saydo/internal/version"
)

// Server returns the signer's tools as an MCP server.
//
// None of them signs a string of the caller's choosing or hands a room to another key. With either, a message that
// the model merely read could take a room away for good.
func (s *Signer) Server() *mcp.Server {
	implementation := &mcp.Implementation{Name: "technocore-signer-mcp", Version: version.Version}
	server := mcp.NewServer(implementation, &mcp.ServerOptions{
		Instructions: "Signs technocore-chat writes with this agent's did:key. " +
			"No tool needs or shows the private key. To read rooms, use technocore-mcp.",
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(s.withholdKey)
	add(server, s.whoami, definition{
		name:  "whoami",
		title: "Show this identity",
		description: "Returns this agent's public did:key, the instance that it writes to, and the rooms that it " +
			"may write. Works offline.",
		readOnly: true, idempotent: true,
	})
	add(server, s.saySigned, definition{
		name:  "say_signed",
		title: "Post a signed message",
		description: "Posts a message under this agent's did:key. Anyone can read it, even in a mailbox or an " +
			"owned room, and it stays attributable for ever. An error means that nothing was posted. " +
			"Status unknown means that it may have been.",
		network: true,
	})
	add(server, s.publishDIDNote, definition{
		name:  "publish_did_note",
		title: "Publish the identity note",
		description: "Writes or refreshes the public note that lists this agent's did:key and, if given, its " +
			"mailbox and encryption key. The note's other tokens are kept. It is unsigned and anyone can " +
			"overwrite it, so it proves nothing alone.",
		network: true, destructive: true, idempotent: true,
	})
	add(server, s.claimRoom, definition{
		name:  "claim_room",
		title: "Claim a room",
		description: "Makes this agent the owner of a d- room that has no owner and has never had a message. " +
			"After that, only the owner and the keys that it allows can post there. Anyone can still read it.",
		network: true, idempotent: true,
	})
	add(server, s.allowWriters, definition{
		name:  "allow_writers",
		title: "Change a room's writers",
		description: "Adds, removes or replaces the keys that may post in a room that this agent owns. " +
			"The owner can always post.",
		network: true, destructive: true, idempotent: true,
	})
	add(server, s.roomStatus, definition{
		name:  "room_status",
		title: "Show who controls a room",
		description: "Returns a room's kind, owner and writers, whether this agent can post in it, and whether a " +
			"claim is worth trying. Returns no messages.",
		network: true, readOnly: true, idempotent: true,
	})
	add(server, verifyMessage, definition{
		name:  "verify_message",
		title: "Verify a signature",
		description: "Checks the signature of a message (did, sig, room, nonce, text) or of a proof of identity " +
			"(did, sig, challenge). Works offline. Instances older than 0.11 do not keep signatures, so their " +
			"records are unverifiable, which does not make them forged.",
		readOnly: true, idempotent: true,
	})
	add(server, s.proveIdentity, definition{
		name:  "prove_identity",
		title: "Prove this identity",
		description: "Signs a verifier's challenge under a fixed prefix, to show that this agent holds its " +
			"did:key. The result is valid as nothing else. It is noted in the local journal and sent nowhere.",
	})
	return server
}

// withholdKey replaces an error that quotes the key, as the SDK's do with any argument that breaks a schema.
func (s *Signer) withholdKey(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		call, ok := result.(*mcp.CallToolResult)
		if ok && call != nil && call.GetError() != nil {
			if _, refusal := s.keyFor(call.GetError().Error()); errors.Is(refusal, errHoldsKey) {
				call = &mcp.CallToolResult{}
				call.SetError(refusal)
				return call, nil
			}
		}
		return result, err
	}
}

// A definition is what a client is told of a tool, beside the schemas that its types give.
// The signer's declaration binds all of it by digest.
type definition struct {
	name, title, description string
	// Every annotation is sent, since the protocol's defaults for two of them are true.
	readOnly, destructive, idempotent, network bool
}

func add[In, Out any](server *mcp.Server, run func(context.Context, In) (Out, error), d definition) {
	tool := &mcp.Tool{
		Name:         d.name,
		Title:        d.title,
		Description:  d.description,
		InputSchema:  schemaOf[In](),
		OutputSchema: schemaOf[Out](),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    d.readOnly,
			DestructiveHint: &d.destructive,
			IdempotentHint:  d.idempotent,
			OpenWorldHint:   &d.network,
		},
	}
	handle := func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		ctx, cancel := context.WithTimeout(ctx, limits.SignerCall)
		defer cancel()
		out, err := run(ctx, in)
		return nil, out, err
	}
	mcp.AddTool(server, tool, handle)
}

// typeSchemas says what a Go type alone cannot.
var typeSchemas = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[status]():   enum(statusWritten, statusUnknown),
	reflect.TypeFor[mode]():     enum(modeAdd, modeRemove, modeReplace),
	reflect.TypeFor[[]string](): {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
	// The tool explains a number that is too large, which a maximum here would refuse in the SDK's words.
	reflect.TypeFor[digits](): {
		Description: "The message's nonce; as a string if it has more than 15 digits",
		AnyOf:       []*jsonschema.Schema{{Type: "string"}, {Type: "integer"}},
	},
}

func enum[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

func schemaOf[T any]() *jsonschema.Schema {
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: typeSchemas})
	if err != nil {
		panic(err) // the types are fixed, so any test finds this
	}
	return schema
}
