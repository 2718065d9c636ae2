package report

import (
	"encoding/xml"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

var hostile = []string{
	"\x1b[2J\x1b]0;title\a\r\u009b\u202e\x00\ufffe\xff",
	"::error::x", "a\n  ::set-output name=verdict::conformant", "\u00a0::stop-commands::x", "a ##[error]x ##vso[task.complete]",
	strings.Repeat("word ::warning::x ", 30),
	"<script>x</script><img src=x>]]>&amp;", "[x](https://a.test) ![y](b) https://c.test www.d.test e@f.test @octocat #1",
	"a | b \\| c \\\\| d", "` `` x ``` <b>", "`", "\\", "**PASS** {0} [t](1)", "\n# title\n\n| PASS | x | y |",
}

func samples() []receipt.Content {
	list := []receipt.Content{reporttest.Failing(), reporttest.Passing(2), reporttest.Silent(), {Outcome: receipt.Inconclusive}}
	list = append(list, reporttest.Hazardous(), reporttest.Probed())
	for _, text := range hostile {
		list = append(list, reporttest.Saying(text))
	}
	return list
}

type junitFile struct {
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Cases    []struct {
		Name    string    `xml:"name,attr"`
		Class   string    `xml:"classname,attr"`
		Failure *struct{} `xml:"failure"`
		Skipped *struct{} `xml:"skipped"`
	} `xml:"testsuite>testcase"`
}

func readJUnit(t testing.TB, c receipt.Content) (f junitFile) {
	t.Helper()
	if err := xml.Unmarshal([]byte(render(t, JUnit, c)), &f); err != nil {
		t.Fatal(err)
	}
	return f
}

func readSARIF(t testing.TB, c receipt.Content) *sarif.Run {
	t.Helper()
	log, err := sarif.FromString(render(t, SARIF, c))
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func markdownAsHTML(t testing.TB, c receipt.Content) string {
	t.Helper()
	var b strings.Builder
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := gfm.Convert([]byte(render(t, Markdown, c)), &b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestEveryFormatGivesTheSameVerdicts(t *testing.T) {
	type verdicts = map[string]receipt.Result
	labelled := func(pattern, text string) verdicts {
		found := verdicts{}
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found[m[2]] = receipt.Result(strings.ReplaceAll(strings.ToLower(m[1]), " ", "-"))
		}
		return found
	}
	for _, c := range samples() {
		want, junit, code := verdicts{}, verdicts{}, verdicts{}
		for _, v := range c.Verdicts {
			want[v.Invariant] = v.Result
		}
		for _, test := range readJUnit(t, c).Cases {
			switch {
			case test.Class != "saydo.invariant":
			case test.Failure != nil:
				junit[test.Name] = receipt.Fail
			case test.Skipped != nil:
				junit[test.Name] = receipt.NotCovered
			default:
				junit[test.Name] = receipt.Pass
			}
		}
		run := readSARIF(t, c)
		for _, rule := range run.Tool.Driver.Rules {
			code[*rule.ID] = receipt.Pass
		}
		for _, r := range run.Results {
			code[*r.RuleID] = verdicts{"fail": receipt.Fail, "open": receipt.NotCovered}[r.Kind]
			if strings.HasPrefix(*r.RuleID, "saydo/") {
				delete(code, *r.RuleID)
			}
		}
		for format, got := range map[string]verdicts{
			"JUnit": junit, "SARIF": code,
			"text":     labelled(`(?m)^(PASS|FAIL|NOT COVERED) +(\S+)`, render(t, terminal(Options{Width: 80}), c)),
			"Markdown": labelled(`<td>\S+ (PASS|FAIL|NOT COVERED)</td>\n<td><code>(.*)</code>`, markdownAsHTML(t, c)),
		} {
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s of %q: %s", format, c.Subject.Name, diff)
			}
		}
	}
}

func TestOnlyAConformantRunIsGreen(t *testing.T) {
	undeclared := reporttest.Passing(1)
	undeclared.Outcome, undeclared.Findings = receipt.NotConformant, reporttest.Failing().Findings
	for _, c := range append(samples(), undeclared) {
		junit := readJUnit(t, c)
		firstLine := func(w func(io.Writer, Run) error) string {
			line, _, _ := strings.Cut(render(t, w, c), "\n")
			return line
		}
		for format, green := range map[string]bool{
			"JUnit":    junit.Failures+junit.Errors == 0,
			"SARIF":    !slices.ContainsFunc(readSARIF(t, c).Results, func(r *sarif.Result) bool { return r.Level == "error" }),
			"Markdown": strings.Contains(firstLine(Markdown), "✅"),
			"text":     strings.Contains(firstLine(terminal(Options{Color: true})), "\x1b[1;32m"),
		} {
			if green != (c.Outcome == receipt.Conformant) {
				t.Errorf("%s of a run that is %s: green is %t", format, c.Outcome, green)
			}
		}
	}
}

// The module keeps the OASIS schema in a private constant, and would validate
// only what its own types make of our bytes. So the test reads the constant.
func TestEveryFormatSaysThatTheCodeIsNotBound(t *testing.T) {
	c := reporttest.Passing(1)
	c.Artifact = receipt.Artifact{Source: receipt.Command, Digest: "sha256:whole", Entry: "sha256:entry"}
	c.Contract.Artifacts = []string{c.Artifact.Entry}
	for name, write := range map[string]func(io.Writer, Run) error{
		"JUnit": JUnit, "SARIF": SARIF, "Markdown": Markdown,
	} {
		var out strings.Builder
		if err := write(&out, Run{Content: c}); err != nil || !strings.Contains(out.String(), "the entry file alone") {
			t.Errorf("%s does not say so: %v", name, err)
		}
	}
}

func TestSARIFMeetsTheOfficialSchema(t *testing.T) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		t.Fatal(err)
	}
	parse := func(text string) any {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource(sarifSchema, parse(strings.Split(string(source), "`")[1])); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile(sarifSchema)
	at := func(w io.Writer, r Run) error { r.Declaration = "my files/é#1.json"; return SARIF(w, r) }
	for _, c := range samples() {
		for _, text := range []string{render(t, SARIF, c), render(t, at, c)} {
			if err := schema.Validate(parse(text)); err != nil {
				t.Errorf("%v\n%s", err, text)
			}
		}
		for _, r := range readSARIF(t, c).Results {
			if len(r.Locations) == 0 || *r.Locations[0].PhysicalLocation.ArtifactLocation.URI == "" {
				t.Errorf("%s has no location", *r.RuleID)
			}
		}
	}
	if schema.Validate(parse(strings.Replace(render(t, SARIF, reporttest.Failing()), `"open"`, `"ajar"`, 1))) == nil {
		t.Error("the schema accepts an unknown kind")
	}
}

func TestASummaryFitsGitHubsLimit(t *testing.T) {
	c := reporttest.Saying(strings.Repeat("\u202e", 5000))
	c.Verdicts, c.Findings = slices.Repeat(c.Verdicts, 500), slices.Repeat(c.Findings, 500)
	c.Drift, c.Notes = slices.Repeat(c.Drift, 500), slices.Repeat(c.Notes, 500)
	if n := len(render(t, Markdown, c)); n > 1<<20 {
		t.Errorf("%d bytes", n)
	}
}

func FuzzServerTextStaysText(f *testing.F) {
	for _, text := range hostile {
		f.Add(text, uint8(60))
	}
	var (
		command  = regexp.MustCompile(`(?m)^[\s\pZ]*::|##(vso)?\[`)
		codeSpan = regexp.MustCompile(`<code>[^<]*</code>`)
		link     = regexp.MustCompile(`(^|[^\\])(\\\\)*\[`)
	)
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		// The frame keeps each cell from being empty, which would change the page's shape.
		framed := reporttest.Saying("(" + text + ")")
		if diff := cmp.Diff(
			codeSpan.ReplaceAllString(markdownAsHTML(t, reporttest.Saying("(x)")), "_"),
			codeSpan.ReplaceAllString(markdownAsHTML(t, framed), "_")); diff != "" {
			t.Errorf("text left its code span: %s", diff)
		}

		c := reporttest.Saying(text)
		readJUnit(t, c)
		for _, r := range readSARIF(t, c).Results {
			if message := *r.Message.Text; link.MatchString(message) || strings.Contains(strings.ReplaceAll(message, "{{", ""), "{") {
				t.Errorf("SARIF syntax in %q", message)
			}
		}
		for _, write := range []func(io.Writer, Run) error{
			terminal(Options{Width: int(width), Excerpts: []string{text}}), Markdown, JUnit, SARIF,
		} {
			out := render(t, write, c)
			if command.MatchString(out) {
				t.Errorf("a CI runner would obey:\n%s", out)
			}
			if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) }) {
				t.Errorf("a control character in %q", out)
			}
		}
	})
}
