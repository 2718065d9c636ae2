package audit

import (
	"cmp"
	_ "embed" // the page
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
)

//go:embed page.html
var page string

// Page writes the report as one HTML file.
func (r *Report) Page(w io.Writer) error { return report.Overview(w, page, r) }

// Headline counts the servers by status, the gravest first.
func (r *Report) Headline() string {
	var parts []string
	for _, status := range gravestFirst {
		if n := r.Count(status); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ReplaceAll(string(status), "-", " ")))
		}
	}
	if len(r.Problems) > 0 {
		parts = append(parts, safetext.Count(len(r.Problems), "file")+" not read")
	}
	return strings.TrimSuffix(safetext.Count(len(r.Servers), "server")+": "+strings.Join(parts, ", "), ": ")
}

// WorstFirst returns the servers in the order in which a reader needs them.
func (r *Report) WorstFirst() []Server {
	return slices.SortedStableFunc(slices.Values(r.Servers), func(a, b Server) int {
		return slices.Index(gravestFirst, a.Status) - slices.Index(gravestFirst, b.Status)
	})
}

// Starts returns the entry's command or address, with no credential in it.
func (s Server) Starts() string {
	return cmp.Or(strings.Join(append([]string{s.Command}, s.Args...), " "), s.URL)
}

// Runs returns the package and version that ran, or else what the entry says.
func (s Server) Runs() string {
	if s.Summary == nil {
		return s.Starts()
	}
	return strings.TrimSpace(s.Summary.Subject.Name + " " + s.Summary.Subject.Version)
}

// Operations says what one of the server's flows asked of its host.
func (Server) Operations(f receipt.Flow) []string { return report.Operations(f) }

// Table writes the report for a terminal: one row a server, then what each row leaves out.
func (r *Report) Table(w io.Writer) error {
	rows := [][]string{{"SERVER", "RUNS", "OUTCOME", "COVERAGE", "INPUT GOES", "CHANGED"}}
	var notes strings.Builder
	for _, s := range r.WorstFirst() {
		row := []string{s.Name, s.Runs(), report.Label(s.Status), "none", "unknown", cmp.Or(s.Changed(), "-")}
		lines := []string{s.Reason, s.Hint}
		if sum := s.Summary; sum != nil {
			row[3], row[4], lines = sum.Coverage(), sum.Input(), append(lines, sum.Failures...)
			if sum.Partial && sum.Started {
				row[3] += ", partial"
			}
		}
		for _, c := range s.Changes {
			lines = append(lines, fmt.Sprintf("changed (%s): %s: %s", c.Severity, c.Subject, c.Detail))
		}
		rows, lines = append(rows, row), append(lines, s.Excerpts...)
		if lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" }); len(lines) > 0 && s.Status != Disabled {
			fmt.Fprintf(&notes, "\n  %s (%s)\n", safe(s.Name, cellWidth), safe(s.File, lineWidth))
			for _, line := range lines[:min(len(lines), shownNotes)] {
				fmt.Fprintf(&notes, "    - %s\n", safe(line, lineWidth))
			}
			if len(lines) > shownNotes {
				fmt.Fprintf(&notes, "    - and %d more, on the page\n", len(lines)-shownNotes)
			}
		}
	}
	if slices.ContainsFunc(r.Servers, func(s Server) bool { return s.Summary != nil }) {
		fmt.Fprintf(&notes, "\n%s\n", report.InferredNote)
	}
	_, err := fmt.Fprintf(w, "%s\n\n%s%s", r.Headline(), table(rows, cellWidth), notes.String())
	return err
}

// Listing writes what [List] found.
func (r *Report) Listing(w io.Writer) error {
	var b strings.Builder
	for _, file := range r.Files {
		var rows [][]string
		for _, s := range r.Servers {
			if s.File == file && s.Reason != "" {
				rows = append(rows, []string{s.Name, strings.TrimSpace(s.Starts() + " (not covered: " + s.Reason + ")")})
			} else if s.File == file {
				rows = append(rows, []string{s.Name, s.Starts()})
			}
		}
		fmt.Fprintf(&b, "%s in %s\n%s\n", safetext.Count(len(rows), "server"), safe(file, lineWidth), table(rows, lineWidth))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

const (
	cellWidth  = 56
	lineWidth  = 400
	shownNotes = 8
)

// safe makes text fit to begin a line, where a CI runner would obey "::" even after spaces.
func safe(text string, width int) string {
	if text = safetext.Line(safetext.Excerpt(text, width)); strings.HasPrefix(text, "::") {
		return `\` + text
	}
	return text
}

func table(rows [][]string, width int) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, text := range row {
			row[i] = safe(text, width)
		}
		fmt.Fprintln(w, "  "+strings.Join(row, "\t"))
	}
	_ = w.Flush() // A Builder takes everything.
	return b.String()
}
