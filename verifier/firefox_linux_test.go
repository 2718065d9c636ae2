package verifier_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"saydo/internal/report/reporttest"
	"saydo/internal/testenv"
	"saydo/internal/testenv/browsertest"
)

func TestTheVerifierWorksInFirefox(t *testing.T) {
	firefox := browsertest.NewFirefox(t)
	if firefox == nil {
		return
	}
	expect := func(what, want string) {
		t.Helper()
		const script = `[...document.querySelectorAll(".hero h1, .hero strong:not(.meter *), #seals:not([hidden]) h2")]
			.map((e) => e.textContent).join("|")`
		if got := firefox.Eval(script); got != want {
			t.Errorf("%s: the page says %q, want %q", what, got, want)
		}
	}
	good, bad := savedRun(t, "good", reporttest.Passing(1)), savedRun(t, "bad", reporttest.Failing())
	firefox.Open(good.pagePath)
	expect("a run's page", "Conformant|Intact|Signed|Not yet trusted")
	firefox.Eval(`String(Object.assign(document.querySelector("#trust"), { value: "` + string(issuer.DID()) + `" })
		.dispatchEvent(new Event("input")))`)
	expect("with its key", "Conformant|Intact|Signed|Trusted")

	firefox.Open(filepath.Join(testenv.Root(), "verifier", "index.html"))
	firefox.Choose("#choose", bad.anchorPath)
	expect("an anchor", "Not checked yet")
	firefox.Choose("#choose", bad.receiptPath)
	expect("and then its receipt", "Not conformant|Intact|Signed|Not yet trusted")
	firefox.Fits("a failing run", 320)
	firefox.Choose("#choose", good.pagePath)
	expect("a page as a file", "Conformant|Intact|Signed|Not yet trusted")
	firefox.Choose("#choose", save(t, "copy.jsonl", edited(bad.Receipt)), bad.anchorPath)
	expect("an edited receipt", "Invalid receipt|Row 6: |Not intact|Signature not checked|Not trusted")

	// JSON.parse and Web Crypto are the browser's own, so each must give every vector its result.
	for _, v := range vectors(t) {
		got := firefox.Eval(`verify(fromBase64("` + inBase64(t, v.Receipt) + `"), fromBase64("` + inBase64(t, v.Anchor) + `"))
			.then((r) => r.part ?? r.content.outcome + r.signer)`)
		if want := v.Broken + v.Outcome + v.Signer; got != want {
			t.Errorf("%s: %q, want %q", v.Name, got, want)
		}
	}
}

// inBase64 returns a file of the vectors, or nothing for no name.
func inBase64(t *testing.T, name string) string {
	t.Helper()
	if name == "" {
		return ""
	}
	data, err := os.ReadFile(vector(name))
	if err != nil {
		t.Fatal(err)
	}
	return base64.StdEncoding.EncodeToString(data)
}
