package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// Headline counts the servers by status, the gravest first.
func (r *Report) Headline() string {
	var parts []string
	for _, status := range gravestFirst {
		if n := r.Count(status); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.ReplaceAll(string(status), "-", " ")))
		}
	}
	hazardous := slices.DeleteFunc(slices.Clone(r.Servers), func(s Server) bool { return s.hazards() == 0 })
	if len(hazardous) > 0 {
		parts = append(parts, fmt.Sprintf("%d with hazards", len(hazardous)))
	}
	if len(r.Problems) > 0 {
		parts = append(parts, safetext.Count(len(r.Problems), "file")+" not read")
	}
	return strings.TrimSuffix(safetext.Count(len(r.Servers), "server")+": "+strings.Join(parts, ", "), ": ")
}

// WorstFirst returns the servers in the order in which a reader needs them.
func (r *Report) WorstFirst() []Server {
	return slices.SortedStableFunc(slices.Values(r.Servers), func(a, b Server) int {
		byStatus := slices.Index(gravestFirst, a.Status) - slices.Index(gravestFirst, b.Status)
		return cmp.Or(byStatus, b.hazards()-a.hazards())
	})
}

func (s Server) hazards() int {
	if s.Summary == nil {
		return 0
	}
	return len(s.Summary.Hazards)
}

// Starts returns the entry's command, address or bundle, with no credential in it.
func (s Server) Starts() string {
	return cmp.Or(strings.Join(append([]string{s.Command}, s.Args...), " "), s.URL, s.Bundle)
}

// Runs returns the package and version that ran, or else what the entry says.
func (s Server) Runs() string {
	switch {
	case s.Summary == nil:
		return s.Starts()
	case s.Remote: // It may call itself anything, or list nothing.
		return s.URL
	}
	label := strings.TrimSpace(s.Summary.Subject.Name + " " + report.ShortVersion(s.Summary.Subject))
	if s.Summary.Origin != "" {
		label += " (" + s.Summary.Origin + ")"
	}
	return label
}

// Operations says what one of the server's flows asked of its host.
func (Server) Operations(f receipt.Flow) []string { return report.Operations(f) }

// Host names the host of one of the server's flows, and marks one that is not the backend's.
func (Server) Host(f receipt.Flow) string { return report.Host(f) }

// Table writes the report for a terminal: one row a server, then what each row leaves out.
func (r *Report) Table(w io.Writer) error {
	rows := [][]string{{"SERVER", "RUNS", "OUTCOME", "COVERAGE", "INVARIANTS", "INPUT GOES", "CHANGED", "HAZARDS"}}
	var notes strings.Builder
	for _, s := range r.WorstFirst() {
		rows = append(rows, s.row())
		notes.WriteString(s.notes())
	}
	if slices.ContainsFunc(r.Servers, func(s Server) bool { return s.Summary != nil }) {
		fmt.Fprintf(&notes, "\n%s\n", report.InferredNote)
	}
	_, err := fmt.Fprintf(w, "%s\n\n%s%s", r.Headline(), table(rows, cellWidth), notes.String())
	return err
}

func (s Server) row() []string {
	hazards, coverage, established, input := "unknown", "none", "-", "unknown"
	if s.Summary != nil {
		established = s.Summary.Counts().Established
		hazards, coverage, input = s.Summary.HazardNames(), s.Summary.Coverage(), s.Summary.Input()
		if s.Summary.Partial && s.Summary.Started {
			coverage += ", partial"
		}
	}
	changed := cmp.Or(s.Changed(), "-")
	return []string{s.Name, s.Runs(), report.Label(s.Status), coverage, established, input, changed, hazards}
}

// notes returns a paragraph of what the server's row leaves out, or "".
func (s Server) notes() string {
	lines := append([]string{s.Reason, s.Hint}, s.Notes...)
	var nextSteps []string
	if s.Summary != nil {
		lines, nextSteps = append(lines, s.Summary.Failures...), s.Summary.NextSteps
		lines = append(lines, s.Summary.Counts().Hazards)
		for _, g := range s.Summary.HazardGroups() {
			lines = append(lines, "hazard "+g.String())
		}
	}
	for _, c := range s.Changes {
		lines = append(lines, fmt.Sprintf("changed (%s): %s: %s", c.Severity, c.Subject, c.Detail))
	}
	lines = append(lines, s.Excerpts...)
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	if len(lines) == 0 || s.Status == Disabled {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\n  %s (%s)\n", safe(s.Name, cellWidth), safe(s.File, lineWidth))
	for _, line := range lines[:min(len(lines), shownNotes)] {
		fmt.Fprintf(&b, "    - %s\n", safe(line, lineWidth))
	}
	if len(lines) > shownNotes {
		fmt.Fprintf(&b, "    - and %d more, on the page\n", len(lines)-shownNotes)
	}
	for _, step := range nextSteps {
		fmt.Fprintf(&b, "    next, for %s\n", safetext.Line(step))
	}
	return b.String()
}

// Listing writes what [List] found.
func (r *Report) Listing(w io.Writer) error {
	var b strings.Builder
	for _, file := range r.Files {
		var rows [][]string
		for _, s := range r.Servers {
			if s.File != file {
				continue
			}
			starts := s.Starts()
			if s.Permit != "" {
				starts += " (protected)"
			} else if s.Reason != "" {
				starts = strings.TrimSpace(starts + " (not covered: " + s.Reason + ")")
			}
			rows = append(rows, []string{s.Name, starts})
		}
		servers := safetext.Count(len(rows), "server")
		fmt.Fprintf(&b, "%s in %s\n%s\n", servers, safe(file, lineWidth), table(rows, lineWidth))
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
