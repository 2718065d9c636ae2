package sweep

import (
	"bytes"
	"cmp"
	_ "embed" // the page
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"saydo/internal/problem"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
)

//go:embed report.html
var page string

// Write saves the report in dir as report.html, report.json and report.csv.
func (r *Report) Write(dir string) error {
	for name, write := range map[string]func(io.Writer) error{
		"report.html": func(w io.Writer) error { return report.Overview(w, page, r) },
		"report.json": func(w io.Writer) error { return json.NewEncoder(w).Encode(r) },
		"report.csv":  r.csv,
	} {
		var buf bytes.Buffer
		if err := write(&buf); err != nil {
			return err
		}
		if err := maybe.WriteFile(filepath.Join(dir, name), buf.Bytes(), 0o644); err != nil {
			return problem.Harnessf("cannot write the report: %w", err).WithHint("run the same command with another --out; no server is measured again")
		}
	}
	return nil
}

// A Chart is a set of rates with one denominator.
type Chart struct {
	Title string
	Rates []Rate
}

// Charts returns the rates in the order in which they are shown. A rate over no servers is none.
func (r *Report) Charts() []Chart {
	return slices.DeleteFunc([]Chart{
		{"How far they got", r.Funnel}, {"Outcomes", r.Outcomes}, {"What they did", r.Behaviour}, {"Where input went", r.InputHosts},
	}, func(c Chart) bool { return len(c.Rates) == 0 || c.Rates[0].Of == 0 })
}

// WorstFirst returns the servers in the order in which a reader needs them.
func (r *Report) WorstFirst() []Result {
	order := []string{string(receipt.Inconclusive), string(receipt.Conformant), string(receipt.NotConformant)}
	return slices.SortedFunc(slices.Values(r.Servers), func(a, b Result) int {
		return cmp.Or(slices.Index(order, b.Status())-slices.Index(order, a.Status()), cmp.Compare(a.Server, b.Server))
	})
}

// Text returns the rates for a terminal.
func (r *Report) Text() string {
	var b strings.Builder
	for _, chart := range r.Charts() {
		fmt.Fprintf(&b, "%s (%s: %d)\n", chart.Title, chart.Rates[0].Denominator, chart.Rates[0].Of)
		for _, rate := range chart.Rates {
			fmt.Fprintf(&b, "  %-38s %6d of %d  %3.0f%%\n", safetext.Line(safetext.Clip(rate.Name, 80)), rate.Count, rate.Of, rate.Percent())
		}
		b.WriteString("\n")
	}
	return b.String() + report.InferredNote + "\n\n"
}

// csv leaves a cell empty where nothing is known: "no" is only said of a server that acted.
func (r *Report) csv(w io.Writer) error {
	header := strings.Fields(`server status installed started acted detail receipt purl tools tools_acted invariants established partial
		input_goes input_hosts unexamined_hosts other_hosts wrote_files ran_programs listened
		connected_locally tools_completed`)
	rows := [][]string{header}
	yes := strconv.FormatBool
	for _, result := range r.Servers {
		row := []string{
			result.Server, result.Status(), yes(isInstalled(result)), yes(isStarted(result)), yes(hasActed(result)), result.Detail(), result.Receipt,
		}
		if s := result.Summary; s != nil {
			seen := func(did bool) string {
				if !did && !hasActed(result) {
					return ""
				}
				return yes(did)
			}
			row = append(row, s.Subject.PURL, strconv.Itoa(s.Tools), strconv.Itoa(s.Acted), strconv.Itoa(s.Invariants), strconv.Itoa(s.Established),
				yes(s.Partial), s.Input(), strings.Join(s.InputHosts, " "), strings.Join(s.UnexaminedHosts, " "), strings.Join(s.OtherHosts, " "),
				seen(s.Wrote), seen(s.Ran), seen(s.Listened), seen(s.Connected))
			if !s.Format.Before(receipt.Format03) {
				row = append(row, strconv.Itoa(s.Completed))
			}
		}
		cells := make([]string, len(header))
		for i, text := range row {
			cells[i] = cell(text)
		}
		rows = append(rows, cells)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// cell keeps a spreadsheet from running text as a formula. Many locales split
// rows at semicolons, where a new cell could begin, so none is left.
func cell(text string) string {
	text = strings.ReplaceAll(safetext.Line(strings.TrimSpace(text)), ";", ",")
	if strings.IndexAny(text, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
