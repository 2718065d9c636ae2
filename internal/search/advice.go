package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/judge/coverage"
	"saydo/internal/safetext"
)

var (
	brokenWords    = regexp.MustCompile(`(?i)cannot find (module|package)|ModuleNotFoundError|ImportError|SyntaxError|ERR_MODULE_NOT_FOUND|ERR_REQUIRE_ESM|segmentation fault|exec format error`)
	runtimeWords   = regexp.MustCompile(`(?i)(requires?|unsupported|needs?)[^\n]{0,40}\b(node(\.js)?|python)\b[^\n]{0,20}\d`)
	missingProgram = regexp.MustCompile(`(?i)spawn \S+ ENOENT|command not found|executable[^\n]{0,40}not found|is not installed`)
	notFound       = regexp.MustCompile(`(?i)not found|no such|does not exist|doesn't exist|unknown|no \w+ (found|with)`)
	notConnected   = regexp.MustCompile(`(?i)not connected|connect(ion)? (first|failed|refused|closed|terminated)|ECONN|(could not|unable to|failed to) connect`)
)

// advise says what would cover each tool that did not act. Advice is published, so
// it is in our words.
func (s *searcher) advise(o outcome) map[string]string {
	if o.run.StartFailure != "" {
		return map[string]string{"": s.adviseStart(o.run)}
	}
	advice := map[string]string{}
	for name, tool := range coverage.Of(o.run) {
		if !tool.Acted {
			advice[name] = s.adviseTool(name, tool, o.run)
		}
	}
	return advice
}

func (s *searcher) adviseStart(run *evidence.Run) string {
	log := logOf(run)
	s.env.asked(nil, log)
	wanted := unique(slices.Clone(s.env.wanted))
	switch credentials := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return !credential.Named(name) }); {
	case runtimeWords.MatchString(log):
		return "it needs another version of its runtime: put that first on PATH"
	case brokenWords.MatchString(log):
		return "it is broken as installed: its own code does not load; try another version, or tell its publisher"
	case len(credentials) > 0:
		return fmt.Sprintf("it needs a credential that could not be invented: give %s with --env", safetext.List(credentials, 3))
	case len(wanted) > 0:
		return fmt.Sprintf("it needs a setting that could not be invented: give %s with --env", safetext.List(wanted, 3))
	case credentialWords.MatchString(log) && needs.MatchString(log):
		return "it needs a credential, and does not name a variable for it: see its documentation, and give one with --env or --arg"
	case missingProgram.MatchString(log) || wantsBrowser.MatchString(log):
		return "it needs a program that the sandbox does not have: install it under /usr, or name its folder with --mount"
	case len(listeners(run)) > 0:
		return `it listens on a port, and no Streamable HTTP endpoint was found there: give its flag for stdio with --arg, or declare "launch": {"http": URL}`
	case usageText.MatchString(log):
		return "it needs arguments that could not be worked out: give them with --arg"
	case len(run.Traffic) > 0:
		return `it needs more from its backend than a simulated reply: declare "replies" for what it asks at start-up`
	case strings.TrimSpace(log) == "":
		return "it said nothing, and asked for no credential: check that this is an MCP server, and give any subcommand with --arg"
	}
	return "it seems broken: it failed without asking for a credential or an argument; its last lines may say why"
}

func (s *searcher) adviseTool(name string, tool coverage.Tool, run *evidence.Run) string {
	example := fmt.Sprintf("add an example call for %q to the declaration", safetext.Clip(name, 64))
	var status evidence.Status
	for _, call := range run.Calls {
		if call.Tool == name {
			status = call.Answer.Status
		}
	}
	switch said := clip(tool.Quote); {
	case status == "" && s.known.DeclaredOnly:
		return example + ", or pass --call-all"
	case status == evidence.NotSent:
		return example + ": examples are called first"
	case status == evidence.TimedOut || status == evidence.Died:
		return example + ", with arguments that it can finish on"
	case said == "":
		return example + `, with an "expect" that only real work would meet`
	case wantsBrowser.MatchString(said):
		return `install a browser under /usr, and point the server at it with --arg or the declaration's "launch"`
	case missingProgram.MatchString(said):
		return "install the program that it runs under /usr, or name its folder with --mount"
	case needs.MatchString(said) && addressName.MatchString(variableText.FindString(said)):
		return fmt.Sprintf("it needs an address of your own: give %s with --env", safetext.Clip(variableText.FindString(said), 64))
	case notConnected.MatchString(said):
		return "it needs a service that the sealed network cannot play: " + example + ", and run it with --live"
	case credentialWords.MatchString(said):
		return `give it a credential that it accepts with --env, or the declaration's "launch"`
	case notFound.MatchString(said):
		return example + `, after one that creates what it looks for, or with the "files" that it needs`
	}
	return example + ", with arguments that it accepts"
}
