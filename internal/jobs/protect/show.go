package protect

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"saydo/internal/jobs/approve"
	"saydo/internal/problem/reword"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/internal/target/host"
)

// Show writes the change to each entry, or why there is none. It shows commands and not
// the config's own lines, since those may hold credentials.
func (p *Plan) Show(w io.Writer) error {
	var out strings.Builder
	file := ""
	for _, s := range p.Servers {
		if s.File != file {
			file = s.File
			fmt.Fprintf(&out, "%s\n\n", safetext.Line(file))
		}
		fmt.Fprintf(&out, "  %s\n", safetext.Line(s.headline()))
		for _, line := range s.lines() {
			fmt.Fprintf(&out, "    %s\n", safetext.Line(line))
		}
		out.WriteString("\n")
	}
	for _, note := range p.Notes {
		fmt.Fprintf(&out, "%s\n\n", safetext.Line(note))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (s *Server) headline() string {
	name := safetext.Quote(s.Name)
	switch {
	case s.Status != Planned:
		return name + " is left alone: " + s.Reason
	case s.Summary == nil:
		return name
	}
	return fmt.Sprintf("%s: %s, %s", name, report.Label(s.Summary.Outcome), s.Summary.Coverage())
}

func (s *Server) lines() (lines []string) {
	add := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				lines = append(lines, fmt.Sprintf("%-12s%s", label, text))
			}
		}
	}
	if s.Status == Planned {
		lines = []string{"- " + commandLine(append([]string{s.Command}, s.Args...)), "+ " + commandLine(s.Becomes)}
		for _, name := range slices.Sorted(maps.Keys(s.Adds)) {
			lines = append(lines, "+ "+name+"="+s.Adds[name])
		}
	}
	if s.Summary != nil {
		add("failed", s.Summary.Failures...)
		for _, g := range s.Summary.HazardGroups() {
			add("hazard", g.String())
		}
	}
	if s.Status == Planned && s.approval != nil {
		lines = append(lines, "It may do this, and nothing else:")
		lines = append(lines, s.reworded(approve.Rights(s.approval.Permit))...)
		add("note", s.reworded(s.approval.Advice)...)
	}
	add("note", s.Notes...)
	add("next", s.Hint)
	return lines
}

// reworded turns approve's advice to add a flag into a command that adjusts this server's permit.
func (s *Server) reworded(lines []string) []string {
	lines = reword.Protect.Texts(lines)
	for i, line := range lines {
		lines[i] = strings.Replace(line, "--adjust PERMIT", "--adjust "+host.Quote(s.approval.PermitPath), 1)
	}
	return lines
}

func commandLine(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsAny(word, " \t\"'") {
			quoted[i] = host.Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}
