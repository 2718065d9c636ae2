package results

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/testenv"
)

func TestThePageAndTheReadmeAgreeWithTheData(t *testing.T) {
	files, err := Files(testenv.Root())
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		got, err := os.ReadFile(filepath.Join(testenv.Root(), path))
		if diff := cmp.Diff(string(got), want); err != nil || diff != "" {
			t.Errorf("%s is stale; run `go generate ./bench/results` (%v)\n%s", path, err, diff)
		}
	}
}

var (
	machine  = Machine{Processor: "Abacus", Cores: 2, Platform: "linux/amd64", Runtimes: []string{"Go 1.26"}}
	counts   = []Completion{{"a@1", 4, 4}, {"b@1", 100, 50}, {"c@1", 0, 0}}
	compared = Comparison{Subject: "a@1", Rounds: 3, BareSeconds: 0.2, ContainedSeconds: 0.25, Ratio: 1.25}
	madeUp   = []Result{
		Coverage{machine, "untuned", counts},
		Coverage{machine, "first", counts[:1]},
		Coverage{machine, "second", counts[:2]},
		Speed{
			Machine: machine, Start: compared, Failed: []string{"c@1"},
			Servers: []Timing{{"a@1", 0.5, 2, 50}, {"b@1", 0.5, 6, 60}},
		},
		Run{machine, compared, compared, Memory{8, []Reading{{1000, 40}, {2000, 41}, {3000, 42}}, 43, 11}},
		Tools{machine, []Size{{10, 1}, {100, 3.5}}},
		Status{machine, []Size{{1000, 0.002}}},
		Sweep{machine, 3, []string{"d@1"}, 90, 30},
	}
)

// checkout returns a folder with a README and these results.
func checkout(t *testing.T, readme string, saved ...Result) string {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "README.md"), []byte(readme), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, r := range saved {
		if err := report(io.Discard, root, r, true); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func page(t *testing.T, root string) string {
	files, err := Files(root)
	if err != nil {
		t.Fatal(err)
	}
	return files["docs/results.md"]
}

func TestThePageGivesEachSavedFigureOnce(t *testing.T) {
	text := page(t, checkout(t, "", madeUp...))
	for _, want := range []string{
		"A mean of 50% of a server's tools completed.** In all, 54 of 104 tools did, on 2 of the 3 servers",
		"| `c@1` | none listed |", "has learned nothing from these",
		"takes 4.0 seconds, and the median ratio to the server's bare start is 8.", "| `b@1` | 0.50 | 6.0 | 12.0 | 60 |",
		"in neither median: `c@1`", "`tools/list` | 3 | 200.0 | 250.0 | 1.25 |", "after 3,000 calls | 42 |",
		"| 100 | 3.5 |", "| 1,000 | 2.00 |", "3.0 times as fast",
	} {
		if n := strings.Count(text, want); n != 1 {
			t.Errorf("the page has %q %d times", want, n)
		}
	}
	if n := strings.Count(text, "Machine: 2 × Abacus"); n != len(madeUp) {
		t.Errorf("%d of %d sections name their machine", n, len(madeUp))
	}
	anchors := strings.NewReplacer(" ", "-", "`", "").Replace(strings.ToLower(text))
	for h := range headlines(all{}) {
		if !strings.Contains(anchors, "#-"+h.section+"\n") {
			t.Errorf("a headline links to #%s, which is no section", h.section)
		}
	}
}

func TestThePageLeavesOutWhatHasNoData(t *testing.T) {
	text := page(t, checkout(t, "", Tools{machine, []Size{{10, 1}}}))
	if got := regexp.MustCompile(`(?m)^##.*`).FindAllString(text, -1); len(got) != 1 {
		t.Errorf("the sections are %q", got)
	}
}

func TestARunOnAFewServersLeavesTheFullResults(t *testing.T) {
	root := checkout(t, "", madeUp...)
	before := page(t, root)
	var printed strings.Builder
	if err := report(&printed, root, Coverage{machine, "untuned", counts[1:2]}, false); err != nil {
		t.Fatal(err)
	}
	if page(t, root) != before || !strings.Contains(printed.String(), "50 of 100") {
		t.Errorf("the page changed, or the run was not shown:\n%s", &printed)
	}
}

func TestAHeadlineThatDisagreesIsCorrected(t *testing.T) {
	const readme = "[On %A servers, %B%](docs/results.md#untuned-servers), [%C\ntimes](docs/results.md#" +
		"how-long-a-verification-takes). [Results](docs/results.md) with Go 1.26 and `completed: 80%`."
	wrong := strings.NewReplacer("%A", "12", "%B", "72.5", "%C", "15").Replace(readme)
	right := strings.NewReplacer("%A", "3", "%B", "50", "%C", "8").Replace(readme)
	if files, err := Files(checkout(t, wrong, madeUp...)); err != nil || files["README.md"] != right {
		t.Errorf("got %q and %v", files["README.md"], err)
	}
}

func TestAFigureThatNothingWouldCheckIsRefused(t *testing.T) {
	for _, readme := range []string{
		"A mean of 72% did.",
		"It takes 15 times as long; see [the results](docs/results.md).",
		"[72%](docs/results.md)",
		"[72%](docs/results.md#how-long-a-verification-takes)",
	} {
		if _, err := Files(checkout(t, readme, madeUp...)); err == nil {
			t.Errorf("%q was accepted", readme)
		}
	}
}
