package web

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
	"sync"
	"time"

	"saydo/identity"
	"saydo/internal/limits"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/verifier"
)

var (
	//go:embed layout.html
	layoutSource string
	//go:embed index.html
	indexSource string
	//go:embed subject.html
	subjectSource string
	//go:embed pages.css
	pagesStyle string
)

const longestText = 1000

var (
	indexTemplate   = pageTemplate(indexSource)
	subjectTemplate = pageTemplate(subjectSource)
)

// pageTemplate parses a page on first use, so that commands which serve no page do not pay for it.
func pageTemplate(source string) func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		funcs := template.FuncMap{
			// Escaping stops markup, but not characters that reorder or hide text.
			"text": func(s string) string { return safetext.Line(safetext.Clip(s, longestText)) },
			"day":  func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
			"tone": func(v status.Verdict) string { return looks[v].tone },
		}
		return template.Must(report.ParsePage(funcs, layoutSource, source))
	})
}

// A layout is the data of layout.html, which every page shows.
type layout struct {
	Title  string
	Key    identity.DID
	Events int64
}

func (v visit) layout(title string) layout { return layout{title, v.key, v.view.N} }

func render(page *template.Template, data any) (reply, error) {
	var body bytes.Buffer
	err := page.Execute(&body, data)
	return reply{kind: "text/html; charset=utf-8", body: body.Bytes()}, err
}

func (visit) style() (reply, error) {
	return reply{kind: "text/css; charset=utf-8", body: []byte(verifier.Style + pagesStyle)}, nil
}

func (v visit) indexPage() (reply, error) {
	l, err := v.list()
	if err != nil {
		return reply{}, err
	}
	return render(indexTemplate(), struct {
		layout
		listing
		Search string
	}{v.layout("Registry"), l, v.FormValue("q")})
}

// A happening is a row of a subject's history.
type happening struct {
	registry.Entry
	Trusted, Current bool
}

func (v visit) subjectPage() (reply, error) {
	s, err := v.lookUp()
	if err != nil {
		return reply{}, err
	}
	data := struct {
		layout
		status.Status
		History []happening
		// Earlier is the value of "before" for the next page of history, or 0.
		Earlier int64
	}{layout: v.layout(s.Subject.Name), Status: s}
	before, err := v.number("before", v.view.N)
	if err != nil {
		return reply{}, err
	}
	entries, err := v.view.History(v.Context(), s.Subject.PURL, before, limits.RegistryPage+1)
	if err != nil {
		return reply{}, err
	}
	if len(entries) > limits.RegistryPage {
		entries = entries[:limits.RegistryPage]
		data.Earlier = entries[len(entries)-1].Index
	}
	for _, e := range entries {
		data.History = append(data.History, happening{e, v.reader.Trusts(e.Issuer), s.Run != nil && *s.Registry.Event == e.Index})
	}
	out, err := render(subjectTemplate(), data)
	if s.Verdict == status.Unknown && len(s.Candidates)+len(entries) == 0 {
		out.status = http.StatusNotFound
	}
	return out, err
}

// receiptPage is the verifier, which checks the receipt in the visitor's browser.
// It has a policy of its own, which names its script by hash but cannot forbid framing.
func (v visit) receiptPage() (reply, error) {
	files, _, err := v.stored()
	if err != nil {
		return reply{}, err
	}
	body, err := verifier.Page(files)
	return reply{kind: "text/html; charset=utf-8", body: body, header: http.Header{"Content-Security-Policy": {"frame-ancestors 'none'"}}}, err
}
