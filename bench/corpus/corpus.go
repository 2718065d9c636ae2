// Package corpus lists the real MCP servers that the benchmarks run.
package corpus

import "saydo/internal/target"

// A Server is a name and a version, and nothing that would help it start.
type Server struct {
	Name string
	Spec target.Spec
	// Relay marks a server that only passes calls on to a remote one. It is shown and not counted.
	Relay bool
}

func npm(name, pinned string) Server { return Server{Name: name, Spec: target.Spec{NPM: pinned}} }

// Servers is the corpus.
var Servers = []Server{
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
	{Name: "stripe", Spec: target.Spec{NPM: "@stripe/mcp@0.3.3"}, Relay: true},
	npm("eslint", "@eslint/mcp@0.3.13"),
	npm("mapbox", "@mapbox/mcp-server@0.14.0"),
	{Name: "py-fetch", Spec: target.Spec{PyPI: "mcp-server-fetch==2025.4.7"}},
	// golang.org/x/tools/gopls@v0.23.0, from PATH.
	{Name: "gopls", Spec: target.Spec{Command: []string{"gopls"}}},
}
