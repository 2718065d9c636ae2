package audit

import (
	"crypto/sha256"
	_ "embed" // the page
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"saydo/internal/report"
	"saydo/internal/safetext/lazy/regexp"
	"saydo/receipt"
	"saydo/verifier"
)

//go:embed page.html
var page string

// Page writes the report as one HTML file. Its rows lead to what [Report.WriteRuns] wrote.
func (r *Report) Page(w io.Writer) error { return report.Overview(w, page, r) }

var spaceAfterNumber = regexp.MustCompile(`(\d) `)

// Heading is [Report.Headline] with each number held to its words, where the line wraps.
func (r *Report) Heading() string { return spaceAfterNumber.ReplaceAllString(r.Headline(), "$1\u00a0") }

// runsFolder returns the folder that holds the runs of the page at a path.
func runsFolder(path string) string { return strings.TrimSuffix(path, ".html") + "-runs" }

// WriteRuns writes a page for each run, in the [runsFolder] of a page at path.
func (r *Report) WriteRuns(path string) error {
	pages := report.RunPages{Overview: path, Folder: filepath.Base(runsFolder(path)), Of: "the audit"}
	for i := range r.Servers {
		s := &r.Servers[i]
		if s.Summary == nil {
			continue
		}
		// With the row in it, two entries of one run each have their way back. With the head in it,
		// a copy of an earlier audit's page never leads to another run than its row's.
		head := strings.TrimPrefix(s.Summary.Head, "sha256:")
		slug := fmt.Sprintf("%s-%s-%.8s", receipt.Slug(s.Summary.Subject), s.Row(), head)
		link, err := pages.Add(report.RunPage{Slug: slug, Row: s.Row(), Files: s.files, Notice: s.notice()})
		if err != nil {
			return err
		}
		s.page = link
	}
	return pages.Finish()
}

// LinkRunsFrom makes the links absolute, for a copy of the page at an absolute path that goes to an unknown place.
func (r *Report) LinkRunsFrom(path string) {
	base := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), "/")}
	for i := range r.Servers {
		if s := &r.Servers[i]; s.page != "" {
			s.page = base.String() + "/" + s.page
		}
	}
}

// RunPage returns the address of the server's run, or "". It is of our own making, so it may be a file: URL.
func (s Server) RunPage() template.URL { return template.URL(s.page) }

// Row returns the id of the server's row.
func (s Server) Row() string { return fmt.Sprintf("s%.4x", sha256.Sum256(s.key())) }

// notice says above a run what the audit knows better than its receipt.
func (s Server) notice() *verifier.Notice {
	if s.Status == Revoked {
		return report.RevokedNotice(s.Reason)
	}
	return nil
}
