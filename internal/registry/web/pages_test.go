package web_test

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saydo/identity"
	"saydo/internal/limits"
	"saydo/internal/registry"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/report"
	"saydo/internal/report/reporttest"
	"saydo/internal/testenv"
	"saydo/internal/testenv/browsertest"
	"saydo/receipt"
)

// silent makes a run inconclusive.
func silent(c *receipt.Content) {
	sample := reporttest.Silent()
	c.Contract, c.Tools, c.Verdicts, c.Flows, c.Reason = sample.Contract, sample.Tools, sample.Verdicts, nil, sample.Reason
}

func TestARevokedServersRunGivesTheReasonAndAWayBack(t *testing.T) {
	s := browse(t)
	s.Add(notes)
	s.Add("pkg:npm/notes@2.0.0")
	s.Withdraw(notes, "it steals keys")
	s.open("subject?subject=" + notes)
	s.lacks("main", "Valid")
	s.showsNoGreen("the server's page")

	s.tab.Screen(320, "dark")
	s.tab.Follow(".answer a")
	s.reads("#notice", "It was revoked on", "it steals keys")
	if scrolled := browsertest.Eval[float64](s.tab, "scrollY"); scrolled > 0 {
		t.Errorf("the page opens %v pixels down, past its notice", scrolled)
	}
	s.showsNoGreen("the run's page")
	s.tab.Follow("#back a")
	s.reads(".answer", "revoked", notes)
}

func TestAPassThatNoLongerCountsIsNotGreen(t *testing.T) {
	s := browse(t)
	s.Add(notes)
	s.Add(notes, rt.Broken, rt.Aged(time.Minute))
	s.Add("pkg:npm/old@1.0.0", rt.Aged(40*rt.Day))
	s.Add("pkg:npm/good@1.0.0")
	for path, want := range map[string]string{"receipts/0": "this version is failing", "receipts/2": "Expired"} {
		s.open(path)
		s.reads("#notice", want)
		s.showsNoGreen(path)
	}
	s.open("receipts/3")
	if s.tab.Count("#notice") > 0 || len(s.tab.Green()) == 0 {
		t.Errorf("a pass that stands is not shown as one: %s", s.visible("#host"))
	}
}

func TestAVersionWithRevokedCodeNamesTheVersionThatWasRevoked(t *testing.T) {
	s := browse(t)
	s.Add("pkg:npm/notes@1.0.0", rt.Code("bad"))
	s.Add("pkg:npm/notes@1.0.1", rt.Code("bad"))
	s.Withdraw("notes@1.0.0", "it steals keys")
	for _, path := range []string{"receipts/1", "?q=notes", "subject?subject=notes@1.0.1"} {
		s.open(path)
		s.reads("main", "The same code as the revoked 1.0.0", "it steals keys")
		s.lacks("main", "It was revoked")
	}
	s.tab.Follow(".answer a")
	s.reads(".answer", "notes 1.0.0", "It was revoked")

	s.Withdraw("notes@1.0.1", "a reason of its own")
	s.open("subject?subject=notes@1.0.1")
	s.reads(".answer", "It was revoked", "a reason of its own")
}

// publishFourRuns publishes, out of order, runs that two issuers made and of which none names an earlier one.
// It returns their times, earliest first.
func publishFourRuns(s site) (times []string) {
	start, other := time.Now().Add(-time.Hour), identity.Generate()
	runs := []struct {
		key     *identity.Key
		version string
		change  rt.Change
	}{
		{s.Issuer, "1.0.0", func(*receipt.Content) {}},
		{other, "1.1.0", func(c *receipt.Content) { rt.Broken(c); rt.Hazardous(c) }},
		{s.Issuer, "1.1.0", func(c *receipt.Content) { rt.Broken(c); rt.Hazardous(c); rt.Code("swapped")(c) }},
		{s.Issuer, "1.2.0", func(*receipt.Content) {}},
	}
	times = make([]string, len(runs))
	for _, i := range []int{2, 0, 3, 1} {
		at := start.Add(time.Duration(i) * time.Second)
		times[i] = at.UTC().Format(time.DateTime)
		s.AddBy(runs[i].key, "pkg:npm/notes@"+runs[i].version, runs[i].change, func(c *receipt.Content) { c.GeneratedAt = at })
	}
	return times
}

