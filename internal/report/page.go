package report

import (
	_ "embed" // the templates
	"html/template"
	"io"

	"saydo/internal/safetext"
	"saydo/receipt"
	"saydo/verifier"
)

var (
	//go:embed frame.html
	frameSource string
	//go:embed overview.html
	overviewSource string
)

// ParsePage returns a template for a whole HTML page, in the frame that the pages of an audit,
// a sweep and a registry share. Between them, the sources must define these templates:
//
//	title     plain text, to which the frame adds the program's name
//	head      the stylesheet, and whatever else belongs in the head
//	masthead  the content of the header
//	main      the content of the page
//	footer    the content of the footer
func ParsePage(funcs template.FuncMap, sources ...string) (*template.Template, error) {
	page, err := template.New("page").Funcs(funcs).Parse(frameSource)
	if err != nil {
		return nil, err
	}
	for _, source := range sources {
		if _, err := page.Parse(source); err != nil {
			return nil, err
		}
	}
	return page, nil
}

// Overview writes a page about many servers, as one file that has no script and makes no request.
// The body is a template that defines "title" and "main". It may use the "headings" and "cells"
// of a [Summary] in a table, and call these functions:
//
//	text      others' text, with the characters that would reorder a line spelled out
//	long      the same, with room for a cause and the advice that follows it
//	whole     the same, with nothing cut or folded
//	label     [Label]
//	tone      [Tone]
//	inferred  [InferredNote]
//	count     [safetext.Count]
func Overview(w io.Writer, body string, data any) error {
	funcs := template.FuncMap{
		"style":    func() template.CSS { return template.CSS(verifier.Style) },
		"text":     func(s string) string { return safetext.Excerpt(s, 400) },
		"long":     func(s string) string { return safetext.Excerpt(s, 2000) },
		"whole":    safetext.Line,
		"label":    Label[string],
		"tone":     Tone[string],
		"inferred": func() string { return InferredNote },
		"count":    safetext.Count,
	}
	page, err := ParsePage(funcs, overviewSource, body)
	if err != nil {
		return err
	}
	return page.Execute(w, data)
}

// Tone returns the class that colours an outcome or a severity.
func Tone[Word ~string](word Word) string {
	switch string(word) {
	case string(receipt.Conformant), string(receipt.Improvement):
		return "good"
	case string(receipt.NotConformant), string(receipt.Serious), "revoked":
		return "bad"
	case string(receipt.Inconclusive), string(receipt.Notable):
		return "warn"
	}
	return "quiet"
}
