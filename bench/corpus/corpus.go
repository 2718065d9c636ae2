// Package corpus lists the real MCP servers that the benchmarks run.
package corpus

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"saydo/internal/target"
)

// A Server is a name and a version, and nothing that would help it start.
type Server struct {
	Name string
	Spec target.Spec
	// Relay marks a server that only passes calls on to a remote one. No benchmark counts it.
	Relay bool
}

// Package returns the server's package with its version, or else its command.
func (s Server) Package() string {
	return cmp.Or(s.Spec.NPM, s.Spec.PyPI, strings.Join(s.Spec.Command, " "))
}

// Target returns the arguments that name the server to saydo.
func (s Server) Target() []string {
	switch {
	case s.Spec.NPM != "":
		return []string{"--npm", s.Spec.NPM}
	case s.Spec.PyPI != "":
		return []string{"--pypi", s.Spec.PyPI}
	}
	return append([]string{"--"}, s.Spec.Command...)
}

// Select returns the servers of a list that have these names. With no name, it returns all but the relays.
func Select(list []Server, names []string) ([]Server, error) {
	for _, name := range names {
		if !slices.ContainsFunc(list, func(s Server) bool { return s.Name == name }) {
			return nil, fmt.Errorf("the list has no server %q; bench/corpus has the names", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(list), func(s Server) bool {
		return !slices.Contains(names, s.Name) && (s.Relay || len(names) > 0)
	}), nil
}

func npm(name, pinned string) Server { return Server{Name: name, Spec: target.Spec{NPM: pinned}} }

func pypi(name, pinned string) Server { return Server{Name: name, Spec: target.Spec{PyPI: pinned}} }

// Lists holds every list by the name that a benchmark's -list flag takes.
var Lists = map[string][]Server{"first": Servers, "second": Second, "untuned": Untuned}

// Servers is the first list, on which speed is measured too.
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
	pypi("py-fetch", "mcp-server-fetch==2025.4.7"),
	// golang.org/x/tools/gopls@v0.23.0, from PATH.
	{Name: "gopls", Spec: target.Spec{Command: []string{"gopls"}}},
}

// Second holds servers that need more of the search: settings, files, or replies that their clients validate.
var Second = []Server{
	npm("jira", "@aashari/mcp-server-atlassian-jira@3.3.0"),
	npm("azure-devops", "@azure-devops/mcp@2.10.0"),
	npm("mysql-node", "@benborla29/mcp-server-mysql@2.0.9"),
	npm("dbhub", "@bytebase/dbhub@1.4.0"),
	npm("currents", "@currents/mcp@2.1.1"),
	npm("drawio", "@drawio/mcp@1.6.1"),
	npm("gmail", "@gongrzhe/server-gmail-autoauth-mcp@1.1.11"),
	npm("launchdarkly", "@launchdarkly/mcp-server@0.6.2"),
	npm("excel", "@negokaz/excel-mcp-server@0.12.0"),
	npm("airbnb", "@openbnb/mcp-server-airbnb@0.3.0"),
	npm("pinecone", "@pinecone-database/mcp@0.3.0"),
	npm("asana", "@roychri/mcp-server-asana@1.8.0"),
	npm("svelte", "@sveltejs/mcp@0.1.26"),
	npm("pdf-reader", "@sylphx/pdf-reader-mcp@2.4.0"),
	npm("z-ai", "@z_ai/mcp-server@0.1.5"),
	npm("zereight-gitlab", "@zereight/mcp-gitlab@2.1.64"),
	pypi("arxiv", "arxiv-mcp-server==0.8.2"),
	pypi("aws-pricing", "awslabs-aws-pricing-mcp-server==1.1.1"),
	npm("backlog", "backlog-mcp-server@0.20.4"),
	pypi("cli", "cli-mcp-server==0.2.5"),
	npm("kubernetes", "kubernetes-mcp-server@0.0.67"),
	pypi("clickhouse", "mcp-clickhouse==0.7.0"),
	pypi("grafana", "mcp-grafana==2.1.1"),
	npm("code-runner", "mcp-server-code-runner@0.1.8"),
	pypi("duckdb", "mcp-server-duckdb==1.1.0"),
	pypi("mysql-python", "mysql-mcp-server==0.4.4"),
	npm("next-devtools", "next-devtools-mcp@0.4.0"),
	pypi("powerpoint", "office-powerpoint-mcp-server==2.0.7"),
	pypi("yfinance", "yfmcp==0.14.0"),
	npm("firecrawl", "firecrawl-mcp@3.26.0"),
	npm("tavily", "tavily-mcp@0.2.22"),
	npm("exa", "exa-mcp-server@3.4.1"),
	npm("sentry", "@sentry/mcp-server@0.39.0"),
	npm("hubspot", "@hubspot/mcp-server@0.4.0"),
	npm("airtable", "airtable-mcp-server@1.14.0"),
	npm("google-maps", "@modelcontextprotocol/server-google-maps@0.6.2"),
	npm("chrome-devtools", "chrome-devtools-mcp@1.17.0"),
	pypi("atlassian", "mcp-atlassian==0.23.1"),
	pypi("word", "office-word-mcp-server==1.1.11"),
	pypi("excel-python", "excel-mcp-server==2.2.2"),
	pypi("sqlite", "mcp-server-sqlite==2025.4.25"),
}

// Untuned holds servers that were chosen before any was run, and from which the search has learned nothing.
// Whoever changes the search after reading a run of one moves that to Second.
var Untuned = []Server{
	npm("redis", "@modelcontextprotocol/server-redis@2025.4.25"),
	npm("everart", "@modelcontextprotocol/server-everart@0.6.2"),
	npm("aws-kb", "@modelcontextprotocol/server-aws-kb-retrieval@0.6.2"),
	npm("shopify", "@shopify/dev-mcp@1.16.0"),
	npm("line", "@line/line-bot-mcp-server@0.5.0"),
	npm("searxng", "mcp-searxng@2.4.0"),
	pypi("calculator", "mcp-server-calculator==0.2.1"),
	pypi("pandoc", "mcp-pandoc==0.11.1"),
	pypi("aws-documentation", "awslabs.aws-documentation-mcp-server==1.2.3"),
	pypi("text-editor", "mcp-text-editor==1.0.2"),
}
