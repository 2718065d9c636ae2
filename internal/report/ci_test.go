package report

import (
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/report/reporttest"
	"saydo/internal/testenv"
	"saydo/receipt"
)

// crowded returns a run with several results of each rule. What another run may change is made from chance.
func crowded(version, chance string) receipt.Content {
	c := reporttest.Failing()
	c.Subject.Version, c.Subject.PURL, c.Run.Seed = version, "pkg:npm/notes@"+version, chance
	for i := range c.Verdicts {
		c.Verdicts[i].Evidence += chance
	}
	c.Findings = []receipt.Finding{
		{Kind: receipt.ServerDied, Tool: "ping", Detail: "exit status 1 " + chance},
		{Kind: receipt.ServerDied, Tool: "ping", Detail: "killed " + chance},
		{Kind: receipt.UndeclaredSurface, Tool: "ping"}, {Kind: receipt.UndeclaredSurface, Tool: "pong"},
	}
	c.Hazards = []receipt.Hazard{
		{Kind: receipt.AnyPath, Tool: "install", Detail: chance}, {Kind: receipt.AnyPath, Phase: receipt.Installing},
	}
	c.Drift = nil
	for _, d := range [][3]string{
		{"destination-drift", "api.notes.test", "t" + chance + " now sends it the credential A_TOKEN"},
		{"destination-drift", "api.notes.test", "ping now sends it the credential B_TOKEN"},
		{"effect-drift", "0.0.0.0:" + chance, "ping now listens on this address"},
		{"effect-drift", "/etc/notes-" + chance + "f.conf", "ping now changes this file, which is not its own"},
	} {
		c.Drift = append(c.Drift, receipt.Drift{Kind: d[0], Subject: d[1], Detail: d[2], Severity: receipt.Serious})
	}
	return c
}

// alerts returns each message under what code scanning knows its alert by: the rule, the file and one fingerprint.
func alerts(t *testing.T, c receipt.Content) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, r := range readSARIF(t, c).Results {
		file := *r.Locations[0].PhysicalLocation.ArtifactLocation.URI
		key := *r.RuleID + " " + file + " " + r.PartialFingerprints["primaryLocationLineHash"]
		if other, merged := found[key]; merged {
			t.Errorf("one alert for %q and %q", other, *r.Message.Text)
		}
		found[key] = *r.Message.Text
	}
	return found
}

func TestSARIFHasAllThatCodeScanningRequires(t *testing.T) {
	for _, c := range append(samples(), crowded("1.0.0", "40001"), reporttest.Saying(strings.Repeat("\u202e{", 900))) {
		run := readSARIF(t, c)
		for _, rule := range run.Tool.Driver.Rules {
			if rule.FullDescription == nil || rule.Help == nil {
				t.Fatalf("%s lacks its description or its help", *rule.ID)
			}
			for _, text := range []string{*rule.ShortDescription.Text, *rule.FullDescription.Text, *rule.Help.Text} {
				if n := utf8.RuneCountInString(text); n == 0 || n > 1024 {
					t.Errorf("%s has a text of %d characters", *rule.ID, n)
				}
			}
		}
		for _, r := range run.Results {
			region := r.Locations[0].PhysicalLocation.Region
			if slices.Contains([]*int{region.StartLine, region.StartColumn, region.EndLine, region.EndColumn}, nil) {
				t.Errorf("%s has a part of a region", *r.RuleID)
			}
			if r.PartialFingerprints["primaryLocationLineHash"] == "" {
				t.Errorf("%s has no fingerprint that code scanning reads", *r.RuleID)
			}
		}
		alerts(t, c)
	}
}

func TestAnAlertIsTheSameInTheNextRun(t *testing.T) {
	before := alerts(t, crowded("1.0.0", "40001"))
	next := crowded("2.0.0", "51234")
	slices.Reverse(next.Verdicts)
	slices.Reverse(next.Drift)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(alerts(t, next)))); diff != "" {
		t.Error(diff)
	}

	fewer := crowded("1.0.0", "40001")
	fewer.Drift, fewer.Hazards, fewer.Findings = fewer.Drift[1:], fewer.Hazards[1:], fewer.Findings[3:]
	for key, message := range alerts(t, fewer) {
		if before[key] != message {
			t.Errorf("%q took over the alert of %q", message, before[key])
		}
	}
}

