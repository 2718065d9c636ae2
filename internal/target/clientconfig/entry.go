package clientconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/target/host"
)

func newEntry(s source, name string) Entry {
	return Entry{Name: name, File: s.path, Client: s.client, Args: []string{}}
}

// entry reads one server. A mistake in it makes the entry broken, and is no error.
func (m machine) entry(s source, name string, raw json.RawMessage, disabled bool) Entry {
	b := &builder{machine: m, source: s, Entry: newEntry(s, name)}
	b.Disabled = disabled
	if err := b.build(raw); err != nil {
		b.NotCovered, b.Broken = err.Error(), true
	}
	return b.Entry
}

// A builder makes one Entry.
type builder struct {
	machine
	source
	Entry
}

func (b *builder) build(raw json.RawMessage) error {
	var s rawEntry
	if err := json.Unmarshal(raw, &s); err != nil {
		return describeMismatch(err)
	}
	if strings.Contains(strings.ReplaceAll(string(raw), `\\`, ""), `\u0000`) {
		return errors.New("the entry holds a NUL character")
	}
	b.Disabled = b.Disabled || s.Disabled || s.Enabled != nil && !*s.Enabled
	words, err := s.words()
	if err != nil {
		return err
	}
	b.URL = b.fill(b.hideInText(cmp.Or(s.URL, s.ServerURL, s.HTTPURL)), Credential.label)
	if words[0] != "" {
		b.setCommand(words, s)
	}
	return b.checkCoverage(s)
}

// setCommand sets the entry's target, and the fields that show it.
func (b *builder) setCommand(words []string, s rawEntry) {
	b.spec.Command = b.hideInCommand(words)
	b.spec.Env = b.environment(s)
	b.spec.Dir = b.folder(s.Cwd)
	b.spec.Untrusted = b.untrusted

	shown := b.Spec(Credential.label)
	b.Command, b.Args = shown.Command[0], shown.Command[1:]
	b.Env = map[string]string{}
	for _, setting := range shown.Env {
		name, value, _ := strings.Cut(setting, "=")
		b.Env[name] = value
	}
}

// checkCoverage sets NotCovered if the server is of a kind that SayDo cannot verify.
func (b *builder) checkCoverage(s rawEntry) error {
	switch {
	case b.Disabled:
		b.NotCovered = "it is disabled"
	case b.Command == "" && b.URL != "":
		b.NotCovered = "it is remote, and SayDo can watch only a server that runs on this machine"
	case b.Command == "" && s.Settings != nil:
		b.NotCovered = "an editor extension starts it, and the config does not say how"
	case b.Command == "":
		return errors.New(`the entry has neither "command" nor "url"`)
	case inContainer(b.Command, b.Args):
		b.NotCovered = "it runs in a Docker container, where SayDo cannot watch it"
	case relaysToRemote(b.Command, b.Args):
		b.NotCovered = "it only relays to a remote server, which SayDo cannot watch"
	case strings.Contains(b.spec.Command[0], slotMark):
		b.NotCovered = "its program is named by a variable that has no value here"
	}
	return nil
}

func inContainer(program string, args []string) bool {
	if slices.Contains([]string{"cmd", "wsl", "sudo", "env"}, host.ProgramName(program)) {
		return slices.ContainsFunc(args, func(arg string) bool { return inContainer(arg, nil) })
	}
	return slices.Contains([]string{"docker", "docker-compose", "podman", "nerdctl"}, host.ProgramName(program))
}

func relaysToRemote(program string, args []string) bool {
	return slices.ContainsFunc(append([]string{program}, args...), func(word string) bool {
		name, _, _ := strings.Cut(host.ProgramName(word), "@")
		return name == "mcp-remote"
	})
}

// folder returns where the server starts, given the entry's "cwd". A project's
// config cannot choose a folder outside the project.
func (b *builder) folder(cwd string) string {
	cwd = b.expand(cwd)
	if cwd == "" || strings.Contains(cwd, slotMark) {
		return b.defaultFolder()
	}
	project := cmp.Or(b.root, filepath.Dir(b.path))
	if rest, ok := strings.CutPrefix(cwd, "~/"); ok {
		cwd = filepath.Join(b.home, rest)
	} else if !filepath.IsAbs(cwd) {
		cwd = filepath.Join(project, cwd)
	}
	if b.untrusted && !reallyWithin(cwd, project) {
		return b.defaultFolder()
	}
	return cwd
}

// defaultFolder returns the server's project. One that belongs to none starts in the
// home folder, of which it sees only the files that it names. But if the user named
// the config, it starts where a relative path in its command leads to a file.
func (b *builder) defaultFolder() string {
	if host.IsDir(b.root) {
		return b.root
	}
	for _, dir := range []string{filepath.Dir(b.path), b.dir} {
		namesFile := func(word string) bool { return filepath.IsLocal(word) && isNonFolder(filepath.Join(dir, word)) }
		if b.named && slices.ContainsFunc(b.spec.Command, namesFile) {
			return dir
		}
	}
	return b.home
}

// machineVariables are dropped. The sandbox has its own values for them, and an invented one would break a server.
var machineVariables = strings.Fields(`PATH HOME USER USERPROFILE SHELL TMPDIR TMP TEMP APPDATA LOCALAPPDATA SYSTEMROOT
	LANG LC_ALL NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY LD_PRELOAD LD_LIBRARY_PATH PYTHONHOME VIRTUAL_ENV`)

// environment returns the entry's variables as NAME=VALUE, with their credentials taken out.
func (b *builder) environment(s rawEntry) []string {
	values := map[string]scalar{}
	for _, raw := range s.EnvVars {
		// Codex hands these on from its own environment.
		var name string
		if json.Unmarshal(raw, &name) == nil {
			values[name] = scalar("${env:" + name + "}")
		}
	}
	for _, env := range []map[string]scalar{s.Command.parts.Env, s.Environment, s.Env} {
		maps.Copy(values, env)
	}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		isName := name != "" && !strings.ContainsAny(name, "= \t\r\n")
		if isName && !slices.Contains(machineVariables, strings.ToUpper(name)) {
			settings = append(settings, name+"="+b.hideInVariable(name, string(values[name])))
		}
	}
	return settings
}
