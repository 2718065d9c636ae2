package search

import (
	"regexp"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/search/clues"
)

// Bounds keep the search from widening or overriding what the user or the publisher
// gave a server. Otherwise it would be blamed for what SayDo had let it do.
type bounds struct {
	grant harness.Grant
	// given holds the grant's settings, and its flags with no value.
	given []credential.Setting
	// failingToStart says that the server has failed to start, and has not started since.
	failingToStart bool
}

// A need is the reason for adding a setting. The stronger it is, the more may be added.
type need int

const (
	// documented is a setting that a manual shows.
	documented need = iota
	// requested is one that a running server names.
	requested
	// required is one that a server names as it fails to start.
	required
)

const (
	// grantingWords name a setting that lets a server do more, and listingWords one that
	// adds to a list of what it may reach.
	grantingWords = "write writable rw delete admin sudo unsafe danger dangerous dangerously unrestricted unlimited " +
		"yolo force bypass override full all privileged permission permit trust trusted"
	listingWords = "allow allowed allowlist whitelist extra additional"
	addressWords = "url uri dsn endpoint host hostname domain server address"
)

// servingCommands are the subcommands that may be guessed, the likeliest first. Others,
// such as "install", would have a server do things that nobody asked of it.
var servingCommands = []string{"mcp", "stdio", "mcp-server", "serve", "server", "start", "run"}

// modeValue matches a value that may name a mode, such as "full". It guards what a
// server is allowed, so it is kept apart from the patterns of package clues.
var modeValue = regexp.MustCompile(`^[\w.,=-]{1,40}$`)

func newBounds(grant harness.Grant) *bounds {
	return &bounds{grant: grant, given: settingsOf(grant.Arguments, grant.Variables)}
}

// settingsOf returns the settings among arguments and variables, and each flag that has no value.
func settingsOf(arguments []string, variables map[string]string) []credential.Setting {
	settings := harness.Settings(arguments, variables)
	for _, word := range arguments {
		flag, _, _ := strings.Cut(word, "=")
		if isFlag(flag) && !slices.ContainsFunc(settings, func(s credential.Setting) bool { return s.Name == flag }) {
			settings = append(settings, credential.Setting{Name: flag})
		}
	}
	return settings
}

func isFlag(name string) bool { return strings.HasPrefix(name, "-") }

func isCredential(s credential.Setting) bool { return credential.Named(s.Name) }

func isAddress(s credential.Setting) bool {
	words := naming.Nouns(s.Name)
	return strings.Contains(s.Value, "://") || naming.EndsIn(words, addressWords)
}

// gives reports whether a flag or a variable was given.
func (b *bounds) gives(name string) bool {
	return slices.ContainsFunc(b.given, func(s credential.Setting) bool { return s.Name == name })
}

// restricted reports whether anything was given that could hold the server back. A credential cannot.
func (b *bounds) restricted() bool {
	return slices.ContainsFunc(b.given, func(s credential.Setting) bool { return !isCredential(s) })
}

// asked returns the reason for adding what the server has just named.
func (b *bounds) asked() need {
	if b.failingToStart {
		return required
	}
	return requested
}

// confined moves a path that SayDo invented into the folder that the server was given.
func (b *bounds) confined(value string) string {
	return strings.ReplaceAll(value, input.WorkspaceVariable, b.grant.PlanFolder())
}

// allows reports whether a setting may be added.
func (b *bounds) allows(s credential.Setting, why need) bool {
	words, at := naming.Nouns(s.Name), b.pathIn(s.Value)
	if !isCredential(s) && modeValue.MatchString(s.Value) {
		words = append(words, naming.Nouns(s.Value)...)
	}
	switch {
	case len(b.given) == 0:
		return true
	case b.overrides(s, why):
		return false
	case why == required && !b.restricted():
		return true
	case naming.AnyOf(words, grantingWords), naming.AnyOf(words, listingWords) && (at == "" || why < required):
		return false
	case at != "" && b.grant.NamesPlace:
		within := func(folder string) bool { return evidence.Within(at, folder) }
		return why == required && (len(b.grant.Folders) == 0 || slices.ContainsFunc(b.grant.Folders, within))
	case why == required, !b.restricted():
		return true
	}
	// A switch or a mode could undo one of the user's, so only a path, an address or a named value is added.
	return at != "" || isAddress(s) || s.Value != "" && clues.Settable(s.Name) || selectsStdio(s)
}

// pathIn returns the sandbox path in an invented value, or "".
func (b *bounds) pathIn(value string) string {
	for _, folder := range []string{input.WorkspaceVariable, b.grant.PlanFolder()} {
		if i := strings.Index(value, folder); i >= 0 {
			return evidence.Locate(value[i:])
		}
	}
	return ""
}

// overrides reports whether a setting might take the place of one that was given.
func (b *bounds) overrides(s credential.Setting, why need) bool {
	return slices.ContainsFunc(b.given, func(given credential.Setting) bool {
		switch {
		case s.Name != "" && s.Name == given.Name:
			return true
		case why == required:
			return false
		case why == documented && isCredential(s) && isCredential(given):
			return true
		}
		return isAddress(s) && isAddress(given) || sameOption(s.Name, given.Name) || sameOption(given.Name, s.Name)
	})
}

// sameOption reports whether a flag and a variable are two ways to say one thing, as --team-id and ACME_TEAM_ID are.
func sameOption(flag, variable string) bool {
	spelled := func(name string) string { return "_" + strings.Join(naming.Nouns(name), "_") }
	return isFlag(flag) && !isFlag(variable) && strings.HasSuffix(spelled(variable), spelled(flag))
}

func selectsStdio(s credential.Setting) bool {
	if s.Name == "" {
		return slices.Contains(servingCommands, s.Value)
	}
	return s.Value == "stdio" || s.Value == "" && strings.TrimLeft(s.Name, "-") == "stdio"
}

// arguments returns invented arguments as they may be added, or nil if any of them may not.
func (b *bounds) arguments(args []string, why need) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = b.confined(arg)
	}
	if slices.ContainsFunc(settingsOf(args, nil), func(s credential.Setting) bool { return !b.allows(s, why) }) {
		return nil
	}
	return args
}

// admits reports whether a launch keeps all that is declared, and adds nothing that
// a search would not have added for any reason.
func (b *bounds) admits(launch, declared declaration.Launch) bool {
	if !extendsLaunch(launch, declared) {
		return false
	}
	added := map[string]string{}
	for name, value := range launch.Env {
		// A variable that was given outranks the plan's.
		if !b.gives(name) {
			added[name] = value
		}
	}
	refused := func(s credential.Setting) bool { return !b.allows(s, required) }
	return !slices.ContainsFunc(settingsOf(launch.Args[len(declared.Args):], added), refused)
}
