package clientconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/limits"
	"saydo/internal/target"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
)

// machineVariables are dropped. The sandbox has its own values for them, and an invented one would break a server.
var machineVariables = strings.Fields(`PATH HOME USER USERPROFILE SHELL TMPDIR TMP TEMP APPDATA LOCALAPPDATA SYSTEMROOT
	LANG LC_ALL NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY LD_PRELOAD LD_LIBRARY_PATH PYTHONHOME VIRTUAL_ENV`)

func isMachineVariable(name string) bool {
	return slices.Contains(machineVariables, strings.ToUpper(name))
}

// variables returns an entry's variables as they are written, from all the members that give some.
func (b *builder) variables(s rawEntry) map[string]string {
	values := map[string]string{}
	if s.EnvFile != "" {
		maps.Copy(values, b.readEnvFile(s.EnvFile))
	}
	// Codex hands these on from its own environment, and Goose from that or its store of secrets.
	for _, raw := range slices.Concat(s.EnvVars, s.EnvKeys) {
		var name string
		if json.Unmarshal(raw, &name) == nil {
			values[name] = fromEnvironment(name)
		}
	}
	for _, env := range []map[string]scalar{s.Command.parts.Env, s.Environment, s.Envs, s.Env} {
		for name, value := range env {
			values[name] = string(value)
		}
	}
	return values
}

func fromEnvironment(name string) string { return "${env:" + name + "}" }

var envLine = regexp.MustCompile(`^(?:export\s+)?([\w.]+)\s*(?:=\s*(?:"([^"]*)"|'([^']*)'|(.*?))\s*(?:\s#.*)?)?$`)

// readEnvFile returns the variables in a file such as .env. A project's config
// learns only their names, and only from a file in the project.
func (b *builder) readEnvFile(word string) map[string]string {
	path := b.absolute(b.expand(word))
	if b.untrusted && !host.Within(host.RealPath(path), host.RealPath(b.project())) {
		b.giveUp("it takes variables from a file outside its project")
		return nil
	}
	values := map[string]string{}
	text := strings.TrimPrefix(string(host.ReadStart(host.RealPath(path), limits.DocBytes)), "\ufeff")
	for line := range strings.Lines(strings.ReplaceAll(text, slotMark, "")) {
		m := envLine.FindStringSubmatch(strings.TrimSpace(line))
		if m == nil {
			continue
		}
		name, value := m[1], cmp.Or(m[2], m[3], m[4])
		switch {
		case !strings.Contains(line, "="):
			value = fromEnvironment(name)
		case !b.own && !target.Trivial(value):
			value = "${file:" + name + "}"
		}
		values[name] = value
	}
	return values
}

// setEnvironment gives the target an entry's variables, with their credentials taken out.
func (b *builder) setEnvironment(values map[string]string, inContainer bool) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		switch {
		case name == "" || strings.ContainsAny(name, "= \t\r\n"):
		case kind.LoadsCode(name, value) && !inContainer:
			b.giveUp(fmt.Sprintf("its %s loads other code into the server, which would be charged to it", name))
		case isMachineVariable(name):
		case isInstallerVariable(name, inContainer):
			b.setInstallerVariable(name, value)
		default:
			b.spec.Env = append(b.spec.Env, name+"="+b.hideInVariable(name, value))
		}
	}
}

// project returns the folder that an entry's relative paths start from.
func (b *builder) project() string { return cmp.Or(b.root, filepath.Dir(b.path)) }

func (b *builder) absolute(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(b.home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.project(), path)
}
