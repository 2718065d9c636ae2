package results

import (
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/dustin/go-humanize"
)

//go:embed page.md.tmpl
var pageText string

var (
	templates = template.Must(template.New("page").Funcs(template.FuncMap{
		"comma":        func(n int) string { return humanize.Comma(int64(n)) },
		"milliseconds": func(seconds float64) float64 { return 1000 * seconds },
		"over":         func(a, b float64) float64 { return a / b },
		"codes":        func(words []string) string { return "`" + strings.Join(words, "`, `") + "`" },
	}).Parse(pageText))
	blankLines = regexp.MustCompile(`\n{3,}`)
)

func render(name string, data any) (string, error) {
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name, data)
	return blankLines.ReplaceAllString(strings.TrimSpace(text.String()), "\n\n") + "\n", err
}

// Files returns what the page and the README should hold, by their paths below root.
func Files(root string) (map[string]string, error) {
	measured, err := load(root)
	if err != nil {
		return nil, err
	}
	page, err := render("page", measured)
	if err != nil {
		return nil, err
	}
	old, err := os.ReadFile(filepath.Join(root, "README.md"))
	if err != nil {
		return nil, err
	}
	readme, err := withHeadlines(string(old), measured)
	if err != nil {
		return nil, err
	}
	return map[string]string{"docs/results.md": page, "README.md": readme}, nil
}
