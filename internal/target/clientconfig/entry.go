package clientconfig

import (
	"cmp"
	"encoding/json"
	"errors"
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
	recipient recipient
}

func (b *builder) build(raw json.RawMessage) error {
	s, err := readEntry(raw)
	if err != nil {
		return err
	}
	if hasNUL(raw) {
		return errors.New("the entry holds a NUL character")
	}
	b.Disabled = b.Disabled || bool(s.Disabled) || s.Enabled != nil && !bool(*s.Enabled)
	if b.Disabled {
		b.giveUp("it is disabled")
	}
	words, err := s.words()
	if err != nil {
		return err
	}
	address := cmp.Or(s.HTTPURL, s.URL, s.ServerURL, s.URI)
	// An entry with both is a command, unless its type says otherwise or its client prefers the address.
	prefersAddress := b.client == gemini || !slices.Contains([]scalar{"", "stdio", "local"}, s.Type)
	switch {
	case address != "" && (words[0] == "" || prefersAddress):
		b.setRemote(address, s.headers(), b.variables(s))
	case words[0] != "":
		b.setCommand(words, s)
	case b.Disabled:
	case s.Settings != nil:
		b.giveUp("an editor extension starts it, and the config does not say how")
	case s.Uses != "":
		b.giveUp("it is a block of Continue's hub, and the config does not say what that starts")
	case s.Type == "inline_python":
		b.giveUp("its code is written in the config, for Goose to run")
	default:
		return errors.New(`the entry has neither "command" nor "url"`)
	}
	return nil
}

func hasNUL(raw json.RawMessage) bool {
	return strings.Contains(strings.ReplaceAll(string(raw), `\\`, ""), `\u0000`)
}

// giveUp says why the server cannot be verified, unless there is a reason already.
func (b *builder) giveUp(reason string) { b.NotCovered = cmp.Or(b.NotCovered, reason) }

// setCommand sets the entry's target, and the fields that show it.
func (b *builder) setCommand(words []string, s rawEntry) {
	values := b.variables(s)
	if r, ok := relayIn(words, values); ok {
		b.setRemote(r.address, r.headers, values)
		b.showRelay(r)
		return
	}
	inContainer := containerWords(words) != nil
	if inContainer {
		words = b.prepareContainer(words, values)
	}
	b.spec.Command = b.hideInCommand(words)
	b.setEnvironment(values, inContainer)
	b.spec.Dir = b.folder(s.Cwd)
	b.spec.Untrusted = b.untrusted

	shown := b.Spec(Credential.label)
	b.Command, b.Args = shown.Command[0], shown.Command[1:]
	b.Env = map[string]string{}
	for _, setting := range slices.Concat(shown.Env, shown.InstallerEnv) {
		name, value, _ := strings.Cut(setting, "=")
		b.Env[name] = value
	}

	program := b.spec.Command[min(wrapperWords(words), len(words)-1)]
	isUnknownScript := func(word string) bool { return host.IsSource(word) && strings.Contains(word, slotMark) }
	if strings.Contains(program, slotMark) || slices.ContainsFunc(b.spec.Command, isUnknownScript) {
		b.giveUp("its program is named by a variable that has no value here")
	}
	if strings.Contains(imageIn(b.spec.Command), slotMark) {
		b.giveUp("its image is named by a variable, for which an invented value would be another image")
	}
	b.spec.Command[0] = b.programOn(values["PATH"], b.spec.Command[0])
	b.setFixing(words, s)
	b.findPermit(words, values)
}

// showRelay sets the fields that show a relay's command, which is never run.
func (b *builder) showRelay(r relay) {
	for i, word := range r.shown {
		r.shown[i] = strings.ReplaceAll(word, r.address, b.URL)
	}
	scratch := builder{machine: b.machine, source: b.source}
	shown := scratch.fillAll(scratch.hideInCommand(r.shown), Credential.label)
	b.Command, b.Args = shown[0], shown[1:]
}

// folder returns where the server starts, given the entry's "cwd". A project's
// config cannot choose a folder outside the project.
func (b *builder) folder(cwd string) string {
	cwd = b.expand(cwd)
	if cwd == "" || strings.Contains(cwd, slotMark) {
		return b.defaultFolder()
	}
	cwd = b.absolute(cwd)
	if b.untrusted && !reallyWithin(cwd, b.project()) {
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
	if dir := filepath.Dir(b.path); b.untrusted && b.startsCodeIn(dir) {
		return dir
	}
	return b.home
}

// startsCodeIn reports whether the command gives the full path of a program or script in a folder below
// the home folder. An untrusted command may start such code only if that folder is its own.
func (b *builder) startsCodeIn(dir string) bool {
	return reallyWithin(dir, b.home) && slices.ContainsFunc(b.spec.Command, func(word string) bool {
		isCode := word == b.spec.Command[0] || host.IsSource(word)
		return isCode && filepath.IsAbs(word) && reallyWithin(word, dir)
	})
}
