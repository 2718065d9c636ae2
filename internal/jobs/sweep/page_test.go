package sweep

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/home"
	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/registry"
	"saydo/internal/registry/registrytest"
	"saydo/internal/registry/revocation"
	"saydo/internal/report/reporttest"
	"saydo/internal/testenv/browsertest"
	"saydo/receipt"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// swept writes the report of a sweep in which each run is a server's, and one more server was not installed.
func swept(t *testing.T, runs ...receipt.Content) (dir string, r *Report) {
	return sweptBy(t, home.Folders{Data: t.TempDir()}, runs...)
}

// sweptBy is [swept] for a user who may have a registry.
func sweptBy(t *testing.T, user home.Folders, runs ...receipt.Content) (dir string, r *Report) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	list := "npm:gone\n"
	for i, c := range runs {
		list += fmt.Sprintf("npm:%s-%d\n", c.Subject.Name, i)
	}
	servers, err := roster.Read("list", strings.NewReader(list))
	must(err)
	db, err := Embedded(t.Context(), home.Folders{Data: t.TempDir()}, ID(servers))
	must(err)
	defer db.Close()
	s, err := db.Begin(t.Context(), servers, Bounds{}, false)
	must(err)
	for i, server := range servers {
		attempt, files := Attempt{Ending: NotInstalled, Reason: "name the package with --npm"}, receipt.Files{}
		if i > 0 {
			attempt = Attempt{Ending: Measured, Installed: true}
			files, _, err = receipt.Seal(runs[i-1], nil)
			must(err)
		}
		must(db.storeResult(t.Context(), job{Sweep: s.id, Server: server.String()}, attempt, files))
	}
	dir = t.TempDir()
	r, err = s.Collect(t.Context(), dir, revocation.New(user, revocation.Options{}), nil)
	must(err)
	must(r.Write(dir))
	return dir, r
}

func TestThePageIsReadableOnAPhoneAndAccessible(t *testing.T) {
	dir, _ := swept(t, reporttest.Failing(), reporttest.Hazardous(), reporttest.Silent(), reporttest.LongWinded())
	tab := browsertest.NewTab(t)
	tab.Open(filepath.Join(dir, "report.html"))
	tab.Fits("sweep", 1100, 390, 320)
	tab.Accessible("sweep")
	if got := tab.Text("tbody"); !strings.Contains(got, reporttest.LongHost) || strings.Contains(got, "--npm") {
		t.Errorf("a host is cut short, or a hint names a flag of verify's: %s", got)
	}
}

func TestARowLeadsToItsRunAndBackAfterTheReportIsMoved(t *testing.T) {
	dir, _ := swept(t, reporttest.Hazardous(), reporttest.Failing())
	moved := filepath.Join(t.TempDir(), "sent #1")
	if err := os.Rename(dir, moved); err != nil {
		t.Fatal(err)
	}
	tab := browsertest.NewTab(t)
	tab.Open(filepath.Join(moved, "report.html"))
	for row, want := range []string{"Not conformant", "Conformant"} {
		tab.Follow(fmt.Sprintf("tbody tr:nth-child(%d) a", row+1))
		if got := tab.Text("#answer h1, #intact"); !strings.Contains(got, want+"|") || !strings.Contains(got, "Intact") {
			t.Errorf("row %d leads to %q", row+1, got)
		}
		if browsertest.Eval[bool](tab, `document.querySelector("#apart").checkVisibility()`) {
			t.Error("the page did not find its stylesheet")
		}
		tab.Follow("#back a")
		if got := tab.Text("tr:target .pill"); !strings.EqualFold(got, want) {
			t.Errorf("the way back leads to %q", got)
		}
	}
}

func TestARunsPageCostsLittleMoreThanItsReceipt(t *testing.T) {
	dir, r := swept(t, reporttest.Failing())
	size := func(path string) int64 {
		info, err := os.Stat(filepath.Join(dir, path))
		if err != nil {
			t.Fatal(err)
		}
		return info.Size()
	}
	if page, own := size(r.Servers[1].Page), size(r.Servers[1].Receipt); page > own*4/3+8<<10 {
		t.Errorf("the page has %d bytes, for a receipt of %d", page, own)
	}
}

func TestARevokedServerIsNowhereGreen(t *testing.T) {
	log := registrytest.New(t)
	log.Add("pkg:npm/gone@1.0.0")
	log.Add("pkg:npm/notes@1.0.0")
	log.Withdraw("gone", "it was taken down")
	log.Withdraw("notes@1.0.0", "it mails your notes")
	runs := []receipt.Content{registrytest.Sound("pkg:npm/notes@1.0.0", ""), registrytest.Sound("pkg:npm/notes@1.0.1", "")}
	dir, r := sweptBy(t, log.Home, runs...)
	var counted []string
	for _, rate := range r.Outcomes {
		if rate.Count > 0 {
			counted = append(counted, fmt.Sprint(rate.Count, " ", rate.Name))
		}
	}
	if got := strings.Join(counted, "; "); got != "2 revoked; 1 conformant, with every tool covered" || r.Shortfall() != nil {
		t.Errorf("the outcomes are %s, and the shortfall %v", got, r.Shortfall())
	}
	if table := written(t, r, "report.csv"); strings.Count(table, ",revoked,") != 2 {
		t.Error(table)
	}
	tab := browsertest.NewTab(t)
	tab.Open(filepath.Join(dir, PageName))
	if got := tab.Text("tbody"); !strings.Contains(got, "it was taken down") || !strings.Contains(got, "it mails your notes") {
		t.Errorf("a reason is missing: %s", got)
	}
	tab.Follow("tbody tr:nth-child(2) a")
	if got := tab.Text("#notice.bad"); !strings.Contains(got, "it mails your notes") {
		t.Errorf("the run's page says %q", got)
	}

	log.Must(log.Close())
	log.Must(os.Remove(filepath.Join(registry.Dir(log.Home), "registry.db")))
	_, r = sweptBy(t, log.Home, runs...)
	if page := written(t, r, PageName); r.Shortfall() == nil || !strings.Contains(page, "may be revoked") {
		t.Error("a registry that was lost went unmentioned")
	}
}
