package browsertest

import (
	_ "embed" // the scripts
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"saydo/internal/testenv"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page that Fits checks in this folder")

var schemes = []string{"light", "dark"}

var (
	//go:embed misfits.js
	misfitsScript string
	//go:embed green.js
	greenScript string
)

// Fits fails the test if, at any of the widths, in light or dark, the page scrolls sideways, or has text that
// is off the screen, cut off, or squeezed to a few letters a line. It leaves the tab at the last width.
func (tab *Tab) Fits(name string, widths ...int64) {
	tab.Helper()
	for _, width := range widths {
		for _, scheme := range schemes {
			tab.Screen(width, scheme)
			if *screenshots != "" {
				file := fmt.Sprintf("%s-%d-%s.png", strings.NewReplacer(" ", "-", "/", "-").Replace(name), width, scheme)
				tab.Screenshot(filepath.Join(*screenshots, file))
			}
			if misfits := tab.misfits(); len(misfits) > 0 {
				tab.Errorf("%s, %d pixels wide and %s:\n%s", name, width, scheme, strings.Join(misfits, "\n"))
			}
		}
	}
}

func (tab *Tab) misfits() []string {
	tab.Helper()
	return Eval[[]string](tab, misfitsScript)
}

// Green returns the visible elements whose text, background, border or stroke is green.
func (tab *Tab) Green() []string {
	tab.Helper()
	return Eval[[]string](tab, greenScript)
}

// Accessible fails the test if axe-core finds a breach of WCAG 2.2 AA or of its own best practices.
// It runs every rule in light, and that of contrast again in dark.
func (tab *Tab) Accessible(name string) {
	tab.Helper()
	for _, breach := range tab.breaches() {
		tab.Errorf("%s: %s", name, breach)
	}
}

func (tab *Tab) breaches() (found []string) {
	tab.Helper()
	if !Eval[bool](tab, `"axe" in window`) {
		axe, err := os.ReadFile(filepath.Join(testenv.Root(), "verifier", "node_modules", "axe-core", "axe.min.js"))
		testenv.Require(tab, "axe-core, from `npm install` in the folder verifier", err)
		Eval[bool](tab, string(axe)+";true")
	}
	rules := map[string][]string{
		"light": {"wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"},
		"dark":  {"color-contrast"},
	}
	for _, scheme := range schemes {
		tab.Media("screen", scheme)
		// Preloading would fetch the page's stylesheets again, which its policy forbids.
		found = append(found, Eval[[]string](tab, `axe.run({ runOnly: %s, preload: false, resultTypes: ["violations"] })
			.then((result) => result.violations.flatMap((rule) => rule.nodes.slice(0, 3).map((node) =>
				[%s, rule.id, node.html.slice(0, 160), node.failureSummary].join(": "))))`, rules[scheme], scheme)...)
	}
	return found
}
