package report

import (
	"io"
	"strings"
	"testing"

	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

func TestNoReportOfARevokedServerIsGreen(t *testing.T) {
	const words = "notes was revoked: it mails <b>notes</b>\n# to [me](https://a.test)"
	passing := reporttest.Passing(2)
	files, _, err := receipt.Seal(passing, nil)
	if err != nil {
		t.Fatal(err)
	}
	page := func(w io.Writer, r Run) error { return Page(w, r, files) }
	for name, format := range map[string]struct {
		write func(io.Writer, Run) error
		sign  string
	}{
		"Markdown": {Markdown, "## ❌ REVOKED `"},
		"JUnit":    {JUnit, `<failure message="REVOKED: notes was revoked`},
		"SARIF":    {SARIF, "\"saydo/revoked\",\n          \"kind\": \"fail\",\n          \"level\": \"error\""},
		"the page": {page, `<section id="notice" class="card bad"`},
	} {
		revoked := func(w io.Writer, r Run) error { r.Revoked = words; return format.write(w, r) }
		got := render(t, revoked, passing)
		if !strings.Contains(got, format.sign) || !strings.Contains(got, "it mails") {
			t.Errorf("%s does not give the revocation and its reason", name)
		}
		if strings.Contains(got, "✅") || strings.Contains(got, "\n# to") {
			t.Errorf("%s is green, or lets the reason start a line", name)
		}
		if strings.Contains(render(t, format.write, passing), format.sign) {
			t.Errorf("%s calls a sound server revoked", name)
		}
	}
}
