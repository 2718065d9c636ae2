package manual

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
)

// constantsOf matches the values of the string constants of some types.
func constantsOf(types string) string { return `(?m)^\t\w+ +(?:` + types + `) += "([^"]+)"` }

// templateLabels matches the fixed text of a table's headings, of a list's terms and of a pill.
const templateLabels = `(?:<th[^>]*>|<dt>|class="pill[^"]*">)([A-Za-z][A-Za-z ]*)<`

// vocabulary says where the source spells the reports' fixed words. A word is the first group of a pattern.
var vocabulary = []struct{ files, pattern string }{
	{"receipt/*.go", constantsOf("Outcome|Enforcement|Result|Origin|Relation|EffectKind|FindingKind|Severity")},
	{"receipt/*.go", constantsOf("HazardKind|Phase")},
	{"internal/verify/drift/drift.go", `"(\w+-drift)"`},
	{"internal/judge/*.go", `"((?:credentials|definitions|output|recipients|arguments|guards)\.[a-z-]+)"`},
	{"internal/report/progress.go", constantsOf("progress")},
	{"internal/report/report.go", `list = append\(list, "([^"]+)"`},
	{"internal/report/lead.go", `"([A-Z][a-z]+(?: [a-z]+)?)"`},
	{"internal/report/terminal.go", `"([A-Z][A-Z ]+)"`},
	{"internal/report/summary.go", `return "([a-z ]+)"`},
	{"internal/report/operations.go", `: +"([a-z ]+)"`},
	{"internal/jobs/audit/*.go", constantsOf("Status")},
	{"internal/jobs/audit/*.go", `"([A-Z][A-Z ]+)"`},
	{"internal/jobs/*/*.html", templateLabels},
	{"internal/jobs/sweep/*.go", constantsOf("Ending")},
	{"internal/registry/status/*.go", constantsOf("Verdict")},
	{"internal/registry/status/text.go", `\blines?\("([^"]+)"`},
	{"internal/registry/web/*.html", templateLabels},
	{"verifier/src/run.js", `(?:pill\("[\w.]+", |section\(|(?m:^) +\[)"([^"]+)"`},
}

// plainWords mean in a report what they mean anywhere.
var plainWords = []string{
	"advice", "after revocation", "cause", "code", "could be", "counts", "declared by", "dependencies", "did not start",
	"failed", "format", "input", "limits", "listed nothing", "missing", "not read", "not the published package", "note",
	"notes", "options", "previous receipt", "record", "run at", "same as", "saydo", "serious drift", "server",
	"shown above", "since revoked", "summary", "to check it", "untrusted issuer", "watched", "where input went",
}

// term spells a word in one way, whatever its case, its hyphens and its number.
func term(word string) string {
	return strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(strings.TrimSpace(word), "-", " ")), "s")
}

func TestTheGlossaryHasEveryWordOfTheReports(t *testing.T) {
	glossary := open(t, "docs/glossary.md")
	known := map[string]bool{}
	for _, n := range nodes[ast.Node](glossary.tree) {
		if n.Kind() == ast.KindEmphasis || n.Kind() == ast.KindCodeSpan {
			known[term(glossary.words(n))] = true
		}
	}
	for _, source := range vocabulary {
		words := wordsIn(t, source.files, regexp.MustCompile(source.pattern))
		if len(words) == 0 {
			t.Errorf("%s has no match for %s: where are those words now?", source.files, source.pattern)
		}
		for _, word := range words {
			if !known[term(word)] && !slices.Contains(plainWords, strings.ToLower(word)) {
				t.Errorf("%s prints %q. Use a word of docs/glossary.md, or add this one there in bold", source.files, word)
			}
		}
	}
}

func wordsIn(t *testing.T, files string, pattern *regexp.Regexp) []string {
	names, err := fs.Glob(repository(), files)
	must(t, err)
	var words []string
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		for _, match := range pattern.FindAllSubmatch(read(t, name), -1) {
			words = append(words, string(match[1]))
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
