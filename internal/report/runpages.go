package report

import (
	"errors"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"saydo/internal/problem"
	"saydo/receipt"
	"saydo/verifier"
)

// runPageSuffix tells our pages from whatever else the user keeps in their folder.
const runPageSuffix = ".run.html"

// RunPages writes a page for each run of an [Overview], in a folder beside it. The links both ways
// are relative, so they work from disk, and after the two are moved together.
type RunPages struct {
	// Overview is the path of the page with the table, and Folder the name of the folder beside it.
	Overview, Folder string
	// Of names the overview in a sentence, as in "the audit".
	Of string
	// Lean has the pages share one copy of the checker, which is several times the size of most receipts.
	// Such a page works only in its folder.
	Lean bool

	written map[string]bool
}

// A RunPage is one run of an overview.
type RunPage struct {
	// Slug names the file, and Row is the id of the run's row in the overview.
	Slug, Row string
	Files     receipt.Files
	// Notice may be nil.
	Notice *verifier.Notice
}

// Add writes a run's page, and returns its address relative to the overview.
func (p *RunPages) Add(run RunPage) (string, error) {
	back := url.URL{Path: "../" + filepath.Base(p.Overview), Fragment: run.Row}
	host := verifier.Host{
		Name:   p.Of,
		Notice: run.Notice,
		Links:  []verifier.Link{{Text: "Back to " + p.Of, URL: back.String()}},
	}
	assemble := verifier.HostedPage
	if p.Lean {
		assemble = verifier.LeanPage
	}
	page, err := assemble(run.Files, host)
	if err != nil {
		return "", err
	}
	name := run.Slug + runPageSuffix
	return (&url.URL{Path: path.Join(p.Folder, name)}).String(), p.write(name, page)
}

// Finish writes what the pages share. It removes the pages of an earlier overview,
// which would be sent with this one although nothing leads to them.
func (p *RunPages) Finish() error {
	earlier, _ := os.ReadDir(p.dir()) // There is no folder if there never was a run.
	for _, file := range earlier {
		if name := file.Name(); strings.HasSuffix(name, runPageSuffix) && !p.written[name] {
			if err := os.Remove(filepath.Join(p.dir(), name)); err != nil {
				return p.unwritable(err)
			}
		}
	}
	if !p.Lean || len(p.written) == 0 {
		return nil
	}
	shared, err := verifier.SharedFiles()
	for name, data := range shared {
		err = errors.Join(err, p.write(name, data))
	}
	return err
}

func (p *RunPages) dir() string { return filepath.Join(filepath.Dir(p.Overview), p.Folder) }

func (p *RunPages) write(name string, data []byte) error {
	if p.written == nil {
		p.written = map[string]bool{}
		if err := os.MkdirAll(p.dir(), 0o755); err != nil {
			return p.unwritable(err)
		}
	}
	p.written[name] = true
	if err := maybe.WriteFile(filepath.Join(p.dir(), name), data, 0o644); err != nil {
		return p.unwritable(err)
	}
	return nil
}

func (p *RunPages) unwritable(err error) error {
	return problem.Inputf("cannot write the pages of the runs: %w", err).
		WithHint("check that %s is a folder that you can write to, with space left", p.dir())
}
