package sweep

import (
	"bytes"
	"cmp"
	_ "embed" // the page
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"saydo/internal/problem"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
)

//go:embed report.html
var page string

// PageName is the name of the report's page.
const PageName = "report.html"

// Write saves the report in dir as report.html, report.json and report.csv.
func (r *Report) Write(dir string) error {
	for name, write := range map[string]func(io.Writer) error{
		PageName:      func(w io.Writer) error { return report.Overview(w, page, r) },
		"report.json": func(w io.Writer) error { return json.NewEncoder(w).Encode(r) },
		"report.csv":  r.csv,
	} {
		var buf bytes.Buffer
		if err := write(&buf); err != nil {
			return err
		}
		if err := maybe.WriteFile(filepath.Join(dir, name), buf.Bytes(), 0o644); err != nil {
			return problem.Harnessf("cannot write the report: %w", err).
				WithHint("run the same command with another --out; no server is measured again")
		}
	}
	return nil
}

// A Chart is a set of rates with one denominator.
type Chart struct {
	Title string
	Rates []Rate
}

// Charts returns the rates in the order in which they are shown. It leaves out a
// chart whose denominator is 0.
func (r *Report) Charts() []Chart {
	return slices.DeleteFunc([]Chart{
		{"How far they got", r.Funnel},
		{"Outcomes", r.Outcomes},
		{"Hazards", r.Hazards},
		{"What they did", r.Behaviour},
		{"Where input went", r.InputHosts},
	}, func(c Chart) bool { return len(c.Rates) == 0 || c.Rates[0].Of == 0 })
}

// WorstFirst returns the servers in the order in which a reader needs them.
func (r *Report) WorstFirst() []Result {
	order := []string{
		string(receipt.Inconclusive), string(receipt.Conformant), string(receipt.NotConformant), statusRevoked,
	}
	return slices.SortedFunc(slices.Values(r.Servers), func(a, b Result) int {
		byOutcome := slices.Index(order, b.Status()) - slices.Index(order, a.Status())
		return cmp.Or(byOutcome, b.hazards()-a.hazards(), cmp.Compare(a.Server, b.Server))
	})
}

func (r Result) hazards() int {
	if r.Summary == nil {
		return 0
	}
	return len(r.Summary.Hazards)
}

// Text returns the rates for a terminal.
func (r *Report) Text() string {
	var b strings.Builder
	for _, chart := range r.Charts() {
		fmt.Fprintf(&b, "%s (%s: %d)\n", chart.Title, chart.Rates[0].Denominator, chart.Rates[0].Of)
		for _, rate := range chart.Rates {
			name := safetext.Line(safetext.Clip(rate.Name, 80))
			fmt.Fprintf(&b, "  %-38s %6d of %d  %3.0f%%\n", name, rate.Count, rate.Of, rate.Percent())
		}
		b.WriteString("\n")
	}
	return b.String() + report.InferredNote + "\n\n"
}
