package web_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"saydo/internal/testenv/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A visit is a site with a browser's tab on it.
type visit struct {
	site
	tab *browsertest.Tab
}

func browse(t *testing.T) visit { return visit{serve(t, time.Now), browsertest.NewTab(t)} }

func (v visit) open(path string) {
	v.T.Helper()
	v.tab.Open(v.URL + "/" + path)
}

func (v visit) search(text string) {
	v.T.Helper()
	v.open("?q=" + url.QueryEscape(text))
}

// visible returns the text that a reader sees in the elements that a selector matches.
func (v visit) visible(selector string) string {
	v.T.Helper()
	const script = `[...document.querySelectorAll(%s)].map((e) => e.innerText).join(" ")`
	return strings.Join(strings.Fields(browsertest.Eval[string](v.tab, script, selector)), " ")
}

// reads requires each text to be visible, in any letter case.
func (v visit) reads(selector string, wanted ...string) {
	v.T.Helper()
	got := v.visible(selector)
	for _, want := range wanted {
		if !strings.Contains(strings.ToLower(got), strings.ToLower(want)) {
			v.T.Errorf("%s lacks %q: %.900s", selector, want, got)
		}
	}
}

func (v visit) lacks(selector, unwanted string) {
	v.T.Helper()
	if got := v.visible(selector); strings.Contains(got, unwanted) {
		v.T.Errorf("%s has %q: %.900s", selector, unwanted, got)
	}
}

func (v visit) showsNoGreen(name string) {
	v.T.Helper()
	if green := v.tab.Green(); len(green) > 0 {
		v.T.Errorf("%s is green in %q", name, green)
	}
}
