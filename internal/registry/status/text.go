package status

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"saydo/internal/report"
	"saydo/internal/safetext"
)

const longestLine = 400

var plainVersion = regexp.MustCompile(`^v?\d[\d.]{0,19}([-.]?(a|b|rc|alpha|beta|dev|post)[\d.]{0,8})?$`)

// PlainVersion reports whether a version is only a number. Its publisher can put words or markup in any other.
func PlainVersion(version string) bool { return plainVersion.MatchString(version) }

// Text returns a status for a person at a terminal.
func (s Status) Text() string {
	var out strings.Builder
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "  %-8s %s\n", label, safetext.Line(safetext.Clip(text, longestLine)))
		}
	}
	lines := func(label string, texts []string) {
		for _, text := range texts {
			line(label, text)
		}
	}
	subject := safetext.Line(cmp.Or(s.Subject.PURL, s.Subject.Name))
	fmt.Fprintf(&out, "%s  %s\n", strings.ToUpper(string(s.Verdict)), subject)
	line("summary", s.Summary)
	if s.Registry != nil && s.Verdict == Revoked {
		fmt.Fprintf(&out, "  reason   %s\n", safetext.Line(s.Registry.RevocationReason))
		line("same as", s.Registry.SameCodeAs)
	}
	lines("missing", s.Reasons)
	lines("could be", s.Candidates)
	if s.Run != nil && s.Verdict != Revoked {
		line("cause", s.Cause)
		for _, f := range s.Checks.FailedDetail {
			line("failed", f.Invariant+": "+f.Evidence)
			if f.Advice != "" {
				fmt.Fprintf(&out, "  next     %s\n", safetext.Line(f.Advice))
			}
		}
		for _, f := range s.Checks.Findings {
			line("finding", fmt.Sprintf("%s: %s: %s", f.Kind, f.Tool, f.Detail))
		}
		for _, g := range s.HazardGroups() {
			line("hazard", g.String())
		}
		if s.Content != nil {
			for _, d := range report.Destinations(*s.Content) {
				line("input", d.Text)
			}
		}
		lines("held", s.Held)
		ran := day(s.Receipt.RanAt) + ", " + cmp.Or(string(s.Enforcement), "enforcement unknown")
		if s.Registry != nil && s.Verdict != Expired {
			ran += "; the claim ends on " + day(s.Registry.ExpiresAt)
		}
		line("ran", ran)
		line("trust", s.Trust)
		if s.Signature != nil {
			line("issuer", string(s.Signature.KeyID))
		}
		line("receipt", cmp.Or(s.Receipt.URL, s.Receipt.Head))
	}
	lines("note", s.Notes)
	line("advice", s.Advice)
	return out.String()
}
