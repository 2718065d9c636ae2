package browsertest

import (
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func page(body string) []byte {
	return []byte(`<!doctype html><html lang="en"><title>A page</title><main><h1>A page</h1>` + body + `</main>`)
}

func TestTheChecksFindWhatTheyAreFor(t *testing.T) {
	tab := NewTab(t)
	tab.Screen(320, "light")
	long := strings.Repeat("finding", 20)
	for body, want := range map[string]string{
		`<p style="overflow-wrap: anywhere">` + long:      "",
		`<p style="overflow: hidden; width: 1px">` + long: "",
		`<p>` + long:                                             "scrolls sideways",
		`<p style="overflow: auto">` + long:                      "cut off at the side",
		`<p style="overflow: hidden; height: 4px">finding`:       "cut off below",
		`<p style="width: 2em; overflow-wrap: anywhere">` + long: "squeezed",
	} {
		tab.Show(page(body))
		if got := strings.Join(tab.misfits(), "; "); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%.50s: found %q, want %q", body, got, want)
		}
	}

	tab.Show(page(`<input><p style="color: #14703f">pass</p>`))
	if got := strings.Join(tab.Green(), "; "); got != "<p> pass" {
		t.Errorf("green: %q", got)
	}
	if got := tab.breaches(); len(got) != 1 || !strings.HasPrefix(got[0], "light: label:") {
		t.Errorf("breaches: %q", got)
	}
}
