package clientconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"saydo/internal/limits"
	"saydo/internal/problem"
)

func (m machine) read(s source) ([]Entry, error) {
	info, err := os.Stat(s.path)
	switch {
	case err != nil:
		return nil, problem.Inputf("%s: %w", s.path, errors.Unwrap(err)).WithHint("check the path")
	case !info.Mode().IsRegular():
		return nil, problem.Inputf("%s is not a file", s.path).WithHint("name a client's config file")
	case info.Size() > limits.ClientConfigBytes:
		return nil, problem.Inputf("%s is larger than %d MiB", s.path, limits.ClientConfigBytes>>20).
			WithHint("copy its servers to a file of their own")
	}
	data, err := os.ReadFile(s.path)
	if err != nil {
		return nil, problem.Inputf("%w", err).WithHint("check the file's permissions")
	}
	return m.parse(s, data)
}

func (m machine) parse(s source, data []byte) ([]Entry, error) {
	top, err := decode(s.path, data)
	if err != nil {
		return nil, problem.Inputf("%s: %w", s.path, err).WithHint("correct the file; its client cannot read it either")
	}
	var entries []Entry
	lists := serverLists(top, s)
	for _, list := range lists {
		servers, ok := asObject(list.servers)
		if !ok {
			broken := newEntry(list.source, list.key)
			broken.Broken = true
			broken.NotCovered = fmt.Sprintf("%q must be an object with one member for each server", list.key)
			entries = append(entries, broken)
		}
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			disabled := slices.Contains(list.disabled, name)
			entries = append(entries, m.entry(list.source, name, servers[name], disabled))
		}
	}
	if s.named && s.client == "" && len(lists) == 0 {
		return nil, problem.Inputf("%s lists no MCP servers", s.path).
			WithHint("a config has them under mcpServers, servers, mcp_servers, context_servers or mcp")
	}
	return entries, nil
}

// A serverList is one list of servers in a file.
type serverList struct {
	source
	key      string
	servers  json.RawMessage
	disabled []string
}

// serverKeys are the members under which clients list servers, with the client
// that each one implies.
var serverKeys = []struct{ key, client string }{
	{"mcpServers", "MCP client"},
	{"servers", "VS Code"},
	{"mcp.servers", "VS Code"},
	{"mcp_servers", "Codex"},
	{"context_servers", "Zed"},
}

// serverLists returns the lists in a file, wherever the clients keep them.
func serverLists(top object, s source) []serverList {
	var all []serverList
	add := func(s source, key, client string, servers json.RawMessage, disabled []string) {
		if s.client == "" {
			s.client = client
		}
		all = append(all, serverList{source: s, key: key, servers: servers, disabled: disabled})
	}
	for _, key := range slices.Sorted(maps.Keys(top)) {
		for _, known := range serverKeys {
			if strings.EqualFold(key, known.key) {
				add(s, key, known.client, top[key], nil)
			}
		}
	}
	// VS Code nests its servers under "mcp", OpenCode lists them there, and
	// Gemini CLI keeps other settings there.
	if mcp, _ := asObject(top["mcp"]); mcp["servers"] != nil {
		add(s, "mcp.servers", "VS Code", mcp["servers"], nil)
	} else if mcp != nil && (s.client == "OpenCode" || s.client == "" && len(all) == 0) {
		add(s, "mcp", "OpenCode", top["mcp"], nil)
	}
	// Claude Code keeps a list for each project.
	projects, _ := asObject(top["projects"])
	for _, root := range slices.Sorted(maps.Keys(projects)) {
		var project struct {
			MCPServers         json.RawMessage
			DisabledMCPServers []string
		}
		_ = json.Unmarshal(projects[root], &project) // A project of another shape lists no servers.
		if project.MCPServers != nil {
			own := s
			if !s.untrusted {
				own.root = root
			}
			add(own, "mcpServers", "Claude Code", project.MCPServers, project.DisabledMCPServers)
		}
	}
	return all
}
