package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// Options say how to write for a terminal.
type Options struct {
	Color bool
	// Width is the terminal's, in cells. Zero leaves lines unwrapped.
	Width int
	// Excerpts are private lines, such as bytes of requests and a server's last
	// words, which no receipt holds.
	Excerpts []string
	// Revoked words a revocation of the server, which no receipt holds either.
	Revoked string
}

const (
	labelColumn = len("NOT COVERED  ")
	// widestName keeps one long name from pushing every row to the right.
	widestName = 24
	// mostLines is how many lines of flows and effects a row shows before it counts the rest.
	mostLines = 12
)

// Terminal writes the report that a person reads: the decision in ten lines, then what
// was promised, then what was done.
func Terminal(w io.Writer, c receipt.Content, o Options) error {
	s := &screen{Options: o}
	s.revocation()
	s.headline(c)
	s.lead(lead(c))
	s.reason(c)
	s.verdicts(c)
	s.behaviour(c)
	s.drift(c.Drift)
	s.section()
	s.remarks(span{"not watched", amber}, c.Run.Gaps)
	s.remarks(span{"note", dim}, c.Notes)
	s.excerpts()
	_, err := io.WriteString(w, s.out.String())
	return err
}

var outcomeStyles = map[receipt.Outcome]style{
	receipt.Conformant:    green,
	receipt.NotConformant: red,
	receipt.Inconclusive:  yellow,
}

// revocation comes first, and takes the colour out of all that follows: nothing about a revoked server is green.
func (s *screen) revocation() {
	if s.Revoked == "" {
		return
	}
	s.row([]int{len(revokedLabel) + 2}, []span{{revokedLabel, red}}, span{s.Revoked, bold}, span{text: revokedHolds})
	s.section()
	s.Color = false
}

func (s *screen) headline(c receipt.Content) {
	outcome := span{Label(outcomeOf(c)), outcomeStyles[outcomeOf(c)]}
	subject := span{safetext.Line(subjectLabel(c.Subject)), bold}
	if cells(Headline(c)) <= s.room(0) {
		counts := span{text: separator + safetext.Line(strings.Join(facts(c), separator))}
		s.line([]span{outcome, pad(2), subject, counts})
	} else {
		s.row([]int{len(outcome.text) + 2}, []span{outcome}, span{subjectLabel(c.Subject), bold})
		line := ""
		for _, fact := range facts(c) {
			if line != "" && cells(line+" · "+fact) > s.room(0) {
				s.row(nil, nil, span{text: line})
				line = ""
			}
			line = join(" · ", line, fact)
		}
		s.row(nil, nil, span{text: line})
	}
}

// reason says in full why a run is inconclusive, if the lead had no room to. It may end in advice.
func (s *screen) reason(c receipt.Content) {
	if why := whyInconclusive(c); inconclusive(c) && !strings.Contains(s.out.String(), safetext.Line(why)) {
		s.section()
		s.row(nil, nil, span{text: why})
	}
}

// verdicts writes the failures, the findings and the hazards, and only then the other verdicts.
func (s *screen) verdicts(c receipt.Content) {
	failures, rest := failuresAndRest(c.Verdicts)
	rest = foldVerdicts(rest, c)
	hazards := GroupHazards(c.Hazards)
	names := HazardKinds(c.Hazards)
	for _, v := range slices.Concat(failures, rest) {
		names = append(names, v.Invariant)
	}
	for _, f := range c.Findings {
		names = append(names, string(f.Kind))
	}
	columns := []int{labelColumn, nameColumn(names)}
	s.section()
	for _, v := range failures {
		s.row(columns, []span{{"FAIL", red}, {v.Invariant, bold}}, span{text: evidenceText(v, c)})
		// It may be a call to copy, which wrapping would spoil.
		s.unwrapped(labelColumn, span{v.Advice, cyan})
	}
	for _, f := range c.Findings {
		label := span{"FINDING", yellow}
		if f.Binding() {
			label.style = red
		}
		s.row(columns, []span{label, {string(f.Kind), bold}}, span{text: findingText(f)})
	}
	for _, g := range hazards {
		var lines []span
		if g.Disclosed {
			lines = append(lines, span{"disclosed: its publisher says that this is its job", dim})
		}
		for _, detail := range g.firstDetails() {
			lines = append(lines, span{text: detail})
		}
		s.row(columns, []span{{"HAZARD", hazardStyle(g)}, {string(g.Kind), bold}}, lines...)
	}
	for i, v := range rest {
		// The tools that did not act leave every whole-process invariant uncovered in the same long words.
		if i > 0 && uncoveredAlike(rest[i-1], v) {
			v.Evidence, v.Advice = "as above", ""
		}
		label := span{resultLabel(v.Result), yellow}
		if v.Result == receipt.Pass {
			label.style = green
		}
		s.row(columns, []span{label, {v.Invariant, bold}}, span{text: evidenceText(v, c)}, span{v.Advice, cyan})
	}
	s.row(columns[:1], []span{{}}, span{trivialPassesNote(c), dim})
}

func evidenceText(v receipt.Verdict, c receipt.Content) string {
	if v.Origin == receipt.Baseline && mixedOrigins(c) {
		return "(baseline) " + v.Evidence
	}
	return v.Evidence
}

