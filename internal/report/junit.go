package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"saydo/internal/safetext"
	"saydo/receipt"
)

// junitCounts are the attributes that the schema of Jenkins allows on both a suite and the root.
type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
	Output    string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test case for each hazard, invariant and finding. A hazard is skipped,
// and so are an invariant that was not covered, a tool that a conformant run does not
// cover, and code that the declaration does not bind. CI systems show a suite of skips as
// green, so an inconclusive run also gets a case with an error, and a revoked server one that fails.
func JUnit(w io.Writer, r Run) error {
	c := r.Content
	suite := junitSuite{
		Name:      safetext.Line(subjectLabel(c.Subject)),
		Timestamp: c.GeneratedAt.UTC().Format("2006-01-02T15:04:05"),
		Output:    strings.Join(append([]string{r.headline()}, remoteLimits(c)...), "\n"),
	}
	// The label keeps a server's text from the start of a line, for tools that
	// print these into a CI log.
	problem := func(label, text, advice string) *junitProblem {
		return &junitProblem{
			Message: label + ": " + safetext.Line(text),
			Text:    label + ": " + safetext.Line(join("; ", text, advice)),
		}
	}
	if r.Revoked != "" {
		suite.Cases = append(suite.Cases, junitCase{
			Name: "revocation", Class: "saydo.run", Failure: problem(revokedLabel, r.Revoked, ""),
		})
		suite.Failures++
	}
	for _, h := range c.Hazards {
		suite.Cases = append(suite.Cases, junitCase{
			Name: safetext.Line(string(h.Kind) + " " + hazardOwner(h)), Class: "saydo.hazard",
			Skipped: problem("HAZARD", hazardText(h), ""),
		})
		suite.Skipped++
	}
	for _, v := range worstFirst(c.Verdicts) {
		test := junitCase{Name: safetext.Line(v.Invariant), Class: "saydo.invariant"}
		if v.Origin == receipt.Baseline && mixedOrigins(c) {
			test.Class = "saydo.baseline"
		}
		switch label := resultLabel(v.Result); v.Result {
		case receipt.Pass:
			test.Output = label + ": " + safetext.Line(v.Evidence)
		case receipt.Fail:
			test.Failure = problem(label, v.Evidence, v.Advice)
			suite.Failures++
		default:
			test.Skipped = problem(label, v.Evidence, v.Advice)
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	for _, f := range c.Findings {
		name := strings.TrimSpace(string(f.Kind) + " " + f.Tool)
		test := junitCase{Name: safetext.Line(name), Class: "saydo.finding"}
		if f.Binding() {
			test.Failure = problem("FINDING", findingText(f), "")
			suite.Failures++
		} else {
			test.Skipped = problem("FINDING", findingText(f), "")
			suite.Skipped++
		}
		suite.Cases = append(suite.Cases, test)
	}
	for _, tool := range uncovered(c) {
		suite.Cases = append(suite.Cases, junitCase{
			Name: safetext.Line(tool.Name), Class: "saydo.coverage",
			Skipped: problem("NOT COVERED", shortfall(tool, c), ""),
		})
		suite.Skipped++
	}
	if why := c.Unbound(); why != "" {
		suite.Cases = append(suite.Cases, junitCase{
			Name: "binding", Class: "saydo.run", Skipped: problem("NOT COVERED", why, ""),
		})
		suite.Skipped++
	}
	if inconclusive(c) {
		suite.Cases = append(suite.Cases, junitCase{
			Name: "outcome", Class: "saydo.run", Error: problem(Label(outcomeOf(c)), whyInconclusive(c), ""),
		})
		suite.Errors++
	}
	suite.Tests, suite.Time = len(suite.Cases), fmt.Sprintf("%.3f", r.Took.Seconds())
	numberNamesakes(suite.Cases)

	root := junitReport{Name: "SayDo", junitCounts: suite.junitCounts, Suite: suite}
	data, err := xml.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	return err
}

// numberNamesakes keeps cases apart for the CI systems that show one case of each name.
func numberNamesakes(cases []junitCase) {
	seen := map[[2]string]int{}
	for i, test := range cases {
		key := [2]string{test.Class, test.Name}
		seen[key]++
		if seen[key] > 1 {
			cases[i].Name += fmt.Sprintf(" (%d)", seen[key])
		}
	}
}