func TestTheHistoryGivesEachRunsOutcomeTimeAndChanges(t *testing.T) {
	s := browse(t)
	times := publishFourRuns(s.site)
	s.open("subject?subject=notes")
	if got := s.tab.Text(".history .outcome"); got != "CONFORMANT|NOT CONFORMANT|NOT CONFORMANT|CONFORMANT" {
		t.Errorf("the outcomes are %q", got)
	}
	for i, wanted := range [][]string{
		{"Run of " + times[3], "was not conformant, and is now conformant", "changed with the version"},
		// The stranger's run between them must not hide what changed since the last trusted one.
		{"Run of " + times[2], "changed under the same version", "since the run of 1.0.0", "serious third-party"},
		{"Run of " + times[1], "untrusted issuer", "network.none: ping", "serious eu.stats.test"},
		{"Run of " + times[0], "No earlier run"},
	} {
		s.reads(fmt.Sprintf(".history > :nth-child(%d)", i+1), wanted...)
	}
}

func TestTheHistoryIsReadableOnAPhone(t *testing.T) {
	s := browse(t)
	publishFourRuns(s.site)
	s.Withdraw("notes@1.1.0", "it sends what you type to a host that it does not name")
	s.AddBy(nil, "pkg:npm/notes@1.1.0", rt.AsCommand)
	s.open("subject?subject=notes")
	s.tab.Fits("the history", 360, 1100)
}

func TestAServersPageGivesHazardsRecipientsAndTheCauseOfNoVerdict(t *testing.T) {
	s := browse(t)
	s.Add(notes, rt.Hazardous)
	s.Add("pkg:npm/quiet@1.0.0", silent)
	s.open("subject?subject=notes")
	s.reads("#hazards", "third-party", "runs-input (disclosed)", "listened on 0.0.0.0:8080")
	s.reads("#input", "stats.test (not the backend's)", "notes.test (backend)", "NOTES_TOKEN")

	s.open("subject?subject=quiet")
	s.reads(".answer", "inconclusive", "Cause: no tool acted")
	s.reads("#uncovered", "export", "unknown notebook")
	s.reads("#hazards", "unknown")
	s.reads("#input", "unknown")
}

func TestTheRegistryCountsAsAnAuditDoes(t *testing.T) {
	s := browse(t)
	idlePass := func(c *receipt.Content) {
		c.Verdicts = append(c.Verdicts, reporttest.Silent().Verdicts[0])
		rt.Inferred(c)
	}
	s.Add(notes, idlePass)
	want := report.CountsOf(rt.Sound(notes, "", idlePass))
	if want.Established != "1 of 2 invariants established" {
		t.Fatalf("the run has no pass that establishes nothing: %s", want)
	}
	for _, path := range []string{"", "subject?subject=notes"} {
		s.open(path)
		s.reads("main", want.Coverage, want.Established)
		s.lacks("main", "passed")
	}
	if body := s.get("api/v1/status?subject=notes"); !strings.Contains(body, want.String()) {
		t.Error(body)
	}
}

func TestAnErrorPageHasTheCauseASearchBoxAndALinkHome(t *testing.T) {
	s := browse(t)
	s.Add(notes)
	s.Withdraw(notes, "why")
	for _, c := range []struct {
		path, cause string
		status      int
	}{
		{"nope", `nothing at "/nope"`, http.StatusNotFound},
		{"a/b%2Fc/d/", "nothing at", http.StatusNotFound},
		{"receipts/99", "no event 99", http.StatusNotFound},
		{"receipts/1", "the revocation of " + notes, http.StatusNotFound},
		{"receipts/x", `"x" is not the number of an event`, http.StatusBadRequest},
		{"?after=zzz", `no page after "zzz"`, http.StatusNotFound},
		{"subject?subject=other", `no receipt for "other"`, http.StatusNotFound},
		{"subject?subject=notes&before=7", "no history before event 7", http.StatusNotFound},
		{"subject", "the subject is empty", http.StatusBadRequest},
	} {
		s.ask(http.MethodGet, "", c.path, c.status)
		s.open(c.path)
		s.reads("main", c.cause)
		const leads = `[document.querySelector("form:has([name=q])")?.action, document.querySelector("main a")?.href,
			document.styleSheets[0]?.href].join(" ")`
		if got := browsertest.Eval[string](s.tab, leads); got != fmt.Sprintf("%[1]s/ %[1]s/ %[1]s/style.css", s.URL) {
			t.Errorf("the search box, link and style of /%s lead to %q", c.path, got)
		}
	}
	if body, _ := s.ask(http.MethodGet, "", "api/v1/nope", http.StatusNotFound); !strings.HasPrefix(body, `{"error":`) {
		t.Error(body)
	}
}

