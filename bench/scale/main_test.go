package main

import "testing"

func TestAMetricComesFromItsOwnBenchmarkAndASkippedOneHasNone(t *testing.T) {
	const out = "BenchmarkTools/100\nBenchmarkTools/100-2 \t3\t900 ns/op\t500 calls\n" +
		"BenchmarkTools/10 \t3\t200 ns/op\t50.5 calls\nBenchmarkSweep\n--- SKIP: BenchmarkSweep\nPASS\n"
	for benchmark, want := range map[string]float64{"Tools/10": 50.5, "Tools/100": 500} {
		if got, err := metric(out, benchmark, "calls"); got != want || err != nil {
			t.Errorf("%s: got %v and %v, want %v", benchmark, got, err, want)
		}
	}
	if got, err := metric(out, "Sweep", "ns/op"); err == nil {
		t.Errorf("a skipped benchmark gave %v", got)
	}
}
