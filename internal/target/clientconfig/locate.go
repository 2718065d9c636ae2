package clientconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// A machine holds the user's folders and environment.
type machine struct {
	// app is the platform's folder for settings, and dir the current folder.
	home, app, dir string
	lookupEnv      func(string) (string, bool)
}

func thisMachine(dir string) machine {
	m := machine{lookupEnv: os.LookupEnv}
	m.home, _ = os.UserHomeDir()
	m.app, _ = os.UserConfigDir()
	m.dir, _ = filepath.Abs(dir)
	return m
}

func (m machine) getenv(name string) string {
	value, _ := m.lookupEnv(name)
	return value
}

// A source is a config file, and how far it is trusted.
type source struct {
	client, path string
	// root is the project that it belongs to, or "".
	root string
	// untrusted marks a file that came with a project, so anyone may have written it.
	untrusted bool
	// named says that the user gave its path.
	named bool
}

// projectPlaces are where clients look for a config in a project.
var projectPlaces = []struct{ client, path string }{
	{"Claude Code", ".mcp.json"},
	{"Cursor", ".cursor/mcp.json"},
	{"VS Code", ".vscode/mcp.json"},
	{"VS Code", ".vscode/settings.json"},
	{"Codex", ".codex/config.toml"},
	{"Gemini CLI", ".gemini/settings.json"},
	{"Zed", ".zed/settings.json"},
	{"OpenCode", "opencode.json"},
	{"OpenCode", "opencode.jsonc"},
}

// sources lists where configs may be, the user's own first.
func (m machine) sources() []source {
	var all []source
	add := func(client, dir string, names ...string) {
		for _, name := range names {
			if filepath.IsAbs(dir) {
				all = append(all, source{client: client, path: filepath.Join(dir, name)})
			}
		}
	}
	// Zed and OpenCode use this folder on macOS too, and OpenCode on Windows.
	xdg := cmp.Or(m.getenv("XDG_CONFIG_HOME"), filepath.Join(m.home, ".config"))
	add("Claude Desktop", m.app, "Claude/claude_desktop_config.json")
	add("Claude Code", cmp.Or(m.getenv("CLAUDE_CONFIG_DIR"), m.home), ".claude.json")
	add("Cursor", m.home, ".cursor/mcp.json")
	for _, edition := range []string{"Code", "Code - Insiders", "VSCodium"} {
		add("VS Code", m.app, edition+"/User/mcp.json", edition+"/User/settings.json")
	}
	add("Windsurf", m.home, ".codeium/windsurf/mcp_config.json")
	add("Codex", cmp.Or(m.getenv("CODEX_HOME"), filepath.Join(m.home, ".codex")), "config.toml")
	add("Gemini CLI", m.home, ".gemini/settings.json")
	for _, dir := range []string{m.app, xdg} {
		add("Zed", dir, "zed/settings.json")
		add("OpenCode", dir, "opencode/opencode.json", "opencode/opencode.jsonc")
	}
	for _, p := range projectPlaces {
		all = append(all, source{client: p.client, path: filepath.Join(m.dir, p.path), root: m.dir, untrusted: true})
	}
	return uniquePaths(all)
}

func uniquePaths(sources []source) []source {
	seen := map[string]bool{}
	var unique []source
	for _, s := range sources {
		if !seen[s.path] {
			seen[s.path] = true
			unique = append(unique, s)
		}
	}
	return unique
}

// sourceAt describes a file that the user named.
func (m machine) sourceAt(path string) source {
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.dir, path)
	}
	for _, s := range m.sources() {
		if s.path == path {
			s.named = true
			return s
		}
	}
	s := source{path: path, named: true, untrusted: reallyWithin(filepath.Dir(path), m.dir)}
	for _, p := range projectPlaces {
		if root, ok := strings.CutSuffix(path, filepath.FromSlash("/"+p.path)); ok {
			s.client, s.root, s.untrusted = p.client, root, true
		}
	}
	return s
}

// reallyWithin reports whether path exists, and is dir or lies below it once links are resolved.
func reallyWithin(path, dir string) bool {
	dir, errDir := filepath.EvalSymlinks(dir)
	path, errPath := filepath.EvalSymlinks(path)
	rel, err := filepath.Rel(dir, path)
	return errDir == nil && errPath == nil && err == nil && filepath.IsLocal(rel)
}
