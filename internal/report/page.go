package glance

import (
	_ "embed" // the frame
	"html/template"
	"io"
	"strings"

	"saydo/internal/safetext"
	"saydo/receipt"
	"saydo/verifier"
)

//go:embed frame.html
var frame string

// Page writes one file that has no script and makes no request. The body is a
// template that defines "title" and "main", and may call these functions:
//
//	text      others' text, with the characters that would reorder a line spelled out
//	label     an outcome or an ending, in words
//	tone      the class that colours it
//	inferred  [Inferred]
//	count     [safetext.Count]
func Page(w io.Writer, body string, data any) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":    func() template.CSS { return template.CSS(verifier.Style) },
		"text":     func(s string) string { return safetext.Excerpt(s, 400) },
		"inferred": func() string { return Inferred },
		"label":    Label, "tone": tone, "count": safetext.Count,
	}).Parse(frame + body)
	if err != nil {
		return err
	}
	return page.Execute(w, data)
}

// Label spells a status such as "not-conformant" as a heading does.
func Label(status string) string { return strings.ToUpper(strings.ReplaceAll(status, "-", " ")) }

func tone(status string) string {
	switch status {
	case string(receipt.Conformant), string(receipt.Improvement):
		return "good"
	case string(receipt.NotConformant), string(receipt.Serious):
		return "bad"
	case string(receipt.Inconclusive), string(receipt.Notable):
		return "warn"
	}
	return "quiet"
}
