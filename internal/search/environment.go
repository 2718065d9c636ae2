package search

import (
	"regexp"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/limits"
)

// An environment invents variables. It keeps within what the user and the publisher gave.
type environment struct {
	seed   input.Seed
	docs   manual
	bounds *bounds
	// shapes is what the server has said about the form of its credentials, the newest first.
	shapes string
	// wanted holds the variables that it has asked for by name.
	wanted []string
}

func newEnvironment(seed input.Seed, docs manual, within *bounds) *environment {
	return &environment{seed: seed, docs: docs, bounds: within}
}

var (
	needs = regexp.MustCompile(`(?i)requir|missing|\bnot (be )?(set|found|provided|configured|defined|specified)|\bmust\b|provide|specify|\bset\b|\bneeds?\b|KeyError|undefined|\bempty\b|\bno \w+|configure|invalid`)
	// optional marks a line that only offers a setting.
	optional        = regexp.MustCompile(`(?i)optional|default|overrid|to (disable|enable|change|opt)`)
	namesVariable   = regexp.MustCompile(`(?i)\benv(iron\w*)?\b|KeyError`)
	shortVariable   = regexp.MustCompile(`\b(?:TOKEN|APIKEY|PASSWORD|SECRET)\b`)
	missingSetting  = regexp.MustCompile(`(?m)^(\w+)\n\s+Field required`)
	credentialWords = regexp.MustCompile(`(?i)\b(api[ _-]?)?(key|token|secret|credentials?|password)\b|_(KEY|TOKEN|SECRET)\b|unauthori[sz]ed|authenticat`)
	refusedLocally  = regexp.MustCompile(`(?i)ECONNREFUSED|connection refused|connection attempts failed|^\W*(\w+: )?fetch failed`)
	addressName     = regexp.MustCompile(`_(HOST|URL|URI|ENDPOINT|DSN|CONNECTION_STRING)$`)
	loopback        = regexp.MustCompile(`localhost|127\.0\.0\.1`)
	shapeWords      = regexp.MustCompile(`(?i)format|(start|begin)\w* with|prefix|\bJWT\b|characters|UUID|expected`)
)

// harmful reports whether setting a variable or flag could send a server elsewhere,
// hide what it does by default, or take away its tools.
func harmful(name string) bool {
	words := naming.Nouns(name)
	return naming.AnyOf(words, "proxy telemetry analytic track tracking otel debug log transport disable enable skip no only readonly insecure ssl tls cert ca sse help version") ||
		naming.AnyOf(words[:min(1, len(words))], "err error node ld python pythonpath npm xdg your my")
}

// settable reports whether a name says what kind of value to invent.
func settable(name string) bool {
	words := naming.Nouns(name)
	kinds := "id sid url uri dsn endpoint host hostname domain subdomain email user username account org organization project team tenant " +
		"region database db path dir directory folder root file workspace repository string name"
	return !harmful(name) && (credential.Named(name) || naming.AnyOf(words[max(0, len(words)-1):], kinds))
}

// set returns env with an invented value for a variable, if the bounds allow one.
func (e *environment) set(env map[string]string, name string, why need) map[string]string {
	if harmful(name) {
		return env
	}
	hints := linesWith(e.docs.text, name)
	if credential.Named(name) {
		hints = e.shapes + hints
	} else {
		hints += linesWith(e.docs.text, "://")
	}
	value := e.bounds.confined(input.Invent(e.seed, name, hints))
	if !e.bounds.allows(credential.Setting{Name: name, Value: value}, why) {
		return env
	}
	return with(env, name, value)
}

// documented returns the credentials that the documentation names, and the settings that it requires.
func (e *environment) documented() (env map[string]string) {
	for _, name := range e.docs.required {
		if settable(name) {
			env = e.set(env, name, documented)
		}
	}
	for _, name := range slices.Concat(e.docs.shown, e.docs.variables) {
		if !credential.Named(name) || len(env) >= limits.OptionalCredentials || e.isPlaceholder(name) {
			continue
		}
		env = e.set(env, name, documented)
		// Half of a pair is an error where neither would be none.
		for secret, partners := range map[string][]string{"SECRET": {"ID"}, "PASSWORD": {"USER", "USERNAME"}} {
			for _, partner := range partners {
				if stem, ok := strings.CutSuffix(name, secret); ok && slices.Contains(e.docs.variables, stem+partner) {
					env = e.set(env, stem+partner, documented)
				}
			}
		}
	}
	return env
}

func (e *environment) isPlaceholder(name string) bool {
	return strings.Contains(name, "YOUR") || strings.Count(e.docs.text, "<"+name+">") == strings.Count(e.docs.text, name)
}

// configured adds the settings of the documentation's first sample configuration.
func (e *environment) configured(env map[string]string) map[string]string {
	for _, name := range e.docs.shown {
		if settable(name) && !optional.MatchString(linesWith(e.docs.text, name)) {
			env = e.set(env, name, documented)
		}
	}
	return env
}

// asked adds the variables that an error asks for, and gives credentials the shape that it asks for.
func (e *environment) asked(env map[string]string, text string) map[string]string {
	var names []string
	previous := ""
	for line := range strings.Lines(text) {
		if len(line) > 1000 { // A line of minified source, from a stack trace.
			continue
		}
		if credentialWords.MatchString(line) && shapeWords.MatchString(line) && !strings.Contains(e.shapes, line) {
			e.shapes = clip(line + "\n" + e.shapes)
		}
		names = append(names, credentialFirst(e.namedIn(line, previous), line, env)...)
		// A heading such as "Missing variables:" speaks for the list below it.
		if trimmed := strings.TrimSpace(line); strings.HasSuffix(trimmed, ":") || !variableText.MatchString(line) && trimmed != "" {
			previous = trimmed
		}
	}
	if strings.Contains(text, "Settings") || strings.Contains(text, "Config") {
		for _, field := range captures(missingSetting, text) {
			name := strings.ToUpper(field)
			if i := slices.IndexFunc(e.docs.variables, func(v string) bool { return strings.HasSuffix(v, name) }); i >= 0 {
				name = e.docs.variables[i]
			}
			names = append(names, name)
		}
	}
	// The sealed network accepts every connection but those to the sandbox itself,
	// so a default of localhost is worth replacing.
	if refusedLocally.MatchString(text) {
		for _, name := range e.docs.variables {
			if addressName.MatchString(name) && loopback.MatchString(linesWith(e.docs.text, name)) {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		// NAME_FILE is another way to give NAME.
		if stem, ok := strings.CutSuffix(name, "_FILE"); !ok || !slices.Contains(names, stem) && env[stem] == "" {
			e.wanted = append(e.wanted, name)
			env = e.set(env, name, e.bounds.asked())
		}
	}
	for name := range env {
		if credential.Named(name) {
			env = e.set(env, name, e.bounds.asked())
		}
	}
	return env
}

func (e *environment) namedIn(line, heading string) []string {
	context := line
	if strings.HasSuffix(heading, ":") {
		context += heading
	}
	names := variableText.FindAllString(line, limits.OptionalCredentials)
	if namesVariable.MatchString(context) {
		names = append(names, shortVariable.FindAllString(line, 2)...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		switch words := naming.Words(name); {
		case harmful(name), naming.AnyOf(words, "invalid missing not unknown expired bad failed"): // an error's code
			return true
		case credential.Named(name):
			return false
		}
		known := settable(name) || namesVariable.MatchString(context)
		return !known || !needs.MatchString(context) || optional.MatchString(context)
	})
}