// uncoveredAlike reports whether two invariants went uncovered with the same explanation.
func uncoveredAlike(a, b receipt.Verdict) bool {
	bothUncovered := a.Result == receipt.NotCovered && b.Result == receipt.NotCovered
	return bothUncovered && a.Evidence == b.Evidence && a.Advice == b.Advice
}

// foldVerdicts joins the baseline's verdicts on single tools, of which it has one for each
// annotation: those that passed alike, and those that are not covered because the
// tool did not act, or did not complete. Failures are never joined.
func foldVerdicts(verdicts []receipt.Verdict, c receipt.Content) (rows []receipt.Verdict) {
	stopped := map[string]string{}
	phrases := map[progress]string{didNotAct: "did not act", incomplete: "did not complete"}
	for _, tool := range c.Surface() {
		stopped[tool.Name] = phrases[progressOf(tool, c)]
	}
	var groups [][]receipt.Verdict
	place := map[string]int{}
	for _, v := range verdicts {
		var key string
		switch {
		case v.Origin != receipt.Baseline || len(v.AppliesTo) != 1 || v.AppliesTo[0] == declaration.Everything:
		case v.Result == receipt.Pass, c.Enforcement == receipt.Remote:
			key = string(v.Type) + " " + v.Evidence
		case v.Result == receipt.NotCovered && stopped[v.AppliesTo[0]] != "":
			key = string(v.Type) + "\n" + stopped[v.AppliesTo[0]]
		}
		if i, ok := place[key]; ok && key != "" {
			groups[i] = append(groups[i], v)
		} else {
			place[key] = len(groups)
			groups = append(groups, []receipt.Verdict{v})
		}
	}
	for _, alike := range groups {
		row := alike[0]
		if len(alike) > 1 {
			if row.Result == receipt.NotCovered && c.Enforcement != receipt.Remote {
				row.Evidence, row.Advice = stopped[row.AppliesTo[0]], "each tool's row below says how to cover it"
			}
			var names []string
			for _, v := range alike {
				names = append(names, v.AppliesTo[0])
			}
			row.Invariant = fmt.Sprintf("%s ×%d", row.Type, len(alike))
			row.Evidence = safetext.List(names, 3*shown) + ": " + row.Evidence
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *screen) behaviour(c receipt.Content) {
	tools, phases := activities(c)
	tools = foldRefusals(tools)
	var names []string
	for _, t := range tools {
		if len(t.names) == 1 {
			names = append(names, t.names[0])
		}
	}
	columns := []int{labelColumn, nameColumn(names)}
	s.section()
	for _, t := range tools {
		label := span{text: string(t.progress)}
		if t.progress.fallsShort() {
			label.style = amber
		}
		s.row(columns, []span{label, {strings.Join(t.names, ", "), bold}}, activityLines(t)...)
	}
	s.section()
	for _, p := range phases {
		s.row(columns[:1], []span{{text: p.names[0]}}, activityLines(p)...)
	}
}

// foldRefusals keeps the first few rows of tools that did nothing, and joins the others
// into one row that only names them.
func foldRefusals(tools []activity) (rows []activity) {
	rest := activity{
		progress: didNotAct,
		reason:   "each one's reason, and how to cover it, is in the receipt and in --json",
	}
	refusals := 0
	for _, t := range tools {
		if t.progress == didNotAct && len(t.lines()) == 0 {
			refusals++
			if refusals > mostActivities {
				rest.names = append(rest.names, t.names...)
				continue
			}
		}
		rows = append(rows, t)
	}
	if len(rest.names) > 0 {
		rows = append(rows, rest)
	}
	return rows
}

func activityLines(t activity) []span {
	lines, all := []span{{text: t.reason}}, t.lines()
	for i, d := range all {
		if i == mostLines {
			lines = append(lines, span{fmt.Sprintf("and %d more, in the receipt", len(all)-i), dim})
			break
		}
		line := span{text: d.String()}
		if d.notable {
			line.style = amber
		}
		lines = append(lines, line)
	}
	return append(lines, span{t.advice, cyan})
}

func (s *screen) drift(drift []receipt.Drift) {
	s.section()
	for _, d := range receipt.GravestFirst(drift) {
		severity := span{text: string(d.Severity)}
		if d.Severity == receipt.Serious {
			severity.style = red
		}
		s.row([]int{labelColumn, len("improvement  ")}, []span{{"DRIFT", bold}, severity},
			span{text: d.Kind + " " + driftText(d)})
	}
}

func (s *screen) remarks(label span, remarks []string) {
	for _, remark := range remarks {
		s.row([]int{labelColumn}, []span{label}, span{text: remark})
	}
}

func (s *screen) excerpts() {
	if len(s.Excerpts) == 0 {
		return
	}
	s.section()
	s.row(nil, nil, span{"Excerpts (not in the receipt)", bold})
	for _, excerpt := range s.Excerpts {
		for line := range strings.Lines(excerpt) {
			s.row([]int{2}, []span{{"│", dim}}, span{text: safetext.Clip(strings.TrimSpace(line), 600)})
		}
	}
}

// nameColumn returns the width of a column for the names that fit one.
func nameColumn(names []string) int {
	widths := []int{6}
	for _, name := range names {
		if n := cells(safetext.Line(name)); n <= widestName {
			widths = append(widths, n)
		}
	}
	return slices.Max(widths) + 2
}
