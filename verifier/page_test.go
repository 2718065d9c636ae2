package verifier_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"golang.org/x/text/encoding/unicode"

	"saydo/identity"
	"saydo/internal/report"
	"saydo/internal/report/reporttest"
	"saydo/internal/testenv"
	"saydo/receipt"
	"saydo/verifier"
)

var portrait = flag.String("portrait", "", "make docs/reference/verifier.png from this receipt")

func TestIndexIsCurrent(t *testing.T) {
	want, err := verifier.Blank()
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("index.html"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("index.html is stale (%v): run `go generate ./verifier`", err)
	}
}

func TestThePolicyStopsRequestsAndForeignScripts(t *testing.T) {
	b := newTab(t)
	b.Open("index.html")
	got := eval[[]string](b, `new Promise((done) => {
		const stopped = new Set();
		document.addEventListener("securitypolicyviolation", (e) => stopped.add(e.effectiveDirective).size === 3 && done([...stopped].sort()));
		fetch("data:,").catch(() => {});
		document.head.append(Object.assign(document.createElement("style"), { textContent: "* { color: green }" }));
		try { document.body.innerHTML = "<b>x</b>"; } catch {}
		setTimeout(() => done([...stopped]), 60000);
	})`)
	if want := []string{"connect-src", "require-trusted-types-for", "style-src-elem"}; !slices.Equal(got, want) {
		t.Errorf("the policy stopped %q, want %q", got, want)
	}
}

func TestOnlyTheReaderCanMakeAReceiptTrusted(t *testing.T) {
	b := newTab(t)
	expect := func(key, seals string, green bool) {
		t.Helper()
		b.paste("#trust", key)
		if got := b.Text(".seal h2"); got != seals || (b.Count(".hero.good") == 1) != green {
			t.Errorf("trusting %q: %s, want %s with green %t", key, got, seals, green)
		}
	}
	own, other := string(issuer.DID()), string(identity.Generate().DID())
	b.openWith(sealed(t, reporttest.Passing(1), issuer))
	if got := b.Text(".seal h2"); got != "Intact|Signed|Not yet trusted" {
		t.Errorf("as opened: %s", got)
	}
	expect(" "+own+" ", "Intact|Signed|Trusted", true)
	expect(other+", "+own, "Intact|Signed|Trusted", true)
	expect(other, "Intact|Signed|Not trusted", false)
	expect(own[:40], "Intact|Signed|That is not a key", false)

	b.openWith(sealed(t, reporttest.Passing(1), nil))
	expect("", "Intact|Unsigned|Not trusted", false)
	expect(own, "Intact|Unsigned|Not trusted", false)
	b.says("Not from your key", "Nobody signed it")
}

func TestDroppedFilesAreKnownByWhatTheyHold(t *testing.T) {
	b := newTab(t)
	files := sealed(t, reporttest.Passing(1), issuer)
	var paths []string
	for i, data := range [][]byte{files.Anchor, files.Receipt} {
		// This is what Windows PowerShell's > makes of a file.
		saved, err := unicode.UTF16(
			unicode.LittleEndian,
			unicode.UseBOM,
		).NewEncoder().Bytes(
			bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")),
		)
		b.Must(err)
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprintf("download (%d).txt", i)))
		b.Must(os.WriteFile(paths[i], saved, 0o644))
	}
	b.Open("index.html")
	b.drop(paths...)
	if got := b.Text(".hero h1"); got != "Conformant" {
		t.Errorf("the page says %q: %s", got, b.Text(".hero .lead"))
	}
}

func TestASharedPageGivesItsFilesBack(t *testing.T) {
	b := newTab(t)
	files, dir := sealed(t, reporttest.Failing(), issuer), t.TempDir()
	b.openWith(files)
	_, err := chromedp.CallBrowser(
		b.Ctx,
		cdpbrowser.SetDownloadBehavior,
		cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir},
	)
	b.Must(err)
	for name, want := range map[string][]byte{"notes.receipt.jsonl": files.Receipt, "notes.anchor.json": files.Anchor} {
		b.Must(chromedp.Do(b.Ctx, chromedp.Click(fmt.Sprintf("a[download=%q]", name))))
		var got []byte
		for len(got) == 0 {
			b.Must(chromedp.Do(b.Ctx, chromedp.Sleep(10*time.Millisecond)))
			got, _ = os.ReadFile(filepath.Join(dir, name))
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s holds %s", name, got)
		}
	}
}

