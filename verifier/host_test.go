package verifier_test

import (
	"strings"
	"testing"

	"saydo/internal/report/reporttest"
	"saydo/verifier"
)

func revoking(reason string) verifier.Host {
	return verifier.Host{
		Name:   "this registry",
		Notice: &verifier.Notice{Title: "Revoked", Text: reason, Overrules: true},
		Links:  []verifier.Link{{Text: "notes in this registry", URL: "../notes?version=1.4.0"}},
	}
}

func (b tab) openHosted(host verifier.Host) {
	b.Helper()
	page, err := verifier.HostedPage(sealed(b.T, reporttest.Passing(1), issuer), host)
	b.Must(err)
	b.Show(page)
}

func TestAHostsNoticeStandsAboveTheResultAndLeavesNothingGreen(t *testing.T) {
	b := newTab(t)
	host := revoking(markup)
	host.Links = append(host.Links, verifier.Link{Text: "more", URL: "javascript:alert(1)"})
	b.openHosted(host)
	b.paste("#trust", string(issuer.DID()))
	notice := b.Text("#notice")
	if !strings.Contains(notice, `<b>\u202egnp.exe`) || !strings.Contains(notice, "not part of the signed receipt") {
		t.Errorf("the notice says %s", notice)
	}
	if green, title := b.Green(), b.Text("head title"); len(green) > 0 || !strings.HasPrefix(title, "Revoked: notes") {
		t.Errorf("the tab says %q, and these are green: %q", title, green)
	}
	if b.Count(`#back a[href="../notes?version=1.4.0"]`) != 1 || b.Count(`a[href^=javascript], img`) > 0 {
		t.Errorf("the links are %s", eval[string](b, `back.innerHTML`))
	}

	other := sealed(t, reporttest.Passing(2), issuer)
	b.paste("#receipt", string(other.Receipt))
	b.paste("#anchor", string(other.Anchor))
	if eval[bool](b, `notice.checkVisibility()`) || len(b.Green()) == 0 {
		t.Error("the notice outlasts its receipt")
	}

	same := savedRun(t, "same", reporttest.Passing(1))
	b.choose(same.pagePath, savedRun(t, "bad", reporttest.Failing()).pagePath)
	if got := b.Text(".results .pill"); got != "Not conformant|Revoked" {
		t.Errorf("given again beside another, the results are %q", got)
	}
	if b.choose(same.pagePath); !eval[bool](b, `notice.checkVisibility()`) || len(b.Green()) > 0 {
		t.Error("giving the page its own receipt has lifted the notice")
	}

	host.Notice.Overrules = false
	if b.openHosted(host); b.Count(".hero.good") != 1 {
		t.Error("a notice that only informs has taken the green away")
	}
}
