package verifier_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/identity"
	"saydo/internal/report/reporttest"
	"saydo/internal/testenv"
)

func TestAKeyIsTakenAsItWasCopied(t *testing.T) {
	b := newTab(t)
	b.openWith(sealed(t, reporttest.Passing(1), issuer))
	own, other := string(issuer.DID()), string(identity.Generate().DID())
	bare := strings.TrimPrefix(own, "did:key:")
	for typed, want := range map[string]string{
		"`" + own + "`":           "Trusted",
		own + ".":                 "Trusted",
		own + "#" + bare:          "Trusted",
		"Issuer: <" + own + ">":   "Trusted",
		"“" + own + "\u200b”":     "Trusted",
		other + ", " + own:        "Trusted",
		bare:                      "Trusted",
		own[:40]:                  "That is not a key",
		own + "a":                 "That is not a key",
		"did:web:notes.test":      "That is not a key",
		"`" + other + "`":         "Not trusted",
		other + "#" + bare + "\t": "Not trusted",
		other + "#" + own:         "Not trusted",
	} {
		b.paste("#trust", typed)
		accused := strings.Contains(strings.ToLower(b.Text(".hero")), "not from your key")
		if got := b.Text("#trusted :has(> .mark)"); got != want || accused != (want == "Not trusted") {
			t.Errorf("%q: %s, want %s; not from your key: %t", typed, got, want, accused)
		}
	}
}

func TestAWrongKeyLeavesNothingGreen(t *testing.T) {
	b := newTab(t)
	b.openWith(sealed(t, reporttest.Passing(1), issuer))
	b.paste("#trust", string(identity.Generate().DID()))
	if green, title := b.Green(), b.Text("head title"); len(green) > 0 || strings.Contains(title, "Conformant") {
		t.Errorf("the tab says %q, and these are green: %q", title, green)
	}
	if b.paste("#trust", string(issuer.DID())); b.Count(".hero.good, .bar .good, #run .good") != 3 {
		t.Errorf("the right key brings back only %q", b.Green())
	}
}

func TestAFailingRunReadsAsSentencesAndItsOffendersStandOut(t *testing.T) {
	b := newTab(t)
	b.openWith(sealed(t, reporttest.Failing(), issuer))
	for selector, want := range map[string]string{
		".hero .promise": "Broken promise: the server uses no network.|Broken promise: the server sends its input nowhere.",
		"#run .promise": "Broken promise: the server uses no network.|Broken promise: the server sends its input nowhere.|" +
			"Promise: the server starts no program.|Promise: submit writes no file.",
		".hero .tool-name":                     "ping|submit|submit",
		".row:has(.bad) .tool-name":            "ping|submit|submit",
		".row:has(.pill.warn) .tool-name":      "export",
		".offender .name, .offender .pill.bad": "At fault|ping|At fault|submit",
		".offender .toned.bad": "Completed, and failed network.none, undeclared-surface|" +
			"Incomplete, and failed network.none, data.stays-put",
	} {
		if got := b.Text(selector); got != want {
			t.Errorf("%s is %q, want %q", selector, got, want)
		}
	}
}

func TestThePromisesAreThoseOfTheSchema(t *testing.T) {
	b := newTab(t)
	data, err := os.ReadFile(filepath.Join(testenv.Root(), "spec", "declaration.schema.json"))
	b.Must(err)
	var schema struct {
		Defs struct {
			ParamsByType struct {
				AllOf []struct {
					Title string
					If    struct {
						Properties struct{ Type struct{ Const string } }
					}
				}
			}
		} `json:"$defs"`
	}
	b.Must(json.Unmarshal(data, &schema))
	want := map[string]string{}
	for _, entry := range schema.Defs.ParamsByType.AllOf {
		want[entry.If.Properties.Type.Const] = entry.Title
	}
	b.Open("index.html")
	if got := eval[map[string]string](b, `Object.fromEntries(PROMISES)`); !maps.Equal(got, want) {
		t.Errorf("promise.js has %q, and the schema %q", got, want)
	}
}

func TestPrintKeepsHeadingsWithTheirContentInDarkInk(t *testing.T) {
	b := newTab(t)
	b.openWith(sealed(t, reporttest.Failing(), issuer))
	b.Media("print", "dark")
	if ink := eval[int](b, `Math.max(...getComputedStyle(document.body).color.match(/\d+/g))`); ink > 60 {
		t.Errorf("the ink is as light as %d", ink)
	}
	if got := eval[string](b, `getComputedStyle(document.querySelector(".bar i")).printColorAdjust`); got != "exact" {
		t.Errorf("a meter's background is printed only if the reader asks: %s", got)
	}
	// Columns break by the same rules as sheets do, and can be measured.
	stranded := eval[[]string](b, `(() => {
		const found = new Set();
		for (let height = 600; height < 1100; height += 20) {
			Object.assign(document.querySelector("main").style,
				{ width: "700px", height: height + "px", columnWidth: "700px", columnFill: "auto" });
			for (const heading of document.querySelectorAll("#run h2")) {
				const first = heading.nextElementSibling.firstElementChild;
				if (first.getClientRects()[0]?.left > heading.getBoundingClientRect().right) found.add(heading.textContent);
			}
		}
		return [...found];
	})()`)
	if len(stranded) > 0 {
		t.Errorf("these headings can end a sheet: %q", stranded)
	}

	// A picture cannot be split, so one that is taller than a sheet leaves its heading on another.
	b.showRun(sealed(t, crowd(), issuer))
	b.Screen(720, "light")
	b.Media("print", "light")
	if height := eval[int](b, `document.querySelector(".picture").offsetHeight`); height > 850 {
		t.Errorf("the picture is %d pixels tall on paper", height)
	}
}

func TestEveryStateIsAccessibleAndFitsAPhone(t *testing.T) {
	b := newTab(t)
	good, bad := savedRun(t, "good", reporttest.Passing(1)), savedRun(t, strings.Repeat("long", 20), reporttest.Failing())
	for _, state := range []struct {
		name  string
		reach func()
	}{
		{"start", func() { b.Open("index.html") }},
		{"half", func() { b.choose(bad.receiptPath, save(t, "empty.json", nil)) }},
		{"invalid", func() { b.choose(save(t, "copy.jsonl", edited(bad.Receipt)), bad.anchorPath) }},
		{"several", func() { b.choose(good.pagePath, bad.pagePath, save(t, "empty.json", nil)) }},
		{"hazards", func() { b.choose(savedRun(t, "hazards", reporttest.Hazardous()).pagePath) }},
		{"wrong key", func() { b.paste("#trust", string(identity.Generate().DID())) }},
		{"revoked", func() { b.openHosted(revoking("Its publisher's account was taken over.")) }},
	} {
		state.reach()
		b.Fits(state.name, 1100, 320)
		b.Accessible(state.name)
	}
}