func TestADismissedAlertHidesNoOtherFinding(t *testing.T) {
	failing := crowded("1.0.0", "40001")
	elsewhere := failing
	elsewhere.Subject.PURL = "pkg:pypi/notes@1.0.0"
	uncovered := receipt.Content{Subject: failing.Subject, Outcome: failing.Outcome}
	uncovered.Verdicts = worstFirst(failing.Verdicts)[:1]
	uncovered.Verdicts[0].Result = receipt.NotCovered
	failures := alerts(t, failing)
	for _, other := range []receipt.Content{elsewhere, uncovered} {
		for key, message := range alerts(t, other) {
			if failures[key] != "" {
				t.Errorf("one alert for %q and %q", message, failures[key])
			}
		}
	}
}

func TestADeclarationHasOnePathHoweverItIsTyped(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{".git", "server"} {
		if err := os.Mkdir(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(root, "server"))
	want := filepath.Join("server", "d.json")
	for _, workspace := range []string{"", root} {
		t.Setenv("GITHUB_WORKSPACE", workspace)
		for typed, want := range map[string]string{
			"d.json": want, "../server/./d.json": want, filepath.Join(root, want): want, "../../d.json": "", "": "",
		} {
			if got := InRepository(typed); got != want {
				t.Errorf("%q is %q, want %q", typed, got, want)
			}
		}
	}
}

func TestJUnitMeetsTheSchemaOfJenkins(t *testing.T) {
	xmllint := testenv.Program(t, "xmllint")
	validate := func(text string) (string, error) {
		cmd := exec.CommandContext(t.Context(), xmllint, "--nonet", "--noout", "--schema", "testdata/junit-10.xsd", "-")
		cmd.Stdin = strings.NewReader(text)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	timed := func(w io.Writer, r Run) error { r.Took = 1234567890 * time.Microsecond; return JUnit(w, r) }
	for _, c := range samples() {
		for want, text := range map[string]string{"0.000": render(t, JUnit, c), "1234.568": render(t, timed, c)} {
			if out, err := validate(text); err != nil {
				t.Fatalf("%v: %s\n%s", err, out, text)
			}
			if _, suite, _ := strings.Cut(text, "<testsuite "); !strings.Contains(suite, ` time="`+want+`"`) {
				t.Errorf("the suite's time is not %s:\n%s", want, text)
			}
		}
	}
	spoiled := strings.Replace(render(t, JUnit, reporttest.Failing()), "<testsuites", `<testsuites skipped="1"`, 1)
	if _, err := validate(spoiled); err == nil {
		t.Error("the schema accepts an unknown attribute")
	}
}

func TestNoTwoJUnitCasesShareAName(t *testing.T) {
	seen := map[string]bool{}
	for _, test := range readJUnit(t, crowded("1.0.0", "40001")).Cases {
		if seen[test.Class+" "+test.Name] {
			t.Errorf("%s %s is there twice", test.Class, test.Name)
		}
		seen[test.Class+" "+test.Name] = true
	}
}

func TestADriftsAlertOutlastsARandomNameAndNoOther(t *testing.T) {
	const effect, host, tool, request = "effect-drift", "destination-drift", "definition-drift", "operation-drift"
	for _, c := range []struct {
		kind, first, second string
		same                bool
	}{
		{effect, "/srv/3f2b8c1e-9d4a-4e7b-a1c3-0f5e6d7c8b9a.json", "/srv/aabbccde-fade-4c02-beef-77d1e2f3a4b5.json", true},
		{effect, "/srv/notes-812.log", "/srv/notes-90311.log", true},
		{effect, "/srv/2027-01-02T09-19.bak", "/srv/2027-02-11T17-03.bak", true},
		{effect, "/srv/notes-kQzWxb/a", "/srv/notes-7hT2pL/a", true},
		{effect, "/srv/tmpqzkwhxbd", "/srv/tmp_4k2_x9a", true},
		{effect, "tmp.XkQpzRwbLm", "tmp.a81KdPq0Zs", true},
		{host, "a81kd0.cdn.test", "zz7q4m.cdn.test", true},
		{effect, "/srv/LaunchAgents/a", "/srv/Documents/a", false},
		{effect, "base64", "python3", false},
		{effect, "0.0.0.0:22", "0.0.0.0:80", false},
		{host, "api.notes24.test", "api.drop99.test", false},
		{request, "notes24.test POST /a", "drop99.test POST /a", false},
		{tool, "export2", "delete2", false},
	} {
		key := func(subject string) []string {
			run := receipt.Content{Drift: []receipt.Drift{{Kind: c.kind, Subject: subject, Severity: receipt.Serious}}}
			return slices.Sorted(maps.Keys(alerts(t, run)))
		}
		if same := slices.Equal(key(c.first), key(c.second)); same != c.same {
			t.Errorf("%s and %s have one alert: %v", c.first, c.second, same)
		}
	}
}
