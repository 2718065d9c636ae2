package sandbox

import (
	"context"

	"saydo/internal/problem"
)

// Diagnose tries what a run needs of this machine. The first check says whether
// contained runs work.
func Diagnose(ctx context.Context) []Check {
	checks := []Check{
		check("sandbox", "servers run contained, with a sealed network", containable(ctx)),
		check("tracer", "files, programs and connections are watched, with --no-sandbox too", traceable(ctx)),
	}
	return append(checks, initChecks()...)
}

func check(name, works string, err error) Check {
	if err != nil {
		return Check{Name: name, Detail: err.Error(), Fix: problem.HintOf(err)}
	}
	return Check{Name: name, OK: true, Detail: works}
}
