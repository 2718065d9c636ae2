package clientconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/target"
	"saydo/internal/target/host"
)

// A server is an entry as any of the clients writes it.
type server struct {
	Command                 command
	Args                    []scalar
	Env, Environment        map[string]scalar
	EnvVars                 []json.RawMessage `json:"env_vars"`
	Cwd                     string
	URL, ServerURL, HTTPURL string
	Disabled                bool
	Enabled                 *bool
	Settings                json.RawMessage
}

// A scalar is text, which people also write as a number, a boolean or null.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[':
		return errors.New(`"args" and "env" must hold only text`)
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// A command is a line, OpenCode's list of words, or Zed's object.
type command struct {
	line string
	zed  struct {
		Path string
		Args []scalar
		Env  map[string]scalar
	}
}

func (c *command) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		return json.Unmarshal(data, &c.zed)
	case '[':
		var words []scalar
		err := json.Unmarshal(data, &words)
		if len(words) > 0 {
			c.zed.Path, c.zed.Args = string(words[0]), words[1:]
		}
		return err
	}
	return json.Unmarshal(data, &c.line)
}

// words returns the program and its arguments.
func (s server) words() ([]string, error) {
	line := strings.TrimSpace(s.Command.line)
	words := []string{cmp.Or(s.Command.zed.Path, line)}
	if holdsArguments(line, len(s.Args) > 0) {
		var err error
		if words, err = target.SplitCommand(keepBackslashes(line)); err != nil {
			return nil, err
		}
	}
	for _, arg := range slices.Concat(s.Command.zed.Args, s.Args) {
		words = append(words, string(arg))
	}
	return words, nil
}

// keepBackslashes keeps those of a Windows path from being read as escapes.
func keepBackslashes(line string) string {
	if strings.Contains(line, `:\`) && filepath.Separator == '/' {
		return strings.ReplaceAll(line, `\`, `\\`)
	}
	return line
}

// holdsArguments tells a command line from a program's path with a space in it.
func holdsArguments(line string, hasArgs bool) bool {
	first, _, spaced := strings.Cut(line, " ")
	exists := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.IsDir()
	}
	switch {
	case !spaced, exists(line):
		return false
	case !strings.ContainsAny(first, `/\`), strings.ContainsAny(first[:1], `"'`), exists(first):
		return true
	}
	return !hasArgs && !slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(filepath.Ext(line)))
}

func (m machine) entry(s source, name string, raw json.RawMessage, disabled bool) Entry {
	b := &builder{machine: m, source: s, Entry: Entry{Name: name, File: s.path, Client: s.client, Args: []string{}, Disabled: disabled}}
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
	var s server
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
	shown := func(c Credential) string { return "<" + c.Name + ">" }
	b.URL = b.fill(b.text(cmp.Or(s.URL, s.ServerURL, s.HTTPURL)), shown)
	if words[0] != "" {
		b.spec.Command = b.command(words)
		b.spec.Env = b.environment(s)
		visible := b.fillAll(b.spec.Command, shown)
		b.Command, b.Args, b.Env = visible[0], visible[1:], map[string]string{}
		for _, setting := range b.fillAll(b.spec.Env, shown) {
			name, value, _ := strings.Cut(setting, "=")
			b.Env[name] = value
		}
		b.spec.Dir, b.spec.Untrusted = b.folder(s.Cwd), b.untrusted
	}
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

func describeMismatch(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case mismatch.Field == "":
		return errors.New(`the entry must be an object, with text for its "command"`)
	}
	kind, _, _ := strings.Cut(mismatch.Value, " ")
	return fmt.Errorf("%q cannot be a JSON %s", strings.ToLower(mismatch.Field), kind)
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

// folder returns where the server starts. One that belongs to no project starts
// in the home folder, of which it sees only the files that it names.
func (b *builder) folder(cwd string) string {
	root := b.root
	if !isFolder(root) {
		root = b.home
		for _, dir := range []string{b.dir, filepath.Dir(b.path)} {
			if b.named && slices.ContainsFunc(b.spec.Command, func(word string) bool {
				info, err := os.Stat(filepath.Join(dir, word))
				return filepath.IsLocal(word) && err == nil && !info.IsDir()
			}) {
				root = dir
			}
		}
	}
	if cwd = b.expand(cwd); cwd == "" || strings.Contains(cwd, slotMark) {
		return root
	}
	project := cmp.Or(b.root, filepath.Dir(b.path))
	if rest, ok := strings.CutPrefix(cwd, "~/"); ok {
		cwd = filepath.Join(b.home, rest)
	} else if !filepath.IsAbs(cwd) {
		cwd = filepath.Join(project, cwd)
	}
	if b.untrusted && !inside(project, cwd) {
		return root
	}
	return cwd
}

// The sandbox has its own values for these, and an invented one would break a server.
var machineVariables = strings.Fields(`PATH HOME USER USERPROFILE SHELL TMPDIR TMP TEMP APPDATA LOCALAPPDATA SYSTEMROOT LANG LC_ALL
	NODE_OPTIONS NODE_PATH NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
	LD_PRELOAD LD_LIBRARY_PATH PYTHONHOME VIRTUAL_ENV`)

func (b *builder) environment(s server) []string {
	values := map[string]scalar{}
	for _, raw := range s.EnvVars {
		// Codex hands these on from its own environment.
		var name string
		if json.Unmarshal(raw, &name) == nil {
			values[name] = scalar("${env:" + name + "}")
		}
	}
	for _, env := range []map[string]scalar{s.Command.zed.Env, s.Environment, s.Env} {
		maps.Copy(values, env)
	}
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if name != "" && !strings.ContainsAny(name, "= \t\r\n") && !slices.Contains(machineVariables, strings.ToUpper(name)) {
			settings = append(settings, name+"="+b.setting(name, string(values[name])))
		}
	}
	return settings
}
