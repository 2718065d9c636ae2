package audit

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/report/reporttest"
	"saydo/internal/target/clientconfig"
	"saydo/internal/testenv/browsertest"
	"saydo/internal/verify"
	"saydo/receipt"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// audited returns the report of an audit in which each run is a server's, and one more entry is broken.
func audited(t *testing.T, runs ...receipt.Content) *Report {
	r := &Report{Files: []string{"mcp.json"}}
	for i, c := range runs {
		files, head, err := receipt.Seal(c, nil)
		if err != nil {
			t.Fatal(err)
		}
		name := fmt.Sprint(c.Subject.Name, i)
		s := Server{Entry: clientconfig.Entry{Name: name, Command: "npx", Args: []string{name}, File: "/" + name}}
		s.record(&verify.Result{Content: c, Files: files, Head: head}, false)
		s.Since, s.Changes = c.GeneratedAt, c.Drift
		r.Servers = append(r.Servers, s)
	}
	gone := clientconfig.Entry{Name: "gone", Command: "gone", File: "/mcp.json"}
	r.Servers = append(r.Servers, Server{Entry: gone, Status: Broken, Reason: `the program "gone" was not found`})
	return r
}

// save writes the page as the command does.
func save(t *testing.T, r *Report, path string) {
	var page strings.Builder
	if err := r.WriteRuns(path); err != nil {
		t.Fatal(err)
	}
	if err := r.Page(&page); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestThePageIsReadableOnAPhoneAndAccessible(t *testing.T) {
	r := audited(t, reporttest.Failing(), reporttest.Hazardous(), reporttest.Silent(), reporttest.LongWinded())
	path := filepath.Join(t.TempDir(), "audit.html")
	save(t, r, path)
	tab := browsertest.NewTab(t)
	tab.Open(path)
	tab.Fits("audit", 1100, 390, 320)
	tab.Accessible("audit")
	if got := tab.Text("tbody"); !strings.Contains(got, reporttest.LongHost) {
		t.Errorf("a host that gets input is cut short: %s", got)
	}
}

func TestARowLeadsToItsRunAndBackAfterTheReportIsMoved(t *testing.T) {
	dir := t.TempDir()
	const name = "c: my #1 audit?%41.html"
	save(t, audited(t, reporttest.Silent()), filepath.Join(dir, name))
	save(t, audited(t, reporttest.Hazardous(), reporttest.Failing()), filepath.Join(dir, name))
	moved := filepath.Join(t.TempDir(), "sent")
	if err := os.Rename(dir, moved); err != nil {
		t.Fatal(err)
	}
	if pages, _ := filepath.Glob(filepath.Join(moved, "*", "*.html")); len(pages) != 2 {
		t.Errorf("a run of the earlier audit would be sent too: %q", pages)
	}
	tab := browsertest.NewTab(t)
	tab.Open(filepath.Join(moved, name))
	for row, want := range map[string]string{"first": "Not conformant", "last": "Conformant"} {
		tab.Follow("tbody tr:" + row + "-child a")
		if got := tab.Text("#answer h1, #intact"); !strings.Contains(got, want+"|") || !strings.Contains(got, "Intact") {
			t.Errorf("the %s row leads to %q", row, got)
		}
		tab.Follow("#back a")
		if got := tab.Text("tr:target .pill"); !strings.EqualFold(got, want) {
			t.Errorf("the way back leads to %q", got)
		}
	}
}

func TestTheRunOfARevokedServerSaysSoAndIsNotGreen(t *testing.T) {
	r := audited(t, reporttest.Passing(2))
	r.Servers[0].Status, r.Servers[0].Reason = Revoked, "it was revoked: it steals keys"
	path := filepath.Join(t.TempDir(), "audit.html")
	save(t, r, path)
	tab := browsertest.NewTab(t)
	tab.Open(path)
	for _, page := range []string{"tbody", "#notice"} {
		if got, green := tab.Text(page), tab.Green(); !strings.Contains(got, "it steals keys") || len(green) > 0 {
			t.Errorf("%s says %q, and has green: %q", page, got, green)
		}
		tab.Follow("tbody a, #back a")
	}
}

func TestAPageThatGoesToAPipeLeadsToTheRunsWhereTheyWereWritten(t *testing.T) {
	r := audited(t, reporttest.Failing())
	own := filepath.Join(t.TempDir(), "my home #1", "streamed.html")
	var page bytes.Buffer
	err := r.WriteRuns(own)
	r.LinkRunsFrom(own)
	if err := errors.Join(err, r.Page(&page)); err != nil {
		t.Fatal(err)
	}
	tab := browsertest.NewTab(t)
	tab.Show(page.Bytes())
	tab.Follow("tbody a")
	if got := tab.Text("#answer h1"); !strings.Contains(got, "Not conformant") {
		t.Errorf("the row leads to %q", got)
	}
}

func TestAServerWithNoToolsIsCountedAlikeInItsRowAndItsRun(t *testing.T) {
	c := reporttest.Partial()
	c.Tools = nil
	path := filepath.Join(t.TempDir(), "audit.html")
	save(t, audited(t, c), path)
	tab := browsertest.NewTab(t)
	tab.Open(path)
	const want = "2 of 2 resources and prompts completed"
	row := tab.Text("tbody")
	tab.Follow("tbody tr:last-child a")
	if run := tab.Text("#answer .meter"); !strings.Contains(row, want) || !strings.Contains(run, want) {
		t.Errorf("the row says %q, and the run %q", row, run)
	}
}
