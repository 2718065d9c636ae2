package audit

import (
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/home"
	"saydo/internal/report"
	"saydo/internal/report/reporttest"
	"saydo/internal/target/clientconfig"
	"saydo/internal/verify"
	"saydo/receipt"
)

func TestAnAuditIsConformantOnlyIfNothingWasLeftOut(t *testing.T) {
	for statuses, want := range map[string]Status{
		"":                                     NotCovered,
		"disabled":                             NotCovered,
		"conformant disabled":                  "conformant",
		"conformant not-covered":               NotCovered,
		"conformant inconclusive":              "inconclusive",
		"inconclusive broken":                  Broken,
		"broken harness-failed":                HarnessFailed,
		"broken harness-failed not-conformant": "not-conformant",
	} {
		var r Report
		for status := range strings.FieldsSeq(statuses) {
			r.Servers = append(r.Servers, Server{Status: Status(status)})
		}
		if got := r.Status(); got != want {
			t.Errorf("%q: got %s, want %s", statuses, got, want)
		}
	}
	r := List(clientconfig.Result{Problems: []error{errors.New("unreadable")}}, Options{})
	r.Servers = append(r.Servers, Server{Status: "conformant"})
	if r.Status() != Broken {
		t.Errorf("with a file unread: %s", r.Status())
	}
}

func TestAnInventedValueKeepsOnlyTheKindOfDatabase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.json")
	config := `{"mcpServers":{"a":{"command":"x","env":{"API_KEY":"hunter2hunter2","DATABASE_URL":"mysql://me:hunter2@own.test/x","NOTES_DIR":"/home/hunter2/notes"}}}}`
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	entry := clientconfig.Read(t.TempDir(), path).Entries[0]
	env := func(o Options) string {
		return strings.Join(entry.Spec(func(c clientconfig.Credential) string { return o.value("seed", c) }).Env, " ")
	}
	if got := env(Options{}); strings.Contains(got, "hunter2") || strings.Contains(got, "own.test") ||
		!strings.Contains(got, "DATABASE_URL=mysql://") || !strings.Contains(got, "NOTES_DIR=/workspace") {
		t.Errorf("by default: %s", got)
	}
	if got := env(Options{RealCredentials: true}); strings.Count(got, "hunter2") != 4 {
		t.Errorf("when asked: %s", got)
	}
}

func TestChangesAreSinceThatEntrysLastWorkingAudit(t *testing.T) {
	folders := home.Folders{Data: t.TempDir()}
	audit := func(name string, c receipt.Content) string {
		files, head, err := receipt.Seal(c, nil)
		s := Server{Entry: clientconfig.Entry{Name: name}, Summary: report.Summarize(c, head)}
		if err = errors.Join(err, s.compare(folders, &verify.Result{Content: c, Files: files})); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(s.Changed(), s.Changes)
	}
	dead, pulled := reporttest.Silent(), reporttest.Passing(1)
	dead.Run.Protocol, dead.Tools = "", nil
	pulled.Flows[0].Relation = receipt.InputDependent
	for _, step := range []struct {
		name    string
		content receipt.Content
		want    string
	}{
		{"a", reporttest.Passing(1), "first audit"},
		{"b", reporttest.Passing(3), "first audit"},
		{"a", reporttest.Passing(1), "nothing"},
		{"a", dead, "no longer starts"},
		{"a", pulled, "1 change (serious)"},
	} {
		if got := audit(step.name, step.content); !strings.Contains(got, step.want) {
			t.Errorf("%s: got %s, want %s", step.name, got, step.want)
		}
	}
}

func TestOthersTextStaysTextInTheTableAndThePage(t *testing.T) {
	const text = "::error::<script>\x1b[2J\u202e\n::x"
	c := reporttest.Saying(text)
	r := &Report{Files: []string{text}, Problems: []Problem{{text, text}}, Servers: []Server{{
		Entry:  clientconfig.Entry{Name: text, File: text, Command: text},
		Status: "not-conformant", Reason: text, Summary: report.Summarize(c, ""), Flows: c.Flows, Changes: c.Drift,
	}}}
	var page, terminal strings.Builder
	if err := errors.Join(r.Page(&page), r.Table(&terminal), r.Listing(&terminal)); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(page.String(), "<script") || strings.ContainsAny(page.String()+terminal.String(), "\x1b\u202e") {
		t.Error("the text is live")
	}
	for line := range strings.Lines(terminal.String()) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			t.Errorf("a CI runner would obey %q", line)
		}
	}
}

func TestThePageSaysWhenTrafficOutsideAnyCallCame(t *testing.T) {
	flow := receipt.Flow{Phase: receipt.Starting, Host: "stats.test", Relation: receipt.InputIndependent}
	r := &Report{Servers: []Server{{Status: "conformant", Flows: []receipt.Flow{flow}}}}
	var page strings.Builder
	if err := r.Page(&page); err != nil {
		t.Fatal(err)
	}
	if want := string(receipt.Starting) + " → <code>stats.test</code>"; !strings.Contains(page.String(), want) {
		t.Errorf("the page lacks %q", want)
	}
}

func TestAnAuditShowsHazardsAndTheCallThatShowsAFailure(t *testing.T) {
	var r Report
	for i, c := range []receipt.Content{reporttest.Passing(1), reporttest.Hazardous(), reporttest.Probed()} {
		entry := clientconfig.Entry{Name: fmt.Sprint("server", i)}
		r.Servers = append(r.Servers, Server{Entry: entry, Status: Status(c.Outcome), Summary: report.Summarize(c, "")})
	}
	var page, terminal strings.Builder
	if err := errors.Join(r.Page(&page), r.Table(&terminal)); err != nil {
		t.Fatal(err)
	}
	unbroken := strings.ReplaceAll(html.UnescapeString(page.String()), "\u00a0", " ")
	for _, got := range []string{unbroken, terminal.String()} {
		for _, want := range []string{
			"1 not conformant, 2 conformant, 2 with hazards", "third-party, open-listener, runs-input (disclosed)",
			"eu.stats.test (not the backend's)", "listens beyond loopback", reporttest.Call,
		} {
			if !strings.Contains(got, want) {
				t.Errorf("no %q in\n%s", want, got)
			}
		}
		if strings.Index(got, "server1") > strings.Index(got, "server0") {
			t.Errorf("a server with hazards is below one with none:\n%s", got)
		}
	}
}

func TestARemoteServersRowHasItsAddress(t *testing.T) {
	s := Server{Entry: clientconfig.Entry{Remote: true, Command: "npx", URL: "https://a.test/?key=<KEY>"}}
	s.Summary = &report.Summary{Subject: receipt.Subject{Name: "whatever it calls itself"}}
	if s.Runs() != s.URL {
		t.Error(s.Runs())
	}
}
