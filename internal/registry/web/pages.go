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
	"saydo/internal/safetext"
	"saydo/verifier"
)

var (
	//go:embed pages.html
	pagesSource string
	//go:embed pages.css
	pagesStyle string
)

const longestText = 1000

// pages is parsed on first use, since the program starts again for every sandbox.
var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		// Escaping stops markup, but not characters that reorder or hide text.
		"text": func(s string) string { return safetext.Line(safetext.Clip(s, longestText)) },
		"day":  func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
		"tone": func(v status.Verdict) string { return looks[v].tone },
	}).Parse(pagesSource))
})

// A frame is what every page shows.
type frame struct {
	Title  string
	Key    identity.DID
	Events int64
}

func (v visit) frame(title string) frame { return frame{title, v.key, v.view.N} }

func page(name string, data any) (reply, error) {
	var body bytes.Buffer
	err := pages().ExecuteTemplate(&body, name, data)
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
	return page("index", struct {
		frame
		listing
		Search string
	}{v.frame("Registry"), l, v.FormValue("q")})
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
		frame
		status.Status
		History []happening
		// Earlier is the value of "before" for the next page of history, or 0.
		Earlier int64
	}{frame: v.frame(s.Subject.Name), Status: s}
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
	out, err := page("subject", data)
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
