package search

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
)

var (
	wantsBrowser = regexp.MustCompile(`(?i)(browser|chrom\w+)[^\n]{0,80}(not (found|installed)|doesn't exist|does not exist)|(could not|cannot|can't|unable to|failed to) (find|launch|locate)[^\n]{0,40}(browser|chrom)|Protocol error[^\n]{0,40}Target closed|Missing X server|No usable sandbox`)
	browserFlag  = regexp.MustCompile(`(?i)--(?:executable|browser|chrom\w+?)-?(?:path|executable|binary)\b`)
	browserEnv   = regexp.MustCompile(`\b(?:[A-Z_]*EXECUTABLE_PATH|[A-Z_]*(?:BROWSER|CHROME|CHROMIUM)_(?:PATH|BIN|BINARY|EXECUTABLE))\b`)
	// The sandbox has no display, and a browser cannot build a sandbox of its own inside it.
	browserModes = regexp.MustCompile(`(?m)(?:^|[|*-])[\s` + "`" + `*]*(--headless|--no-sandbox)\b`)
	// forwardingFlag hands its value to the browser.
	forwardingFlag = regexp.MustCompile(`(?i)--(?:browser|chrome|chromium|launch)-?args?\b`)
	browsers       = []string{"chromium", "chromium-browser", "google-chrome", "chrome"}
)

func (s *searcher) withBrowser(ctx context.Context, launch declaration.Launch, refusal string) declaration.Launch {
	text := refusal + "\n" + s.docs.text
	browser := s.findBrowser()
	explained := (browserFlag.MatchString(text) || browserEnv.MatchString(text)) && len(modeFlags(text)) == 2
	if browser != "" && !explained && !slices.Contains(launch.Args, browser) {
		text += "\n" + s.readHelp(ctx, launch)
	}
	return s.pointAtBrowser(launch, text)
}

// pointAtBrowser uses the flag or variable that a text offers for a browser's path.
func (s *searcher) pointAtBrowser(launch declaration.Launch, text string) declaration.Launch {
	browser, flag, variable := s.findBrowser(), browserFlag.FindString(text), browserEnv.FindString(text)
	switch {
	case browser == "" || slices.Contains(launch.Args, browser):
	case flag != "":
		modes := slices.DeleteFunc(modeFlags(text), func(mode string) bool {
			name, _, _ := strings.Cut(mode, "=")
			return s.bounds.gives(name)
		})
		return withArgs(launch, append([]string{flag, browser}, modes...)...)
	case variable != "" && !s.bounds.gives(variable):
		launch.Env = with(launch.Env, variable, browser)
	}
	return launch
}

// modeFlags returns the flags that a text offers for a browser with no window and no sandbox of its own.
func modeFlags(text string) []string {
	flags := unique(captures(browserModes, text))
	if forward := forwardingFlag.FindString(text); forward != "" {
		flags = append(slices.DeleteFunc(flags, func(flag string) bool { return flag == "--no-sandbox" }), forward+"=--no-sandbox")
	}
	return flags
}

// findBrowser looks in the system's folders on the server's PATH, which are the same inside the sandbox.
func (s *searcher) findBrowser() string {
	program, err := s.setup.Server.Program("")
	if err != nil {
		return ""
	}
	for _, entry := range program.Env {
		search, ok := strings.CutPrefix(entry, "PATH=")
		for folder := range strings.SplitSeq(search, ":") {
			for _, name := range browsers {
				if ok && (evidence.Within(folder, "/usr") || folder == "/bin") {
					if _, err := os.Stat(path.Join(folder, name)); err == nil {
						return path.Join(folder, name)
					}
				}
			}
		}
	}
	return ""
}