func TestThePageTellsTheRun(t *testing.T) {
	b := newTab(t)
	b.openWith(sealed(t, reporttest.Failing(), issuer))
	for selector, want := range map[string]string{
		".hero .pill":                            "contained|partial|serious drift",
		".meter":                                 "1 of 3 tools completed|1 of 4 invariants established",
		"#run > section:nth-child(1) .pill":      "Fail|Fail|Not covered|Pass",
		"#run > section:nth-child(1) .name code": "network.none|data.stays-put|subprocess.none|submit.writes",
		"#run > section:nth-child(4) .pill":      "serious|notable",
		".wide .tool text, .wide .phase text":    "submit|ping|start-up",
		".operation .toned":                      "reads|deletes|writes|reads",
		".operation code":                        "GET /health|DELETE /drafts/{id}|POST /notes {text, title}|GET /me",
		".wide .host.data text":                  "api.notes.test",
		".wide .data .what, .wide .data .how":    `"text" argument|+ credential NOTES_TOKEN`,
		"#run > section:nth-child(5) .pill":      "At fault|At fault|Did not act|No call|No call|No call",
		"#run > section:nth-child(5) .name":      "ping|submit|export|install|start-up|shutdown",
	} {
		if got := b.Text(selector); got != want {
			t.Errorf("%s is %q, want %q", selector, got, want)
		}
	}

	b.openWith(sealed(t, reporttest.Silent(), issuer))
	if b.Text(".hero h1") != "Inconclusive" || b.Count("#answer .good, #run .good") > 0 {
		t.Errorf("a silent run is %s, with green in %q", b.Text(".hero h1"), b.Text("#answer .good, #run .good"))
	}
}

func TestThePageSaysWhatAPassLeavesOut(t *testing.T) {
	b := newTab(t)
	b.openWith(sealed(t, reporttest.Partial(), issuer))
	for selector, want := range map[string]string{
		".hero .pill":                       "contained|partial",
		".point:first-child":                "Rests on 2 of 4 tools completed. This does not cover tool_1, export, submit",
		".name small":                       "no-write · publisher|no-credential-leak · baseline",
		"#run > section:nth-child(3) .pill": "Completed|Completed|Completed|Partly seen|Incomplete|Did not act",
		"#run > section:nth-child(3) .name": "tool_0|resource:notes://all|prompt:recap|tool_1|submit|export",
		".action":                           "connected to /run/a.sock",
	} {
		if got := b.Text(selector); got != want {
			t.Errorf("%s is %q, want %q", selector, got, want)
		}
	}
}

func TestThePageLeadsAsTheTerminalDoes(t *testing.T) {
	b := newTab(t)
	b.Open("index.html")
	failing := reporttest.Failing()
	failing.Findings = nil // The two have room for different numbers of faults.
	samples := []receipt.Content{failing, reporttest.Partial(), reporttest.Silent(), reporttest.Passing(1)}
	for _, kind := range receipt.HazardKinds {
		c := reporttest.Hazardous()
		c.Hazards = []receipt.Hazard{{Kind: kind, Tool: "tool_0", Disclosed: kind == receipt.AnyPath}}
		samples = append(samples, c)
	}
	for _, ran := range []receipt.Artifact{
		{Digest: "a", Partial: true}, {Digest: "b", Entry: "a"}, {Digest: "b"}, {Source: receipt.URL},
	} {
		c := reporttest.Passing(1)
		c.Artifact, c.Contract.Artifacts = ran, []string{"a"}
		samples = append(samples, c)
	}
	for _, login := range []receipt.Login{
		"", "later", receipt.NoLogin, receipt.LoginOptional, receipt.LoginInAddress, receipt.LoginForCalls,
		receipt.LoginAccepted, receipt.LoginMissing, receipt.LoginRejected,
	} {
		c := reporttest.Passing(1)
		c.Enforcement, c.Run.Login, c.Outcome, c.Reason = receipt.Remote, login, receipt.Inconclusive, "it is remote"
		samples = append(samples, c)
	}
	for _, c := range samples {
		var out strings.Builder
		b.Must(report.Terminal(&out, c, report.Options{}))
		_, rest, _ := strings.Cut(out.String(), "\n")
		want, _, _ := strings.Cut(rest, "\n\n")
		b.showRun(sealed(t, c, nil))
		if got := strings.ReplaceAll(b.Text(".point"), "|", " "); !slices.Equal(strings.Fields(got), strings.Fields(want)) {
			t.Errorf("the page says\n%s\nand the terminal\n%s", got, want)
		}
	}
}

