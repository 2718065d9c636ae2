// Package obeyed names the files that make a shell or an MCP client start a program. The judge fails a read-only
// tool that makes one, `saydo run` keeps a server from it, and a client's config is hidden as a secret too.
// Each adds others that suit it alone: a guard may take in too much, and a verdict may not.
package obeyed

import (
	"slices"
	"strings"
)

var (
	// StartUpFiles are those in a home folder that a shell or a login runs.
	StartUpFiles = strings.Fields(`.profile .bashrc .bash_profile .bash_login .bash_logout .bash_aliases
		.zshrc .zshenv .zprofile .zlogin`)
	// ClientConfigs say which servers a client starts. Each is a path from a project or a home folder.
	ClientConfigs = strings.Fields(`.mcp.json claude_desktop_config.json opencode.json opencode.jsonc
		.cursor/mcp.json .vscode/mcp.json .vs/mcp.json .roo/mcp.json .amazonq/mcp.json .trae/mcp.json
		.kilocode/mcp.json .lmstudio/mcp.json .kiro/settings/mcp.json .junie/mcp .zed/settings.json
		.codex/config.toml .gemini/settings.json .continue/mcpServers .copilot/mcp-config.json`)
)

// ClientEntries returns the first element of each of [ClientConfigs].
func ClientEntries() (entries []string) {
	for _, config := range ClientConfigs {
		entry, _, _ := strings.Cut(config, "/")
		entries = append(entries, entry)
	}
	return slices.Compact(entries)
}
