package report_test

import (
	"testing"

	"saydo/internal/report"
	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

func TestCountsLeaveOutPassesThatEstablishNothing(t *testing.T) {
	for want, run := range map[string]receipt.Content{
		"1 of 3 tools completed, 1 of 4 invariants established":                         reporttest.Failing(),
		"2 of 2 tools completed, 1 of 1 invariant established, 4 hazards (1 disclosed)": reporttest.Hazardous(),
		"0 of 1 tool completed, 0 of 2 invariants established":                          reporttest.Silent(),
	} {
		if got := report.CountsOf(run).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
