package web

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"

	"saydo/identity"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
	"saydo/verifier"
)

var (
	//go:embed layout.html
	layoutSource string
	//go:embed index.html
	indexSource string
	//go:embed subject.html
	subjectSource string
	//go:embed history.html
	historySource string
	//go:embed error.html
	errorSource string
	//go:embed pages.css
	pagesStyle string
)

const longestText = 1000

var (
	indexTemplate   = pageTemplate(indexSource)
	subjectTemplate = pageTemplate(subjectSource + historySource)
	errorTemplate   = pageTemplate(errorSource)
)

// pageTemplate parses a page on first use, so that commands which serve no page do not pay for it.
func pageTemplate(source string) func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		funcs := template.FuncMap{
			// Escaping stops markup, but not characters that reorder or hide text.
			"text":         func(s string) string { return safetext.Line(safetext.Clip(s, longestText)) },
			"whole":        safetext.Line,
			"day":          day,
			"moment":       moment,
			"label":        report.Label[receipt.Outcome],
			"counts":       report.CountsOf,
			"tone":         func(v status.Verdict) string { return verdictColours[v].tone },
			"outcomeTone":  report.Tone[receipt.Outcome],
			"severityTone": report.Tone[receipt.Severity],
		}
		return template.Must(report.ParsePage(funcs, layoutSource, source))
	})
}

// A layout is the data of layout.html, which every page shows.
type layout struct {
	Title string
	// Root is the relative address of the front page.
	Root string
	// Search is what the search box holds.
	Search string
	// Key is "" on a page that was made without the log.
	Key    identity.DID
	Events int64
}

func (r request) layout(title string) layout {
	return layout{Title: title, Root: rootOf(r.Request), Key: r.key, Events: r.view.N}
}

// rootOf leads from a page to the front page. Links are relative, so that a proxy can serve the site under any path.
func rootOf(r *http.Request) string {
	depth := strings.Count(strings.TrimPrefix(r.URL.EscapedPath(), "/"), "/")
	return cmp.Or(strings.Repeat("../", depth), "./")
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// moment is exact enough to tell apart the runs of one day.
func moment(t time.Time) string { return t.UTC().Format(time.DateTime + " MST") }

func render(page *template.Template, data any) (reply, error) {
	var body bytes.Buffer
	err := page.Execute(&body, data)
	return reply{contentType: "text/html; charset=utf-8", body: body.Bytes()}, err
}

func style() reply {
	return reply{contentType: "text/css; charset=utf-8", body: []byte(verifier.Style + pagesStyle)}
}

func (r request) indexPage() (reply, error) {
	l, err := r.list()
	if err != nil {
		return reply{}, err
	}
	if after := r.FormValue("after"); after != "" {
		// A link to the next page always names a subject on record, and always leads to some.
		held, err := r.view.Named(r.Context(), registry.Query{Subject: after})
		if err != nil {
			return reply{}, err
		}
		if len(held) == 0 || len(l.Subjects) == 0 {
			return reply{}, notFound("No such page of the list",
				"The list of servers has no page after %s.", safetext.Quote(after))
		}
	}
	data := struct {
		layout
		listing
	}{r.layout("Registry"), l}
	data.Search = strings.TrimSpace(r.FormValue("q"))
	return render(indexTemplate(), data)
}
