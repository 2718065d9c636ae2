package search

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/credential"
	"saydo/internal/input"
	"saydo/internal/input/naming"
)

var (
	usageText = regexp.MustCompile(`(?i)\busage\b|\bcommands:|subcommand`)
	usageLine = regexp.MustCompile(`(?im)^\W*usage:?\s+(.*)$`)
	// requiredList is how argparse, yargs, clap and cobra list what is missing.
	requiredList = regexp.MustCompile(`(?i)(?:arguments are required|missing required (?:arguments?|options?)|arguments were not provided|required flag\(s\)):?\s*(.+)`)
	requiredOne  = regexp.MustCompile(`(?i)missing (?:required )?(?:argument|option|parameter) ['"]([^'"]+)['"]`)
	askedFor     = regexp.MustCompile(`(?i)(?:provide|specify|pass|supply|requires?|expected) (?:an? |the |at least one )?([\w ]{3,40}?)(?: as (?:an? |the )?[\w -]*argument| argument|\.?$)`)
	flagText     = regexp.MustCompile(`(?:^|[^\w-])(--[a-zA-Z][\w-]*)`)
	optionalPart = regexp.MustCompile(`\[[^\[\]]*\]`)
	placeholder  = regexp.MustCompile(`(?:(--[\w-]+)[ =])?(?:<([\w /.-]+)>|\b([A-Z][A-Z_]{2,})\b)`)
	commandLine  = regexp.MustCompile(`(?m)^[\s│]+(?:[\w.-]+ )?([a-z][\w-]*)(?: \[[^\]]*\]| <[^>]*>)*(?:\s{2,}|\t| - )(.*)$`)
	commandSet   = regexp.MustCompile(`\{([\w,-]+)\}|<([\w-]+(?:\|[\w-]+)+)>`)
	startsServer = regexp.MustCompile(`(?i)^(start|run|serve|launch)s?\b.*\b(mcp|stdio|model context)`)

	stdioFlag     = regexp.MustCompile(`(?:^|[^\w-])(--?stdio)\b`)
	transportFlag = regexp.MustCompile(`(?i)(--[\w-]*(?:transport|mode|protocol)[\w-]*)[^\n]{0,100}\bstdio\b`)
	transportEnv  = regexp.MustCompile(`\b([A-Z_]*(?:TRANSPORT|MODE)[A-Z_]*)\b[^\n]{0,100}\bstdio\b`)
)

// serving lists the subcommands that may be guessed, the likeliest first. Others,
// such as "install", would have a server do things that nobody asked of it.
var serving = []string{"mcp", "stdio", "mcp-server", "serve", "server", "start", "run"}

// subcommands returns launches with each listed subcommand that starts a server.
func (s *searcher) subcommands(launch declaration.Launch, help string) []declaration.Launch {
	listed := strings.FieldsFunc(strings.Join(captures(commandSet, help), ","), func(r rune) bool { return r == ',' || r == '|' })
	var described []string
	for _, match := range commandLine.FindAllStringSubmatch(help, -1) {
		if listed = append(listed, match[1]); startsServer.MatchString(match[2]) && !strings.Contains(match[1], "http") && match[1] != "sse" {
			described = append(described, match[1])
		}
	}
	listed = append(listed, strings.Fields(capture(usageLine, help))...)
	known := slices.DeleteFunc(slices.Clone(serving), func(name string) bool { return !slices.Contains(listed, name) })
	var launches []declaration.Launch
	for _, name := range unique(append(described, known...)) {
		if !slices.Contains(launch.Args, name) && len(launches) < 3 && !s.setup.Containment.ActsForReal() {
			launches = append(launches, withArgs(launch, name))
		}
	}
	return launches
}

// overStdio returns launches with what a text says selects standard input and output.
func (s *searcher) overStdio(launch declaration.Launch, text string) []declaration.Launch {
	if strings.Contains(strings.Join(launch.Args, " "), "stdio") {
		return nil
	}
	var launches []declaration.Launch
	if flag := capture(stdioFlag, text); flag != "" {
		launches = append(launches, withArgs(launch, flag))
	}
	if flag := capture(transportFlag, text); flag != "" {
		launches = append(launches, withArgs(launch, flag, "stdio"))
	}
	if name := capture(transportEnv, text); name != "" && !s.bounds.gives(name) {
		launch.Env = with(launch.Env, name, "stdio")
		launches = append(launches, launch)
	}
	return launches
}

// missingArguments returns the flags and operands that an error or a usage line requires.
func (s *searcher) missingArguments(given []string, text string) []string {
	var names []string
	switch list, usage := capture(requiredList, text), capture(usageLine, text); {
	case list != "":
		for name := range strings.SplitSeq(list, ",") {
			name = strings.Trim(strings.TrimSuffix(name, " not set"), ` "'<>.`)
			if flag := capture(flagText, name); flag != "" {
				name = flag
			} else if strings.Contains(text, "--"+name) {
				name = "--" + name
			}
			names = append(names, name)
		}
	case requiredOne.MatchString(text):
		names = []string{capture(requiredOne, text)}
	default:
		for optionalPart.MatchString(usage) {
			usage = optionalPart.ReplaceAllString(usage, "")
		}
		for _, match := range placeholder.FindAllStringSubmatch(usage, 4) {
			names = append(names, cmp.Or(match[1], match[2], match[3]))
		}
	}
	for line := range strings.Lines(text) {
		if len(names) > 0 || !needs.MatchString(line) || optional.MatchString(line) {
			continue
		}
		line = strings.TrimSpace(line)
		names = slices.DeleteFunc(captures(flagText, line), func(flag string) bool { return !settable(flag) })
		if thing := capture(askedFor, line); len(names) == 0 && settable(thing) && !variableText.MatchString(line) {
			names = []string{thing}
		}
	}
	var args []string
	for _, name := range unique(names) {
		value := s.invent(name, text)
		switch {
		case naming.AnyOf(naming.Nouns(name), "command subcommand option flag help") || slices.Contains(given, name):
		case strings.HasPrefix(name, "--"):
			args = append(args, s.bounds.arguments([]string{name, value}, required)...)
		case !slices.Contains(given, s.bounds.confined(value)):
			args = append(args, s.bounds.arguments([]string{value}, required)...)
		}
	}
	return args
}

// invent returns a value for a flag or an operand.
func (s *searcher) invent(name, said string) string {
	hints := linesWith(said, name) + linesWith(s.docs.text, name)
	if !credential.Named(name) {
		hints += linesWith(said+"\n"+s.docs.text, "://")
	}
	return input.Invent(s.setup.Seed, name, hints)
}

func linesWith(text, part string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, part) {
			lines.WriteString(strings.TrimSpace(line) + "\n")
		}
	}
	return lines.String()
}
