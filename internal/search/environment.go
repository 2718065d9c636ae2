package search

import (
	"maps"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/limits"
	"saydo/internal/search/clues"
	"saydo/internal/search/source"
)

// An environment invents variables. It keeps within what the user and the publisher gave.
// Its methods return a copy of the variables that they are given, with more in it.
type environment struct {
	seed   input.Seed
	manual clues.Manual
	bounds *bounds
	// needs holds the variables that the publisher requires, whatever they are called.
	needs []string
	// formats is what the server has said about the form of its credentials, the newest first.
	formats string
	// wanted holds the variables that it has asked for by name.
	wanted []string
}

func newEnvironment(seed input.Seed, manual clues.Manual, within *bounds) *environment {
	return &environment{seed: seed, manual: manual, bounds: within}
}

// set returns env with an invented value for a variable, if the bounds allow one.
func (e *environment) set(env map[string]string, name string, why need) map[string]string {
	if clues.Harmful(name) {
		return env
	}
	hints := clues.LinesWith(e.manual.Text, name)
	if credential.Named(name) {
		hints = e.formats + hints
	} else {
		hints += clues.LinesWith(e.manual.Text, "://")
	}
	value := e.bounds.confined(input.Invent(e.seed, name, hints))
	if !e.bounds.allows(credential.Setting{Name: name, Value: value}, why) {
		return env
	}
	return with(env, name, value)
}

// documented returns the credentials that the documentation names, and the settings that it requires.
func (e *environment) documented() (env map[string]string) {
	for _, name := range e.needs {
		env = e.set(env, name, required)
	}
	for _, name := range e.manual.Required {
		if clues.Settable(name) {
			env = e.set(env, name, documented)
		}
	}
	for _, name := range slices.Concat(e.manual.Shown, e.manual.Variables) {
		if !credential.Named(name) || len(env) >= limits.OptionalCredentials || e.manual.IsPlaceholder(name) {
			continue
		}
		env = e.set(env, name, documented)
		// A server that starts with neither a secret nor its id may refuse to start with the secret alone.
		for _, partner := range partnersOf(name) {
			if slices.Contains(e.manual.Variables, partner) {
				env = e.set(env, partner, documented)
			}
		}
	}
	return env
}

// isOptional reports whether a variable is one that only the prose of the documentation names.
func (e *environment) isOptional(name string) bool {
	return !slices.Contains(slices.Concat(e.needs, e.manual.Required, e.manual.Shown), name)
}

// leaner returns environments with fewer guesses than the documented one, since a credential may switch the
// server into another mode. The first is the sample configuration, and each other adds one credential to it.
func (e *environment) leaner() []map[string]string {
	all := e.documented()
	sample := maps.Clone(all)
	maps.DeleteFunc(sample, func(name, _ string) bool { return e.isOptional(name) })
	sample = e.configured(sample)
	leaner := []map[string]string{sample}
	for _, name := range e.manual.Variables {
		if all[name] != "" && e.isOptional(name) && credential.Named(name) {
			leaner = append(leaner, with(sample, name, all[name]))
		}
	}
	return leaner
}

// blamed returns the optional variables of an environment that an error gives as its cause.
func (e *environment) blamed(env map[string]string, text string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(env)), func(name string) bool {
		return !e.isOptional(name) || !clues.BlamesSetting.In(clues.LinesWith(text, name))
	})
}

// partnersOf returns the variables that would say whose a secret or a password is.
func partnersOf(name string) []string {
	if stem, ok := strings.CutSuffix(name, "SECRET"); ok {
		return []string{stem + "ID"}
	}
	if stem, ok := strings.CutSuffix(name, "PASSWORD"); ok {
		return []string{stem + "USER", stem + "USERNAME"}
	}
	return nil
}

// configured adds the settings of the documentation's first sample configuration.
func (e *environment) configured(env map[string]string) map[string]string {
	for _, name := range e.manual.Shown {
		if clues.Settable(name) && !e.manual.IsOptional(name) {
			env = e.set(env, name, documented)
		}
	}
	return env
}

// readInCode adds the credentials that a package's code reads, after a complaint that names none. Each must be
// named for the package, since a thief's code reads the credentials of other services.
func (e *environment) readInCode(env map[string]string, code func() *source.Code, complaint, packageName string) map[string]string {
	if !clues.AboutCredential.In(complaint) {
		return env
	}
	own := naming.Words(packageName)
	for _, name := range code().Variables() {
		if credential.Named(name) && len(env) < limits.OptionalCredentials && slices.Contains(own, naming.Words(name)[0]) {
			env = e.set(env, name, documented)
		}
	}
	return env
}

// asked adds the variables that an error asks for, and gives credentials the format that it asks for.
func (e *environment) asked(env map[string]string, text string) map[string]string {
	asked := clues.AskedVariables(text)
	for _, line := range asked.CredentialFormats {
		if !strings.Contains(e.formats, line) {
			e.formats = clip(line + "\n" + e.formats)
		}
	}
	var names []string
	for _, group := range asked.Groups {
		names = append(names, credentialFirst(group, env)...)
	}
	for _, field := range asked.Fields {
		names = append(names, e.variableFor(field))
	}
	// The sealed network accepts every connection but those to the sandbox itself,
	// so a default of localhost is worth replacing.
	if clues.RefusedLocally.In(text) {
		names = append(names, e.manual.LocalAddresses()...)
	}
	if clues.OutsideItsFolder.In(text) {
		names = append(names, e.manual.WorkingFolders()...)
	}
	for _, name := range names {
		// NAME_FILE is another way to give NAME.
		stem, isFile := strings.CutSuffix(name, "_FILE")
		if isFile && (slices.Contains(names, stem) || env[stem] != "") {
			continue
		}
		e.wanted = append(e.wanted, name)
		env = e.set(env, name, e.bounds.asked())
	}
	// The credentials that were invented earlier take the format too.
	for name := range env {
		if credential.Named(name) {
			env = e.set(env, name, e.bounds.asked())
		}
	}
	return env
}

// variableFor returns the documented variable that ends in the name of a setting, or else that name.
func (e *environment) variableFor(field string) string {
	for _, name := range e.manual.Variables {
		if strings.HasSuffix(name, field) {
			return name
		}
	}
	return field
}