func TestEveryReportSaysWhereOtherCodeThanThePublishedCameFrom(t *testing.T) {
	b := newTab(t)
	b.Open("index.html")
	for _, source := range []receipt.Source{
		receipt.Unpublished, receipt.OtherRegistry, receipt.Bundle, receipt.Image, receipt.URL, "later",
	} {
		c := reporttest.Passing(1)
		c.Artifact.Source = source
		b.showRun(sealed(t, c, nil))
		for _, text := range []string{report.Headline(c), b.Text(".tags")} {
			if source.Origin() == "" || !strings.Contains(strings.ToLower(text), source.Origin()) {
				t.Errorf("for the source %s it says %s", source, text)
			}
		}
	}
}

func TestThePageShowsHazardsAboveThePassesAndACallInFull(t *testing.T) {
	b := newTab(t)
	b.openWith(sealed(t, reporttest.Probed(), issuer))
	for selector, want := range map[string]string{
		".hero .pill":                         "contained|4 hazards (1 disclosed)",
		".point .warn":                        "third-party: sends input to another organisation than its backend's (tool_0, tool_1)|open-listener, runs-input (disclosed)|" + `stats.test (not the backend's) at eu.stats.test, us.stats.test gets arguments "text", "line"`,
		"#run > section:nth-child(1) .pill":   "Hazard|Hazard|Disclosed",
		"#run > section:nth-child(1) .name":   "third-party|open-listener|runs-input",
		"#run > section:nth-child(2) .pill":   "Fail|Pass",
		"#run > section:nth-child(2) .advice": reporttest.Call,
	} {
		if got := b.Text(selector); got != want {
			t.Errorf("%s is %q, want %q", selector, got, want)
		}
	}
}

func TestThePageShowsAnEarlierReceiptAsWhatItWas(t *testing.T) {
	b := newTab(t)
	b.openWith(b.vectorFiles("v0.2-conformant"))
	got := b.Text(".hero h1, .hero .pill, .meter")
	want := "Conformant|contained|by the rules of 0.2.0|1 of 1 tool acted|1 of 1 invariant established"
	if got != want {
		t.Errorf("the page says %q, want %q", got, want)
	}
}

const markup = `</script><img src="https://a.test/x" onerror="alert(1)"><b>` + "\u202egnp.exe\n"

func TestSeveralArgumentsAreNamedTogetherInEveryFormat(t *testing.T) {
	b := newTab(t)
	b.Open("index.html")
	inputs := []receipt.Carried{
		receipt.NewCarried(receipt.FromArgument, "text", ""),
		receipt.NewCarried(receipt.FromFile, "closing argument", ""),
		receipt.NewCarried(receipt.FromArgument, `a "b"`, ""),
	}
	var phrasesOnly []receipt.Carried
	for _, in := range inputs {
		phrasesOnly = append(phrasesOnly, receipt.Carried{Input: in.Input})
	}
	byFormat := map[receipt.Format][]receipt.Carried{receipt.Format02: phrasesOnly, receipt.Format03: inputs}
	for format, carried := range byFormat {
		c := reporttest.Failing()
		c.Format, c.Flows[2].Inputs = format, carried
		b.showRun(sealed(t, c, nil))
		if got := b.Text("#run"); !strings.Contains(got, `arguments "text", "a \"b\"", file closing argument`) {
			t.Errorf("%s: the page shows %s", format, got)
		}
	}
}

func TestAServersTextStaysText(t *testing.T) {
	b := newTab(t)
	b.openWith(sealed(t, reporttest.Saying(markup), issuer))
	shown := eval[string](
		b,
		`document.title + document.querySelector("#answer").textContent + document.querySelector("#run").textContent`,
	)
	if b.Count("img, b") > 0 || strings.Contains(shown, "\u202e") ||
		!strings.Contains(shown, `onerror="alert(1)"><b>\u202egnp.exe\n`) {
		t.Errorf("the page shows %q", shown)
	}
}

