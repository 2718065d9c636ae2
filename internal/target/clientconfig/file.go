package clientconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"saydo/internal/limits"
	"saydo/internal/problem"
)

// An object is a JSON object whose members are read one by one, so that a bad
// one spoils no other.
type object map[string]json.RawMessage

func asObject(raw json.RawMessage) (object, bool) {
	var o object
	ok := raw == nil || json.Unmarshal(raw, &o) == nil
	return o, ok
}

func (m machine) read(s source) ([]Entry, error) {
	info, err := os.Stat(s.path)
	switch {
	case err != nil:
		return nil, problem.Inputf("%s: %w", s.path, errors.Unwrap(err)).WithHint("check the path")
	case !info.Mode().IsRegular():
		return nil, problem.Inputf("%s is not a file", s.path).WithHint("name a client's config file")
	case info.Size() > limits.ClientConfigBytes:
		return nil, problem.Inputf("%s is larger than %d MiB", s.path, limits.ClientConfigBytes>>20).WithHint("copy its servers to a file of their own")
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
	found := false
	for _, t := range tables(top, s) {
		found = true
		servers, ok := asObject(t.servers)
		if !ok {
			entries = append(entries, Entry{Name: t.key, File: s.path, Client: t.client, Args: []string{}, Broken: true,
				NotCovered: fmt.Sprintf("%q must be an object with one member for each server", t.key)})
		}
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			entries = append(entries, m.entry(t.source, name, servers[name], slices.Contains(t.disabled, name)))
		}
	}
	if s.named && s.client == "" && !found {
		return nil, problem.Inputf("%s lists no MCP servers", s.path).
			WithHint("a config has them under mcpServers, servers, mcp_servers, context_servers or mcp")
	}
	return entries, nil
}

var jsonPlace = regexp.MustCompile(`line \d+, column \d+`)

// decode reads JSON with comments, or TOML. Its errors give a place and quote
// nothing, since the text there may be a credential.
func decode(path string, data []byte) (object, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		var document map[string]any
		if err := toml.Unmarshal(data, &document); err != nil {
			if place, ok := errors.AsType[*toml.DecodeError](err); ok {
				line, column := place.Position()
				return nil, fmt.Errorf("line %d, column %d: not valid TOML%s", line, column, likelyCause(data))
			}
			return nil, errors.New("not valid TOML: a key or table is defined twice")
		}
		servers, err := json.Marshal(document["mcp_servers"])
		if _, ok := document["mcp_servers"]; !ok {
			return nil, nil
		}
		return object{"mcp_servers": servers}, err
	}
	// hujson wants a comment to end with its line.
	data = append(data, '\n')
	standard := data
	if !json.Valid(data) {
		if standard, err = hujson.Standardize(bytes.Clone(data)); err != nil {
			if _, err := hujson.Parse(append(data, "0"...)); err == nil {
				return nil, nil // It holds only comments and space.
			}
			if errors.Is(err, io.ErrUnexpectedEOF) {
				return nil, errors.New("not valid JSON: it ends before a bracket, string or comment is closed")
			}
			return nil, fmt.Errorf("%s: not valid JSON%s", jsonPlace.FindString(err.Error()), likelyCause(data))
		}
	}
	top, ok := asObject(standard)
	if !ok {
		return nil, errors.New("the file must hold a JSON object")
	}
	return top, nil
}

// likelyCause names what pasting from a page leaves behind, which is hard to see.
func likelyCause(data []byte) string {
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("```")):
		return "; it starts with a Markdown code fence"
	case bytes.ContainsAny(data, "“”"):
		return "; it holds curly quotes"
	case bytes.ContainsAny(data, "\u00a0\u200b"):
		return "; it holds a no-break or zero-width space"
	case bytes.Count(data, []byte("\r")) > bytes.Count(data, []byte("\n")):
		return "; its lines end with a carriage return alone"
	}
	return ""
}

// A table is one list of servers in a file.
type table struct {
	source
	key      string
	servers  json.RawMessage
	disabled []string
}

// serverKeys are the members under which clients list servers, with the client
// that each one implies.
var serverKeys = []struct{ key, client string }{
	{"mcpServers", "MCP client"}, {"servers", "VS Code"}, {"mcp.servers", "VS Code"}, {"mcp_servers", "Codex"}, {"context_servers", "Zed"},
}

func tables(top object, s source) []table {
	var all []table
	add := func(s source, key, client string, servers json.RawMessage, disabled []string) {
		if s.client == "" {
			s.client = client
		}
		all = append(all, table{s, key, servers, disabled})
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
	projects, _ := asObject(top["projects"])
	for _, root := range slices.Sorted(maps.Keys(projects)) {
		var project struct {
			MCPServers         json.RawMessage
			DisabledMCPServers []string
		}
		_ = json.Unmarshal(projects[root], &project) // What has another type is not ours to read.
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
