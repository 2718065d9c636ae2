package audit

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/internal/target/clientconfig"
	"saydo/internal/verify"
	"saydo/internal/verify/drift"
	"saydo/receipt"
)

// Dir returns the folder for the page, and for what one audit leaves to the next.
func Dir(folders home.Folders) string { return filepath.Join(folders.Data, "audit") }

// key tells an entry from every other, in this audit and the next.
func (s Server) key() []byte {
	project := s.Spec(func(clientconfig.Credential) string { return "" }).Dir
	return fmt.Appendf(nil, "%q", []string{s.File, project, s.Name})
}

// compare sets what changed since this entry's last audit, and keeps the result
// for the next. A receipt's own drift will not do: it is since the last run of
// the subject, which may be another entry's, or a `saydo verify` after the change.
func (s *Server) compare(folders home.Folders, now *verify.Result) error {
	slug := fmt.Sprintf("%.16x", sha256.Sum256(s.key()))
	dir := filepath.Join(Dir(folders), "last")
	path := filepath.Join(dir, slug+receipt.ReceiptSuffix)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		last, err := receipt.Load(path)
		if err != nil {
			return problem.Harnessf("the last audit of %s cannot be compared with: %w", s.Name, err).
				WithHint("delete %s to begin again", path)
		}
		s.Since, s.Changes = last.GeneratedAt, changes(last.Content, now.Content)
		if !s.Summary.Started && last.Run.Protocol != "" {
			return nil // When it starts again, it is compared with what it last did.
		}
	}
	_, _, err := now.Files.Write(dir, slug)
	return err
}

// outcomeSeverity ranks a change of outcome by the new one.
var outcomeSeverity = map[receipt.Outcome]receipt.Severity{
	receipt.NotConformant: receipt.Serious,
	receipt.Inconclusive:  receipt.Notable,
	receipt.Conformant:    receipt.Improvement,
}

func changes(last, now receipt.Content) []receipt.Drift {
	var found []receipt.Drift
	add := func(kind, subject string, severity receipt.Severity, detail string) {
		found = append(found, receipt.Drift{Kind: kind, Subject: subject, Severity: severity, Detail: detail})
	}
	// Under other rules the same server can have another outcome. What it does differently is drift, below.
	if last.Outcome != now.Outcome && last.Format.JudgedLike(now.Format) {
		add("outcome", "outcome", outcomeSeverity[now.Outcome], "was "+report.Label(last.Outcome))
	}
	started := now.Run.Protocol != ""
	if !started && last.Run.Protocol != "" {
		add("stopped", "server", receipt.Notable, "no longer starts")
	} else {
		if !drift.SameSubject(last.Subject, now.Subject) {
			add("replaced", "server", receipt.Notable, "was "+last.Subject.PURL)
		}
		// A command names itself, so a new name must not hide what else is new.
		found = append(found, drift.Between(last, now)...)
	}
	if started && last.Subject.Version != now.Subject.Version {
		add("version", "version", receipt.Expected, "was "+last.Subject.Version)
	}
	return receipt.GravestFirst(found)
}

// Changed sums up Changes for a table.
func (s Server) Changed() string {
	switch {
	case s.Summary == nil:
		return ""
	case s.Permit != "":
		return "pinned"
	case s.Since.IsZero():
		return "first audit"
	case len(s.Changes) == 0:
		return "nothing"
	}
	return fmt.Sprintf("%s (%s)", safetext.Count(len(s.Changes), "change"), s.Changes[0].Severity)
}
