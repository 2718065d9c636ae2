// Package action is the logic of action.yml: it reads a step's inputs from the
// environment, verifies the server, and reports to the GitHub Actions runner.
// [Run] does all of it.
package action

import (
	"context"
	"io"
	"strings"
	"time"

	"saydo/internal/home"
	"saydo/internal/problem"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/verify"
	"saydo/receipt"
)

// logWidth suits the runner's log viewer on a laptop.
const logWidth = 120

// Run does the step, and writes its log. It returns an error only where there
// is no runner to tell.
func Run(ctx context.Context, log io.Writer) (Status, error) {
	given := takeInputs()
	r, err := findRunner(log)
	if err != nil {
		return badInput, err
	}
	status, err := r.run(ctx, given)
	if err == nil {
		return status, nil
	}
	status = couldNotRun
	if problem.FaultOf(err) == problem.Input {
		status = badInput
	}
	reason := strings.Join(strings.Fields(err.Error()), " ")
	if hint := problem.HintOf(err); hint != "" {
		reason += "; hint: " + hint
	}
	return r.fail(status, reason), nil
}

func (r runner) run(ctx context.Context, given map[string]string) (Status, error) {
	in, err := readInputs(given)
	if err != nil {
		return 0, err
	}
	for _, name := range in.ignored {
		order := strings.Join(targetInputs, ", ")
		r.annotate("warning", "the input "+name+" is ignored: of "+order+", the first that is given counts")
	}
	if in.declaration != nil {
		for _, fault := range in.declaration.Warnings {
			r.annotate("warning", fault.String())
		}
	}
	folders, err := home.Open()
	if err != nil {
		return 0, err
	}
	served, err := in.served(folders)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	result, err := verify.Run(ctx, verify.Request{
		Target: in.target, Home: folders, Declaration: in.declaration, Key: in.key, Progress: r.progress,
		NoSandbox: !in.sandbox, Live: in.live, Previous: in.previous,
	})
	if err != nil {
		return 0, err
	}
	made, err := receipt.Verify(result.Files)
	if err != nil {
		return 0, err
	}
	registries := revocation.New(folders, revocation.Options{Served: served})
	answer := registries.Check(ctx, made.Content, revocation.Registries{})
	run := report.Run{
		Content: made.Content, Revoked: answer.Revoked.String(),
		Declaration: report.InRepository(in.declarationPath), Took: time.Since(began),
	}
	// The excerpts are left out: they hold bytes of real requests, and a log may be public.
	if err := report.Terminal(r.log, made.Content, report.Options{Width: logWidth, Revoked: run.Revoked}); err != nil {
		return 0, err
	}
	if err := r.publish(in, made, run); err != nil {
		return 0, problem.Harnessf("cannot write the step's results: %w", err)
	}
	return r.heed(answer, r.conclude(in, made.Content)), nil
}