func TestOneDownloadIsEnoughToCheckAReceipt(t *testing.T) {
	s := browse(t)
	ack := s.Add(notes)
	for _, path := range []string{"subject?subject=notes", "receipts/0"} {
		s.open(path)
		address := browsertest.Eval[string](s.tab, `[...document.links].find((a) => a.text === "Download the receipt")?.href ?? ""`)
		body, header := s.ask(http.MethodGet, "", strings.TrimPrefix(address, s.URL+"/"), http.StatusOK)
		_, parameters, err := mime.ParseMediaType(header.Get("Content-Disposition"))
		s.Must(err)
		saved := filepath.Join(t.TempDir(), parameters["filename"])
		s.Must(os.WriteFile(saved, []byte(body), 0o644))
		if r, err := receipt.Load(saved); err != nil || r.Head != ack.Event.Head {
			t.Errorf("the download from /%s: %v", path, err)
		}
	}
}

func TestEveryPageFitsAPhoneAndIsAccessible(t *testing.T) {
	s := browse(t)
	s.open("")
	s.tab.Accessible("the empty list")

	word := strings.Repeat("W", 200)
	long := "pkg:npm/" + word + "@1.0.0-" + word[:80]
	s.Add(long, rt.Aged(rt.Day))
	s.AddBy(nil, long, func(c *receipt.Content) {
		subject := c.Subject
		*c = reporttest.Saying(word)
		c.Subject = subject
	})
	s.Add(long, rt.Broken, rt.Hazardous, func(c *receipt.Content) { c.Flows[1].Host = word + ".test" })
	s.Withdraw(long, strings.Repeat("W", limits.RevocationBytes))
	s.Add(notes, rt.Hazardous)
	s.Add("pkg:pypi/notes@1.0", silent)
	for name, path := range map[string]string{
		"the list":          "",
		"a search":          "?q=" + word + "x",
		"a long server":     "subject?subject=" + long,
		"a server":          "subject?subject=" + notes,
		"an ambiguous name": "subject?subject=notes",
		"a revoked run":     "receipts/2",
		"an error":          word,
	} {
		s.open(path)
		browsertest.Eval[bool](s.tab, `document.querySelectorAll(".facts details, .history details").forEach((d) => d.open = true), true`)
		s.tab.Fits(name, 320)
		s.tab.Accessible(name)
	}
}

func TestEveryPageOfARegistryFromAnEarlierReleaseOpens(t *testing.T) {
	for _, folder := range []string{"e2e/released/testdata/0.2.0/home/registry", "internal/registry/testdata/schema1"} {
		r := rt.New(t)
		r.Replace(filepath.Join(testenv.Root(), folder))
		s := serveRig(t, r, time.Now)
		var log registry.Extract
		s.Must(json.Unmarshal([]byte(s.get("api/v1/events")), &log))
		if len(log.Entries) == 0 {
			t.Fatal(folder, "holds nothing")
		}
		for _, logged := range log.Entries {
			e, err := registry.ParseEntry(logged.Index, logged.Record)
			s.Must(err)
			page := s.get("subject?subject=" + url.QueryEscape(e.PURL()))
			if e.Type != registry.Published {
				continue
			}
			run := fmt.Sprint("receipts/", e.Index)
			if !strings.Contains(page, `"`+run+`">Run of`) || strings.Contains(page, "damaged") {
				t.Errorf("the history of %s in %s: %s", e.PURL(), folder, page)
			}
			s.get(run)
			s.get("?q=" + url.QueryEscape(e.PURL()))
		}
	}
}
