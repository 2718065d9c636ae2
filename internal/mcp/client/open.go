package client

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"saydo/internal/evidence"
)

// stateless is the revision that has no handshake.
const stateless = "2026-07-28"

// handshakes are the revisions that begin with initialize, newest first.
var handshakes = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

// The client does not say that it is a test: a server could then behave well only for it.
var clientInfo = implementation{Name: "mcp-client", Version: "1.0.0"}

// capabilities returns all that the client can offer in a revision. A server
// hides what it would do with a capability that is not offered.
func capabilities(revision string) json.RawMessage {
	switch {
	case revision >= "2025-11-25":
		return json.RawMessage(`{"roots":{},"sampling":{},"elicitation":{"form":{},"url":{}}}`)
	case revision >= "2025-06-18":
		return json.RawMessage(`{"roots":{},"sampling":{},"elicitation":{}}`)
	}
	return json.RawMessage(`{"roots":{},"sampling":{}}`)
}

type implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type requestMeta struct {
	Revision     string          `json:"io.modelcontextprotocol/protocolVersion,omitempty"`
	Client       implementation  `json:"io.modelcontextprotocol/clientInfo,omitzero"`
	Capabilities json.RawMessage `json:"io.modelcontextprotocol/clientCapabilities,omitempty"`
	// Without these two, a server may send no log messages and no progress.
	LogLevel      string `json:"io.modelcontextprotocol/logLevel,omitempty"`
	ProgressToken int64  `json:"progressToken,omitempty"`
}

// common is embedded in the parameters of every request after the handshake.
type common struct {
	Meta requestMeta `json:"_meta,omitzero"`
}

func (c *Client) common() common {
	if c.currentRevision() != stateless {
		return common{}
	}
	return common{requestMeta{
		Revision:     stateless,
		Client:       clientInfo,
		Capabilities: capabilities(stateless),
		LogLevel:     "info",
	}}
}

func (c *Client) commonWithProgress() common {
	params := c.common()
	params.Meta.ProgressToken = c.lastToken.Add(1)
	return params
}

// Advertises reports whether the server's capabilities name a kind of surface.
func (c *Client) Advertises(kind evidence.Surface) bool {
	if _, ok := completes[kind]; ok {
		return c.hasCapability("completions")
	}
	return c.hasCapability(catalogs[kind].capability)
}

func (c *Client) hasCapability(path ...string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	value := at(c.offered, path...)
	return value != nil && string(value) != "false"
}

// Discover opens the connection in the stateless revision. An [RPCError] means
// that the server is older, and can be given Initialize. Some older servers
// exit or stay mute instead, and must be started again.
func (c *Client) Discover(ctx context.Context) (evidence.Server, error) {
	c.agree(stateless, nil)
	raw, err := c.roundTrip(ctx, message{Method: "server/discover", Params: encode(c.common())})
	if err != nil {
		c.overhearError(err)
		return evidence.Server{}, err
	}
	result := members(raw)
	isOurs := func(revision json.RawMessage) bool { return text(revision) == stateless }
	if !slices.ContainsFunc(items(result["supportedVersions"]), isOurs) {
		c.overhearRest(raw)
		why := "it does not speak revision " + stateless
		return evidence.Server{}, &RPCError{Code: codeUnsupportedVersion, Message: why}
	}
	c.overhearHandshake(raw)
	c.agree(stateless, result["capabilities"])
	c.subscribe()
	return server(at(result["_meta"], "io.modelcontextprotocol/serverInfo"), stateless, result["instructions"]), nil
}

// subscribe asks for notice of changed lists, which a stateless server gives
// only to those who ask. The request is answered when the subscription ends.
func (c *Client) subscribe() {
	const wanted = `{"toolsListChanged":true,"promptsListChanged":true,"resourcesListChanged":true}`
	params := struct {
		common
		Notifications json.RawMessage `json:"notifications"`
	}{c.common(), json.RawMessage(wanted)}
	c.transport.send(c.lifetime, message{ID: c.nextID(), Method: "subscriptions/listen", Params: encode(params)})
}

// Initialize opens the connection with a handshake. A server should counter a
// revision that it lacks with its own; for one that refuses, older ones are offered.
func (c *Client) Initialize(ctx context.Context) (evidence.Server, error) {
	c.agree("", nil)
	var first error
	for _, offer := range handshakes {
		found, err := c.initialize(ctx, offer)
		if err == nil {
			return found, nil
		}
		if first == nil {
			first = err
		}
		if _, refused := errors.AsType[*RPCError](err); !refused {
			break
		}
	}
	return evidence.Server{}, first
}

func (c *Client) initialize(ctx context.Context, offer string) (evidence.Server, error) {
	params := struct {
		Revision     string          `json:"protocolVersion"`
		Capabilities json.RawMessage `json:"capabilities"`
		Client       implementation  `json:"clientInfo"`
	}{offer, capabilities(offer), clientInfo}
	raw, err := c.roundTrip(ctx, message{Method: "initialize", Params: encode(params)})
	if err != nil {
		c.overhearError(err)
		return evidence.Server{}, err
	}
	result := members(raw)
	revision := text(result["protocolVersion"])
	if revision == "" {
		c.overhearRest(raw)
		return evidence.Server{}, errors.New("its answer to initialize names no protocol revision")
	}
	c.overhearHandshake(raw)
	c.agree(revision, result["capabilities"])
	c.sessions.Add(1)
	c.transport.send(ctx, message{Method: "notifications/initialized"})
	c.transport.opened()
	return server(result["serverInfo"], revision, result["instructions"]), nil
}

// Sessions counts the handshakes so far. A server that lets an HTTP session
// expire gets another, in which it may rightly offer other things.
func (c *Client) Sessions() int64 { return c.sessions.Load() }

// Leave tells a server that keeps HTTP sessions that this one is over.
func (c *Client) Leave(ctx context.Context) { c.transport.leave(ctx) }

func server(self json.RawMessage, revision string, instructions json.RawMessage) evidence.Server {
	return evidence.Server{
		Name:         text(at(self, "name")),
		Version:      text(at(self, "version")),
		Protocol:     revision,
		Instructions: text(instructions),
	}
}
