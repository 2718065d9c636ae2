package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"saydo/internal/plain"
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
}

const (
	labelColumn = len("NOT COVERED  ")
	// widestName keeps one long name from pushing every row to the right.
	widestName = 28
	// mostDeeds is how many flows and effects a story tells before it counts the rest.
	mostDeeds = 12
)

// Terminal writes the report that a person reads: the answer first, then what
// was promised, then what was done.
func Terminal(w io.Writer, c receipt.Content, o Options) error {
	s := &screen{Options: o}
	s.headline(c)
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

func (s *screen) headline(c receipt.Content) {
	outcome := span{outcomeLabel(c.Outcome), yellow}
	if !inconclusive(c) {
		outcome.style = map[receipt.Outcome]style{receipt.Conformant: green, receipt.NotConformant: red}[c.Outcome]
	}
	subject := span{Safe(subjectLabel(c.Subject)), bold}
	if cells(Headline(c)) <= s.room(0) {
		s.line([]span{outcome, pad(2), subject, {text: separator + Safe(strings.Join(facts(c), separator))}})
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
	if inconclusive(c) {
		s.row(nil, nil, span{text: whyInconclusive(c)})
	}
}

func (s *screen) verdicts(c receipt.Content) {
	var names []string
	for _, v := range c.Verdicts {
		names = append(names, v.Invariant)
	}
	for _, f := range c.Findings {
		names = append(names, string(f.Kind))
	}
	columns := []int{labelColumn, nameColumn(names)}
	s.section()
	for _, v := range worstFirst(c.Verdicts) {
		label := span{resultLabel(v.Result), yellow}
		switch v.Result {
		case receipt.Pass:
			label.style = green
		case receipt.Fail:
			label.style = red
		}
		s.row(columns, []span{label, {v.Invariant, bold}}, span{text: v.Evidence}, span{v.Advice, cyan})
	}
	s.section()
	for _, f := range c.Findings {
		label := span{"FINDING", yellow}
		if binding(f) {
			label.style = red
		}
		s.row(columns, []span{label, {string(f.Kind), bold}}, span{text: findingText(f)})
	}
}

func (s *screen) behaviour(c receipt.Content) {
	tools, phases := stories(c)
	var names []string
	for _, t := range tools {
		if len(t.names) == 1 {
			names = append(names, t.names[0])
		}
	}
	columns := []int{labelColumn, nameColumn(names)}
	s.section()
	for _, t := range tools {
		label := span{"did not act", amber}
		if t.acted {
			label = span{"acted", normal}
		} else if c.Legacy {
			label = span{"listed", normal}
		}
		s.row(columns, []span{label, {strings.Join(t.names, ", "), bold}}, tell(t)...)
	}
	s.section()
	for _, p := range phases {
		s.row(columns[:1], []span{{text: p.names[0]}}, tell(p)...)
	}
}

func tell(t story) []span {
	lines := []span{{text: t.reason}}
	if t.acted && len(t.deeds) > 0 {
		lines[0].style = dim
	}
	for i, d := range t.deeds {
		if i == mostDeeds {
			lines = append(lines, span{fmt.Sprintf("and %d more, in the receipt", len(t.deeds)-i), dim})
			break
		}
		line := span{text: d.text}
		if d.notable {
			line.style = amber
		}
		lines = append(lines, line)
	}
	return append(lines, span{t.advice, cyan})
}

func (s *screen) drift(drift []receipt.Drift) {
	s.section()
	for _, d := range gravestFirst(drift) {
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
			s.row([]int{2}, []span{{"│", dim}}, span{text: plain.Clip(strings.TrimSpace(line), 600)})
		}
	}
}

// nameColumn returns the width of a column for the names that fit one.
func nameColumn(names []string) int {
	widths := []int{6}
	for _, name := range names {
		if n := cells(Safe(name)); n <= widestName {
			widths = append(widths, n)
		}
	}
	return slices.Max(widths) + 2
}
