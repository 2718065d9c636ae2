package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"saydo/internal/target"
)

// A server is one member of the corpus: a name and a version, and nothing that would help it start.
type server struct {
	name string
	spec target.Spec
	// relay marks a server that only passes calls on to a remote one. It is shown and not counted.
	relay bool
}

func npm(name, pinned string) server { return server{name: name, spec: target.Spec{NPM: pinned}} }

var corpus = []server{
	npm("memory", "@modelcontextprotocol/server-memory@2026.8.31"),
	npm("filesystem", "@modelcontextprotocol/server-filesystem@2026.8.31"),
	npm("everything", "@modelcontextprotocol/server-everything@2026.8.31"),
	npm("sequential-thinking", "@modelcontextprotocol/server-sequential-thinking@2026.8.31"),
	npm("github", "@modelcontextprotocol/server-github@2025.4.8"),
	npm("slack", "@modelcontextprotocol/server-slack@2025.4.25"),
	npm("brave", "@brave/brave-search-mcp-server@2.1.4"),
	npm("gitlab", "@modelcontextprotocol/server-gitlab@2025.4.25"),
	npm("postgres", "@modelcontextprotocol/server-postgres@0.6.2"),
	npm("context7", "@upstash/context7-mcp@4.1.1"),
	npm("notion", "@notionhq/notion-mcp-server@2.5.2"),
	npm("supabase", "@supabase/mcp-server-supabase@0.13.0"),
	npm("figma", "figma-developer-mcp@0.13.2"),
	npm("mongodb", "mongodb-mcp-server@3.0.4"),
	npm("desktop-commander", "@wonderwhy-er/desktop-commander@0.2.52"),
	npm("playwright", "@playwright/mcp@0.0.83"),
	npm("perplexity", "@perplexity-ai/mcp-server@1.2.1"),
	{name: "stripe", spec: target.Spec{NPM: "@stripe/mcp@0.3.3"}, relay: true},
	npm("eslint", "@eslint/mcp@0.3.13"),
	npm("mapbox", "@mapbox/mcp-server@0.14.0"),
	{name: "py-fetch", spec: target.Spec{PyPI: "mcp-server-fetch==2025.4.7"}},
	// golang.org/x/tools/gopls@v0.23.0, from PATH.
	{name: "gopls", spec: target.Spec{Command: []string{"gopls"}}},
}

// A reference is what another observer saw a server do.
type reference struct {
	Name     string
	Tools    int
	Observed struct {
		InputHosts []string `json:"input_hosts"`
	}
}

// readReferences returns them by name, without the hosts that the observer's own arguments named.
func readReferences(path string) (map[string]reference, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct{ Servers []reference }
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	references := map[string]reference{}
	for _, r := range file.Servers {
		r.Observed.InputHosts = slices.DeleteFunc(r.Observed.InputHosts, func(host string) bool { return strings.HasSuffix(host, ".example.test") })
		references[r.Name] = r
	}
	return references, nil
}
