package report

import (
	"io"
	"time"

	"saydo/receipt"
	"saydo/verifier"
)

// A Run is what a report file is made of: a receipt's content, and what its writer knows beyond that.
type Run struct {
	receipt.Content
	// Revoked words a revocation of the server, or is "". With one, no report is green.
	Revoked string
	// Declaration is the path of the user's, as [InRepository] gives it, or "".
	Declaration string
	Took        time.Duration
}

const (
	revokedLabel = "REVOKED"
	revokedHolds = "That holds whatever this run shows."
)

// headline is [Headline], after any revocation.
func (r Run) headline() string {
	if r.Revoked == "" {
		return Headline(r.Content)
	}
	return revokedLabel + separator + Headline(r.Content)
}

// Page writes the page that shows a run and checks its receipt. files are those of the run's receipt.
func Page(w io.Writer, r Run, files receipt.Files) error {
	page, err := verifier.HostedPage(files, verifier.Host{Name: "whoever ran it", Notice: RevokedNotice(r.Revoked)})
	if err == nil {
		_, err = w.Write(page)
	}
	return err
}

// RevokedNotice puts the words of a revocation above a run's page. It is nil if there are none.
func RevokedNotice(words string) *verifier.Notice {
	if words == "" {
		return nil
	}
	return &verifier.Notice{Title: "Revoked", Text: words, Overrules: true}
}
