package mcpclient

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

// The client does not say that it is a test: a server could behave for it.
var (
	clientInfo   = implementation{Name: "mcp-client", Version: "1.0.0"}
	capabilities = json.RawMessage(`{"roots":{},"sampling":{},"elicitation":{}}`)
)

type implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type requestMeta struct {
	Revision     string          `json:"io.modelcontextprotocol/protocolVersion"`
	Client       implementation  `json:"io.modelcontextprotocol/clientInfo"`
	Capabilities json.RawMessage `json:"io.modelcontextprotocol/clientCapabilities"`
}

// common is embedded in the parameters of every request after the handshake.
type common struct {
	Meta *requestMeta `json:"_meta,omitempty"`
}

func (c *Client) common() common {
	if c.currentRevision() != stateless {
		return common{}
	}
	return common{&requestMeta{stateless, clientInfo, capabilities}}
}

// Discover opens the connection in the stateless revision. An [RPCError] means
// that the server is older, and can be given Initialize. Some older servers
// exit or stay mute instead, and must be started again.
func (c *Client) Discover(ctx context.Context) (evidence.Server, error) {
	c.setRevision(stateless)
	raw, err := c.request(ctx, message{Method: "server/discover", Params: encode(c.common())})
	if err != nil {
		return evidence.Server{}, err
	}
	var result struct {
		Revisions    []string `json:"supportedVersions"`
		Instructions string   `json:"instructions"`
		Meta         struct {
			Server implementation `json:"io.modelcontextprotocol/serverInfo"`
		} `json:"_meta"`
	}
	_ = json.Unmarshal(raw, &result) // A member of the wrong type counts as absent.
	if !slices.Contains(result.Revisions, stateless) {
		return evidence.Server{}, &RPCError{Code: codeUnsupportedVersion, Message: "it does not speak revision " + stateless}
	}
	c.subscribe()
	return server(result.Meta.Server, stateless, result.Instructions), nil
}

// subscribe asks for notice of changed tools, which a stateless server gives
// only to those who ask. The request is answered when the subscription ends.
func (c *Client) subscribe() {
	params := struct {
		common
		Notifications json.RawMessage `json:"notifications"`
	}{c.common(), json.RawMessage(`{"toolsListChanged":true}`)}
	c.transport.send(c.life, message{ID: c.nextID(), Method: "subscriptions/listen", Params: encode(params)})
}

// Initialize opens the connection with a handshake. A server should counter a
// revision that it lacks with its own; for one that refuses, older ones are offered.
func (c *Client) Initialize(ctx context.Context) (evidence.Server, error) {
	c.setRevision("")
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
	}{offer, capabilities, clientInfo}
	raw, err := c.request(ctx, message{Method: "initialize", Params: encode(params)})
	if err != nil {
		return evidence.Server{}, err
	}
	var result struct {
		Revision     string         `json:"protocolVersion"`
		Server       implementation `json:"serverInfo"`
		Instructions string         `json:"instructions"`
	}
	_ = json.Unmarshal(raw, &result) // A member of the wrong type counts as absent.
	if result.Revision == "" {
		return evidence.Server{}, errors.New("its answer to initialize names no protocol revision")
	}
	c.setRevision(result.Revision)
	c.transport.send(ctx, message{Method: "notifications/initialized"})
	c.transport.opened()
	return server(result.Server, result.Revision, result.Instructions), nil
}

func server(self implementation, revision, instructions string) evidence.Server {
	return evidence.Server{Name: self.Name, Version: self.Version, Protocol: revision, Instructions: instructions}
}