// crowd is a run of many tools, some alike and some not, that reach many hosts.
func crowd() receipt.Content {
	c := reporttest.Passing(120)
	for i := range 30 {
		c.Flows[i].Relation = receipt.InputDependent
		c.Flows[i].Host = fmt.Sprintf("shard-%d.eu-west.storage.a-rather-long-name.test", i%4)
		c.Flows[i].Inputs = []receipt.Carried{
			receipt.NewCarried(receipt.FromArgument, fmt.Sprint("field", i%24), "in a URL"),
		}
		c.Tools[119-i].Acted, c.Tools[119-i].Completed, c.Tools[119-i].Reason = false, false, "refused every call"
	}
	return c
}

func TestThePageFitsEveryScreen(t *testing.T) {
	b := newTab(t)
	b.Open("index.html")
	cut := sealed(t, reporttest.Failing(), issuer)
	cut.Receipt = cut.Receipt[:len(cut.Receipt)/2]
	for name, files := range map[string]receipt.Files{
		"cut": cut, "legacy": b.vectorFiles("legacy"),
		"failing": sealed(t, reporttest.Failing(), issuer),
		"silent":  sealed(t, reporttest.Silent(), nil),
		"partial": sealed(t, reporttest.Partial(), issuer),
		"probed":  sealed(t, reporttest.Probed(), issuer),
		"crowd":   sealed(t, crowd(), issuer),
		"hostile": sealed(t, reporttest.Saying(strings.Repeat("W", 70)+"漢字Z"+strings.Repeat("\u0301\u0316", 30)+markup), issuer),
		"kanji":   sealed(t, reporttest.Saying(strings.Repeat("漢字", 60)), issuer),
	} {
		b.showRun(files)
		for _, width := range []int64{320, 1100} {
			b.Fits(name, width)
			spilt := eval[[]string](b, `[...document.querySelectorAll("g:has(> rect) > text")].filter((e) => e.checkVisibility() &&
				e.getBoundingClientRect().right > e.parentElement.querySelector("rect").getBoundingClientRect().right + 1,
			).map((e) => e.textContent)`)
			if len(spilt) > 0 {
				t.Errorf("%s at %d pixels spills from the picture's boxes: %q", name, width, spilt)
			}
		}
	}
}

func TestACrowdIsGroupedAndNothingIsLost(t *testing.T) {
	b := newTab(t)
	c := crowd()
	b.openWith(sealed(t, c, issuer))
	wires, hosts, rest := b.Count(".wide .wire"), b.Count(".wide .host"), b.Text("figcaption strong")
	if wires != 20 || hosts != 5 || rest != "5 more flows, listed under Tools" {
		t.Errorf("%d wires to %d hosts, and %q", wires, hosts, rest)
	}
	names := strings.FieldsFunc(
		b.Text(".name code, .names code"),
		func(r rune) bool { return strings.ContainsRune("|, ", r) },
	)
	for _, tool := range c.Tools {
		if !slices.Contains(names, tool.Name) {
			t.Errorf("%s is not listed", tool.Name)
		}
	}
	if rows := b.Count(".row"); rows > 30 {
		t.Errorf("%d rows", rows)
	}
}

func TestPortrait(t *testing.T) {
	if *portrait == "" {
		t.Skip("makes the picture in the docs, when given -portrait RECEIPT")
	}
	b := newTab(t)
	r, err := receipt.Load(*portrait)
	b.Must(err)
	b.Screen(1000, "light")
	b.openWith(r.Files)
	if b.Count("#intact.good") != 1 {
		t.Fatal(b.Text(".hero"))
	}
	// The first screens say enough: all that follows the picture is left out.
	height := eval[int64](
		b,
		`Math.ceil(document.querySelector(".picture, .empty").getBoundingClientRect().bottom + scrollY) + 28`,
	)
	b.Must(chromedp.Do(b.Ctx, chromedp.EmulateViewport(1000, height)))
	png, err := chromedp.Run(b.Ctx, chromedp.CaptureScreenshot())
	b.Must(err)
	b.Must(os.WriteFile(filepath.Join(testenv.Root(), "docs", "reference", "verifier.png"), png, 0o644))
}
