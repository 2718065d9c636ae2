package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"saydo/bench/corpus"
	"saydo/internal/home"
	"saydo/internal/jobs/sweep"
	"saydo/internal/target"
)

func sweepStatuses(r sweep.Report) string {
	var lines []string
	for _, s := range r.Servers {
		lines = append(lines, s.Server+" "+s.Status())
	}
	return strings.Join(lines, ", ")
}

func TestASweepResumesAfterAKillAndLeavesTheCacheAsItWas(t *testing.T) {
	t.Parallel()
	npm := newPackageStandIn(t)
	u := newSweeper(t, npm.URL)
	u.start("fetch", "--npm", "cached@1.0.0").wait(0)
	npm.asked.Clear()
	u.must(os.RemoveAll(filepath.Join(u.dir, ".npm")))
	u.write("list.txt", "npm:cached@1.0.0\nnpm:held\nnpm:missing\nnpm:huge@1.0.0\n")

	first := u.start("sweep", "list.txt", "--jobs", "1")
	u.until("the second job runs", npm.wasAskedFor("held"))
	u.must(first.cmd.Process.Kill())
	first.wait(-1)
	npm.release()

	var report sweep.Report
	u.start("sweep", "list.txt", "--json", "--publish", "--job-disk", "20MB").decode(0, &report)
	if got := sweepStatuses(report); got != "npm:cached@1.0.0 conformant, npm:held conformant, npm:missing not-installed, npm:huge@1.0.0 too-large" {
		t.Fatalf("got %s\n%+v", got, report.Servers)
	}
	for i, want := range []int{1, 2, 1, 1} {
		if got := report.Servers[i]; got.Number != want {
			t.Errorf("%s was started %d times, want %d", got.Server, got.Number, want)
		}
	}
	if npm.wasAskedFor("cached")() {
		t.Error("a cached package was fetched again")
	}
	for pattern, want := range map[string]int{"saydo/cache/packages/npm/*": 1, "saydo/cache/jobs/*": 0, ".npm/_cacache": 0, "saydo-sweep/report.*": 3} {
		if left, _ := filepath.Glob(filepath.Join(u.dir, pattern)); len(left) != want {
			t.Errorf("%s: %v", pattern, left)
		}
	}
	u.start("receipt", filepath.Join("saydo-sweep", report.Servers[1].Receipt)).wait(0)
	status := u.start("status", "pkg:npm/held", "--json")
	if status.wait(1); !strings.Contains(status.stdout.String(), report.Servers[1].Summary.Head) {
		t.Errorf("the receipt is not in the registry:\n%s", &status.stdout)
	}
}

func TestAJobThatOutrunsItsTimeIsEndedAndNotTriedAgain(t *testing.T) {
	t.Parallel()
	npm := newPackageStandIn(t)
	u := newSweeper(t, npm.URL)
	u.write("list.txt", "npm:held")
	// The bound is the resuming command's, and not that of the one that queued the job.
	first := u.start("sweep", "list.txt")
	u.until("the job runs", npm.wasAskedFor("held"))
	u.must(first.cmd.Process.Kill())
	first.wait(-1)
	var report sweep.Report
	u.start("sweep", "list.txt", "--json", "--job-time", "1s").decode(0, &report)
	if got := report.Servers[0]; got.Ending != sweep.TimedOut || got.Number != 2 || got.Installed {
		t.Errorf("got %+v", got)
	}
}

var sweepOnly = flag.String("servers", "", "the corpus servers for BenchmarkSweep, by name with commas (default: every package)")

// BenchmarkSweep sweeps the corpus one server after another, and then as the defaults have it.
func BenchmarkSweep(b *testing.B) {
	folders, err := home.Open()
	if err != nil {
		b.Fatal(err)
	}
	var list strings.Builder
	for _, s := range corpus.Servers {
		switch {
		case s.Spec.Command != nil, *sweepOnly != "" && !slices.Contains(strings.Split(*sweepOnly, ","), s.Name):
		case !target.Cached(s.Spec, folders):
			b.Skipf("needs %s%s in the cache: see `saydo fetch`", s.Spec.NPM, s.Spec.PyPI)
		case s.Spec.NPM != "":
			fmt.Fprintln(&list, "npm:"+s.Spec.NPM)
		default:
			fmt.Fprintln(&list, "pypi:"+s.Spec.PyPI)
		}
	}
	measure := func(flags ...string) time.Duration {
		u := newSweeper(b, "http://npm.test")
		u.write("list.txt", list.String())
		u.write("saydo/cache/.keep", "")
		u.must(os.Symlink(filepath.Join(folders.Cache, "packages"), filepath.Join(u.dir, "saydo", "cache", "packages")))
		began := time.Now()
		p := u.start(append([]string{"sweep", "list.txt"}, flags...)...)
		if err := p.cmd.Wait(); err != nil || strings.Contains(p.said(), "NOT INSTALLED") {
			b.Fatal(err, p.said())
		}
		took := time.Since(began)
		b.Log(flags, took.Round(time.Second), fmt.Sprint(strings.Count(p.said(), "] CONFORMANT"), " conformant"))
		return took
	}
	for b.Loop() {
		b.ReportMetric(measure("--jobs", "1").Seconds(), "serial-s")
		b.ReportMetric(measure().Seconds(), "parallel-s")
	}
}
