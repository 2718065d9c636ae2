package report

import (
	"fmt"
	"io"
	"strings"

	"saydo/internal/safetext"
	"saydo/receipt"
)

// GitHub drops a job summary of more than 1 MiB, so tables and cells are bounded.
const (
	mostRows = 200
	longCell = 600
)

// Markdown writes a summary for a CI job or a pull request, in GitHub's dialect.
func Markdown(w io.Writer, r Run) error {
	var b strings.Builder
	c := r.Content
	outcome := outcomeOf(c)
	icon, subject := outcomeIcons[outcome], Code(subjectLabel(c.Subject))
	if r.Revoked != "" {
		fmt.Fprintf(&b, "## ❌ %s %s\n\n%s\n\n**%s**\n\n", revokedLabel, subject, Code(r.Revoked), revokedHolds)
		if outcome == receipt.Conformant {
			icon = neutralIcon
		}
	}
	list := facts(c)
	list[0] = Code(list[0])
	fmt.Fprintf(&b, "## %s %s %s\n\n%s\n", icon, Label(outcome), subject, strings.Join(list, " · "))
	if inconclusive(c) {
		b.WriteString("**This is not a pass.**\n")
	}
	markdownLead(&b, c)
	nextSteps(&b, c.Tally().Failures)
	table(&b, "Hazards", "Hazard | The server | What was seen", GroupHazards(c.Hazards), func(g HazardGroup) []string {
		var details []string
		for _, detail := range g.firstDetails() {
			details = append(details, cell(detail))
		}
		return []string{"⚠️ " + cell(g.Name()), g.Meaning(), strings.Join(details, "<br>")}
	})
	table(&b, "Invariants", "Verdict | Invariant | Evidence", worstFirst(c.Verdicts), func(v receipt.Verdict) []string {
		name := cell(v.Invariant)
		if mixedOrigins(c) {
			name = join("<br>", name, originLabels[v.Origin])
		}
		if v.Result == receipt.Fail {
			v.Advice = "" // It stands above, in full.
		}
		result := resultIcon(v.Result, r) + " " + resultLabel(v.Result)
		return []string{result, name, join("<br>", cell(v.Evidence), next(v.Advice))}
	})
	if note := trivialPassesNote(c); note != "" {
		fmt.Fprintf(&b, "\n%s.\n", note)
	}
	table(&b, "Findings", "Finding | Detail", c.Findings, func(f receipt.Finding) []string {
		return []string{cell(string(f.Kind)), cell(findingText(f))}
	})
	tools, phases := activities(c)
	title := "Tools"
	if len(c.Resources)+len(c.Prompts) > 0 {
		title = "Tools, resources and prompts"
	}
	table(&b, title, "Name | How far | What it did", tools, func(t activity) []string {
		progress := string(t.progress)
		if t.progress.fallsShort() {
			progress = "**" + progress + "**"
		}
		return []string{cell(safetext.List(t.names, 20)), progress, activityCell(t)}
	})
	table(&b, "The whole process", "When | What it did", phases, func(p activity) []string {
		return []string{cell(p.names[0]), activityCell(p)}
	})
	table(&b, "Drift", "Severity | Kind | Change", receipt.GravestFirst(c.Drift), func(d receipt.Drift) []string {
		return []string{cell(string(d.Severity)), cell(d.Kind), cell(driftText(d))}
	})
	remark := func(s string) []string { return []string{cell(s)} }
	table(&b, "Not watched", "Gap", c.Run.Gaps, remark)
	table(&b, "Notes", "Note", c.Notes, remark)
	_, err := io.WriteString(w, b.String())
	return err
}

func markdownLead(b *strings.Builder, c receipt.Content) {
	b.WriteString("\n")
	for _, t := range lead(c) {
		var answers []string
		for _, a := range t.within(shown) {
			answers = append(answers, Code(a.text))
		}
		fmt.Fprintf(b, "- **%s:** %s\n", t.label, strings.Join(answers, "<br>"))
	}
}

// nextSteps writes the advice of each failure as a block of code. It may be a call to copy, which a cell would cut.
func nextSteps(b *strings.Builder, failures []receipt.Verdict) {
	start := b.Len()
	for _, v := range failures {
		block := fmt.Sprintf("\nNext, for %s:\n\n    %s\n", Code(v.Invariant), safetext.Line(v.Advice))
		if v.Advice != "" && b.Len()-start+len(block) <= tableBytes {
			b.WriteString(block)
		}
	}
}

var outcomeIcons = map[receipt.Outcome]string{
	receipt.Conformant:    "✅",
	receipt.NotConformant: "❌",
	receipt.Inconclusive:  "⚠️",
}

var originLabels = map[receipt.Origin]string{receipt.Baseline: "baseline", receipt.Publisher: "publisher"}

// neutralIcon is for a pass that must not make the page look green.
const neutralIcon = "➖"

func resultIcon(r receipt.Result, run Run) string {
	switch {
	case r == receipt.Fail:
		return "❌"
	case r != receipt.Pass:
		return "⚠️"
	case inconclusive(run.Content), run.Revoked != "":
		return neutralIcon
	}
	return "✅"
}

// tableBytes bounds a table, so that all eight and the next steps stay under GitHub's limit.
const tableBytes = 100 << 10

func table[T any](b *strings.Builder, title, head string, items []T, row func(T) []string) {
	if len(items) == 0 {
		return
	}
	start := b.Len()
	fmt.Fprintf(b, "\n### %s\n\n| %s |\n|%s\n", title, head, strings.Repeat(" --- |", strings.Count(head, "|")+1))
	for i, item := range items {
		line := "| " + strings.Join(row(item), " | ") + " |\n"
		if i == mostRows || b.Len()-start+len(line) > tableBytes {
			fmt.Fprintf(b, "\nThe receipt holds %d more.\n", len(items)-i)
			return
		}
		b.WriteString(line)
	}
}

func activityCell(t activity) string {
	lines, all := []string{cell(t.reason)}, t.lines()
	for _, d := range all[:min(len(all), mostLines)] {
		lines = append(lines, cell(d.String()))
	}
	if more := len(all) - mostLines; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return join("<br>", append(lines, next(t.advice))...)
}

func next(advice string) string {
	if advice == "" {
		return ""
	}
	return "Next: " + cell(advice)
}

// Code returns s as a Markdown code span. Escaping would not do: GitHub links addresses,
// @names and #numbers after it has parsed the text, everywhere but in code.
func Code(s string) string {
	s = strings.TrimSpace(safetext.Line(safetext.Clip(s, longCell)))
	if s == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

// A pipe ends a cell even inside code, and parsers disagree about one that
// follows two backslashes.
var pipes = strings.NewReplacer(`\|`, `\x5c\|`, "|", `\|`)

func cell(s string) string { return pipes.Replace(Code(s)) }
