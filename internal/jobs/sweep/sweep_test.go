package sweep

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"saydo/internal/home"
	"saydo/internal/jobs/sweep/roster"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry/revocation"
	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

// A bench is a list and its embedded database, with a record of what was measured.
type bench struct {
	testing.TB
	home    home.Folders
	servers []roster.Server
	bounds  Bounds

	mu    sync.Mutex
	calls map[string]int
}

func newBench(t testing.TB, names ...string) *bench {
	b := &bench{TB: t, home: home.Folders{Data: t.TempDir()}, bounds: Bounds{time.Minute, 1 << 20}, calls: map[string]int{}}
	for _, name := range names {
		b.servers = append(b.servers, roster.Server{Source: receipt.NPM, Name: name})
	}
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// sweep does what the command does. The report is nil if ctx ended first.
func (b *bench) sweep(ctx context.Context, resume bool, measure Measure) *Report {
	b.Helper()
	db, err := Embedded(ctx, b.home, ID(b.servers))
	b.must(err)
	defer db.Close()
	s, err := db.Begin(ctx, b.servers, b.bounds, resume)
	b.must(err)
	stop, err := db.Work(ctx, 2, func(ctx context.Context, server string, bounds Bounds) (Attempt, receipt.Files) {
		b.mu.Lock()
		b.calls[strings.TrimPrefix(server, "npm:")]++
		b.mu.Unlock()
		return measure(ctx, server, bounds)
	}, func(string) {})
	b.must(err)
	defer stop()
	if s.Wait(ctx, func(string) {}) != nil {
		return nil
	}
	report, err := s.Collect(ctx, b.TempDir(), revocation.New(b.home, revocation.Options{}), nil)
	b.must(err)
	b.must(s.Finish(ctx))
	return report
}

func (b *bench) wantCalls(want string) {
	b.Helper()
	if got := fmt.Sprint(b.calls); got != "map["+want+"]" {
		b.Errorf("measured %s, want %s", got, want)
	}
}

// byName ends each job as its server is named.
func byName(_ context.Context, server string, _ Bounds) (Attempt, receipt.Files) {
	files, _, _ := receipt.Seal(reporttest.Passing(1), nil)
	return Attempt{Ending: Ending(strings.TrimPrefix(server, "npm:"))}, files
}

func TestOnlyTheHarnesssOwnFaultsAreTriedAgain(t *testing.T) {
	t.Parallel()
	b := newBench(t, "measured", "not-installed", "timed-out", "too-large", "harness-failed")
	report := b.sweep(t.Context(), false, byName)
	b.wantCalls("harness-failed:3 measured:1 not-installed:1 timed-out:1 too-large:1")
	if err := report.Shortfall(); err == nil || report.Servers[4].Number != limits.JobFaults || report.Servers[0].Status() != "conformant" {
		t.Errorf("got %v for %+v", err, report.Servers)
	}

	works := func(ctx context.Context, _ string, bounds Bounds) (Attempt, receipt.Files) {
		return byName(ctx, "npm:measured", bounds)
	}
	b.must(b.sweep(t.Context(), true, works).Shortfall())
	b.wantCalls("harness-failed:4 measured:1 not-installed:1 timed-out:1 too-large:1")

	// A finished sweep is not passed off as a new one.
	b.sweep(t.Context(), false, works)
	b.wantCalls("harness-failed:5 measured:2 not-installed:2 timed-out:2 too-large:2")
}

func TestAnInterruptedSweepResumesUnderItsNewBounds(t *testing.T) {
	t.Parallel()
	b := newBench(t, "measured", "held", "last")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	b.sweep(ctx, false, func(ctx context.Context, server string, bounds Bounds) (Attempt, receipt.Files) {
		if server == "npm:measured" {
			return byName(ctx, server, bounds)
		}
		if server == "npm:last" { // Of two slots, it gets the one that the first job has given up.
			interrupt()
		}
		<-ctx.Done()
		return Attempt{Ending: TimedOut}, receipt.Files{}
	})
	b.bounds.Time = time.Hour
	report := b.sweep(t.Context(), false, func(_ context.Context, _ string, bounds Bounds) (Attempt, receipt.Files) {
		return Attempt{Ending: NotInstalled, Reason: bounds.Time.String()}, receipt.Files{}
	})
	if b.calls["measured"] != 1 {
		t.Errorf("a finished job ran again: %v", b.calls)
	}
	for _, r := range report.Servers[1:] {
		if r.Ending != NotInstalled || r.Reason != "1h0m0s" {
			t.Errorf("got %+v", r)
		}
	}
}

func TestAServerTakesItsFirstResultAndNoDamagedReceipt(t *testing.T) {
	b := newBench(t, "a")
	db, err := Embedded(t.Context(), b.home, "id")
	b.must(err)
	defer db.Close()
	if _, err := Embedded(t.Context(), b.home, "id"); err == nil || problem.FaultOf(err) != problem.Input {
		t.Errorf("a second sweep of one list: %v", err)
	}
	s, err := db.Begin(t.Context(), b.servers, b.bounds, false)
	b.must(err)
	_, files := byName(t.Context(), "", b.bounds)
	files.Receipt = []byte(strings.Replace(string(files.Receipt), "tool_0", "tool_1", 1))
	b.must(db.storeResult(t.Context(), job{s.id, "npm:a", ""}, Attempt{Ending: Measured, Number: 1}, files))
	b.must(db.storeResult(t.Context(), job{s.id, "npm:a", ""}, Attempt{Ending: TimedOut, Number: 2}, receipt.Files{}))
	r, sealed, err := db.result(t.Context(), s.id, "npm:a")
	if err != nil || r.Number != 1 || r.Ending != HarnessFailed || r.Summary != nil || sealed != nil {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestNoMessageHoldsTheDatabasesPassword(t *testing.T) {
	// Those that parse name a folder with no socket in it.
	nowhere := "host=" + t.TempDir()
	for _, address := range []string{
		"postgres://u:hunter2@/db?" + nowhere, "postgres:///db?password=hunter2&" + nowhere, nowhere + " password=hunter2",
		"postgres://u:1/hunter2@db.test/x", "postgres://u:a@hunter2@db.test/x", "postgres://u:a@b/hunter2@db.test/x",
		"postgres://u:hunter2%zz@db.test/x", "postgres://u:hunter2@db.test:port/x", "mysql://u:hunter2@db.test/x",
	} {
		if _, err := Connect(t.Context(), address); err == nil || strings.Contains(err.Error()+problem.HintOf(err), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

// BenchmarkQueueMemory works a whole queue of jobs that each store a receipt, and
// reports how far the live heap rose over that of the list alone.
func BenchmarkQueueMemory(b *testing.B) {
	live := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc) / (1 << 20)
	}
	a, files := byName(b.Context(), "npm:measured", Bounds{})
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				w := newBench(b)
				for i := range n {
					w.servers = append(w.servers, roster.Server{Source: receipt.NPM, Name: fmt.Sprint("server-", i)})
				}
				db, err := Embedded(b.Context(), w.home, "id")
				w.must(err)
				base, peak, told := live(), 0.0, 0
				s, err := db.Begin(b.Context(), w.servers, w.bounds, false)
				w.must(err)
				stop, err := db.Work(b.Context(), limits.SweepJobs, func(context.Context, string, Bounds) (Attempt, receipt.Files) { return a, files }, func(string) {})
				w.must(err)
				w.must(s.Wait(b.Context(), func(string) {
					if told%(n/20) == 0 {
						peak = max(peak, live())
					}
					told++
				}))
				stop()
				db.Close()
				b.ReportMetric(peak, "peak-MiB")
				b.ReportMetric(peak-base, "rise-MiB")
			}
		})
	}
}

func TestEachLaunchOfAPackageReachesAWorkerAndKeepsItsOwnReceipt(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	for _, line := range []string{`npm:a`, `npm:a {"args":["x"]}`, `npm:a {"args":["y"]}`} {
		server, err := roster.Parse(line)
		b.must(err)
		b.servers = append(b.servers, server)
	}
	report := b.sweep(t.Context(), false, func(ctx context.Context, _ string, bounds Bounds) (Attempt, receipt.Files) {
		return byName(ctx, "npm:measured", bounds)
	})
	b.wantCalls(`a:1 a {"args":["x"]}:1 a {"args":["y"]}:1`)
	receipts := map[string]bool{}
	for _, r := range report.Servers {
		receipts[r.Receipt] = true
	}
	if len(receipts) != 3 {
		t.Errorf("the receipts are %v", receipts)
	}
}
