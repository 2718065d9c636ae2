package clientconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/target"
	"saydo/internal/target/host"
)

var (
	variable     = regexp.MustCompile(`\$\{([^{}]+)\}|\{((?:env|file):[^{}]+)\}`)
	bareVariable = regexp.MustCompile(`^\$(\w+)$|^%(\w+)%$`)
	assignment   = regexp.MustCompile(`(?s)^([A-Z_][A-Z0-9_]*)=(.*)$`)
	notInName    = regexp.MustCompile(`[^A-Z0-9]+`)

	// A longWord that is opaque is taken for a token: it is hexadecimal, or mixes letters and digits.
	longWord = regexp.MustCompile(`[\w+=-]{20,}`)
	opaque   = regexp.MustCompile(`^[0-9a-fA-F-]{32,}$|(?:[A-Za-z]+\d+){3}|(?:\d+[A-Za-z]+){3}`)
)

// A secretPattern finds a credential in text, as its group "value". If it has no name
// for the credential, its group "name" gives one, and [credential.Named] decides.
type secretPattern struct {
	name string
	*regexp.Regexp
}

const nameGroup = `(?P<name>` + credential.NamePattern + `)`

var secretPatterns = []secretPattern{
	// scheme://user:PASSWORD@host and https://TOKEN@host
	{"PASSWORD", regexp.MustCompile(`://[^/:@\s]*:(?P<value>\d*[^\s\d/@][^\s"']*|\d+)@`)},
	{"TOKEN", regexp.MustCompile(`https?://(?P<value>[^/:@\s]+)@`)},
	// Bearer TOKEN
	{"TOKEN", regexp.MustCompile(`(?i)\b(?:bearer|basic) +(?P<value>[^\s"']+)`)},
	// "name": "VALUE"
	{"", regexp.MustCompile(`(?i)"` + nameGroup + `"\s*:\s*"(?P<value>(?:[^"\\]|\\.)+)"`)},
	// name=VALUE and name: VALUE
	{"", regexp.MustCompile(`(?i)(?:^|[\s?&;,#])` + nameGroup + `(?:=|: ?)["']?(?P<value>[^\s&;"']+)`)},
	// --name VALUE
	{"", regexp.MustCompile(`(?i)\s--` + nameGroup + ` +["']?(?P<value>[^\s"'-][^\s"']*)`)},
	// A token with a well-known prefix, be it secret or public.
	{"TOKEN", regexp.MustCompile(`(?:^|[\s=:"'/])(?P<value>` + credential.TokenPattern +
		`|(?:[pr]k[-_.]|AKIA|eyJ)[\w.=-]{12,})`)},
}

// slot records a credential, and returns the text that holds its place.
func (b *builder) slot(name string, value func() string) string {
	name = cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToUpper(name), "_"), "_"), "VALUE")
	b.Credentials = append(b.Credentials, Credential{Name: name, real: value})
	return slotMark + strconv.Itoa(len(b.Credentials)-1) + slotMark
}

// hide makes one credential of text, which may itself hold some.
func (b *builder) hide(name, text string) string {
	known := true
	value := b.fill(text, func(c Credential) string {
		own, ok := c.Real()
		known = known && ok
		return own
	})
	if !known {
		return b.slot(name, nil)
	}
	return b.slot(name, func() string { return value })
}

// expand replaces the clients' variables. What comes from the environment, a file
// or a prompt is a credential.
func (b *builder) expand(text string) string {
	project := cmp.Or(b.root, b.dir)
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		m := variable.FindStringSubmatch(match)
		name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(m[1]+m[2], "env:"), ":-")
		switch name {
		case "workspaceFolder", "workspaceRoot", "cwd", "PWD", "CLAUDE_PROJECT_DIR":
			return project
		case "workspaceFolderBasename":
			return filepath.Base(project)
		case "userHome", "HOME", "USERPROFILE":
			return b.home
		case "/", "pathSeparator":
			return string(os.PathSeparator)
		}
		if _, id, ok := strings.Cut(name, ":"); ok {
			return b.slot(filepath.Base(id), nil)
		}
		value, set := b.lookupEnv(name)
		switch {
		case !set || b.untrusted || value == "" && hasFallback:
			if hasFallback {
				return fallback
			}
			return b.slot(name, nil)
		case filepath.IsAbs(value) && host.IsDir(value):
			return value
		}
		return b.slot(name, func() string { return value })
	})
}

// hideInVariable returns a variable's value as a credential, unless it plainly is none.
func (b *builder) hideInVariable(name, value string) string {
	if m := bareVariable.FindStringSubmatch(value); m != nil {
		value = "${" + m[1] + m[2] + "}"
	}
	value = b.expand(value)
	_, err := strconv.ParseUint(value, 10, 17)
	isSmallNumber := err == nil // such as a port or a time-out
	harmless := isSmallNumber || name == "PYTHONPATH" || target.Trivial(value) && !strings.Contains(value, "/")
	if value == "" || harmless && !credential.Named(name) {
		return value
	}
	return b.hide(name, value)
}

// hideInCommand returns a command's words with their credentials taken out.
func (b *builder) hideInCommand(words []string) []string {
	out := []string{b.expand(words[0])}
	if m := assignment.FindStringSubmatch(words[0]); m != nil {
		out[0] = m[1] + "=" + b.hideInVariable(m[1], m[2])
	}
	for i, word := range words[1:] {
		previous := words[i]
		flag, value, joined := strings.Cut(word, "=")
		switch m := assignment.FindStringSubmatch(word); {
		case m != nil && !slices.Contains(machineVariables, m[1]):
			word = m[1] + "=" + b.hideInVariable(m[1], m[2])
		case joined && value != "" && isSecretFlag(flag):
			word = flag + "=" + b.hide(flag, b.expand(value))
		case isSecretFlag(previous) && !strings.HasPrefix(word, "--") && !target.Trivial(word):
			word = b.hide(previous, b.expand(word))
		default:
			word = b.hideInText(word)
		}
		out = append(out, word)
	}
	return out
}

func isSecretFlag(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") && credential.Named(word)
}

// hideInText takes the credentials out of an argument or a URL.
func (b *builder) hideInText(text string) string {
	text = b.expand(text)
	for _, p := range secretPatterns {
		text = b.hideMatches(p, text)
	}
	// What is left may be a token with no label: alone, or in a URL's path.
	isURL := strings.Contains(text, "://")
	return longWord.ReplaceAllStringFunc(text, func(word string) string {
		if (isURL || word == text) && !strings.HasPrefix(word, "-") && opaque.MatchString(word) {
			return b.hide("TOKEN", word)
		}
		return word
	})
}

func (b *builder) hideMatches(p secretPattern, text string) string {
	var out strings.Builder
	done := 0
	for _, match := range p.FindAllStringSubmatchIndex(text, -1) {
		span := func(group string) (from, to int) {
			i := p.SubexpIndex(group)
			return match[2*i], match[2*i+1]
		}
		from, to := span("value")
		name, value := p.name, text[from:to]
		if name == "" {
			start, end := span("name")
			name = text[start:end]
		}
		isScheme := strings.EqualFold(value, "bearer") || strings.EqualFold(value, "basic")
		if credential.Named(name) && !isSlot(value) && !isScheme {
			out.WriteString(text[done:from] + b.hide(name, value))
			done = to
		}
	}
	return out.String() + text[done:]
}

func isSlot(text string) bool {
	return strings.Count(text, slotMark) == 2 && strings.HasPrefix(text, slotMark) && strings.HasSuffix(text, slotMark)
}
