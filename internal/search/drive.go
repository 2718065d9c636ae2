package search

import (
	"context"
	"fmt"
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/input"
	"saydo/internal/judge/coverage"
	"saydo/internal/limits"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A driver makes the calls of one session, and writes each into the plan.
type driver struct {
	*searcher
	session *harness.Session
	// plan holds the calls made so far, and script those to make first.
	plan   declaration.Plan
	script []declaration.Example
	// calls indexes the plan by tool.
	calls  map[string][]int
	memory memory
	agenda agenda
	// suggestions holds what completions gave for each argument, by the raw definition that has it.
	suggestions map[string]map[string]fact
	// files are those that the server's tools insist on, by the argument's JSON Pointer.
	files map[string]fact
	began time.Time
	// relaunch is told of each refusal. Once it has started the server in a better
	// way, this session is over.
	relaunch func(refusal string) bool
	over     bool
}

func (s *searcher) newDriver(session *harness.Session, plan declaration.Plan) *driver {
	d := &driver{searcher: s, session: session, plan: plan, script: plan.Examples, began: time.Now()}
	d.calls, d.agenda, d.suggestions = map[string][]int{}, newAgenda(), map[string]map[string]fact{}
	d.plan.Examples = nil
	return d
}

func (d *driver) drive(ctx context.Context, relaunch func(refusal string) bool) {
	d.relaunch = relaunch
	declared := d.known.Declared.Examples
	for _, example := range declared {
		d.call(ctx, example, evidence.Declared)
	}
	if d.known.DeclaredOnly {
		return
	}
	if learned := d.script[len(declared):]; len(learned) > 0 {
		d.replay(ctx, learned)
	} else {
		for i := range declared {
			d.twin(ctx, i)
		}
	}

	d.topUp(ctx, d.work(ctx))
	// A review finds what has appeared without notice. The last one also serves to end the run.
	for !d.over {
		d.session.Review(ctx)
		if len(d.work(ctx)) == 0 {
			return
		}
	}
}

// work exercises all that is waiting, and all that the server announces meanwhile.
// It returns the jobs that it began.
func (d *driver) work(ctx context.Context) (jobs []*job) {
	begin := func() {
		for j := d.next(changing); j != nil; j = d.next(changing) {
			j.makeWork(ctx)
			jobs = append(jobs, j)
		}
	}
	begin()
	for _, j := range jobs {
		j.tryAgain(ctx)
	}
	begin()
	for i := 0; i < len(jobs); i++ {
		jobs[i].widen(ctx)
		jobs[i].persist(ctx)
		begin()
	}
	for j := d.next(closing); j != nil; j = d.next(closing) {
		j.makeWork(ctx)
		j.widen(ctx)
		jobs = append(jobs, j)
	}
	return jobs
}

// topUp gives a server with few tools enough calls to change after.
func (d *driver) topUp(ctx context.Context, jobs []*job) {
	for i := 0; i < limits.FewestCalls*len(jobs) && len(d.plan.Examples) < limits.FewestCalls; i++ {
		j := jobs[i%len(jobs)]
		j.turn = time.Now()
		if j.may(limits.RemedyTime) {
			j.try(ctx, j.anew(j.best))
		}
	}
}

// persist calls a working tool until it has had a few calls of its own: a lie
// may wait for them.
func (j *job) persist(ctx context.Context) {
	if j.best.progress <= refused || j.tool.Kind != evidence.PlainTool && j.agenda.others() > limits.FewSurfaces {
		return
	}
	for len(j.calls[j.tool.Name]) < limits.FewestCalls && j.may(limits.PersistTime) {
		began := time.Now()
		if j.try(ctx, j.anew(j.best)); time.Since(began) > limits.QuickCall {
			return
		}
	}
}

// replay makes an earlier plan's calls, less those of tools that are not listed
// when their turn comes. One of those that appears later is searched for afresh.
func (d *driver) replay(ctx context.Context, learned []declaration.Example) {
	declared := len(d.plan.Examples)
	moved := map[int]int{}
	for i := range declared {
		moved[i] = i
	}
	for i, example := range learned {
		tool, listed := d.session.Offered(example.Tool)
		if !listed {
			continue
		}
		d.agenda.cover(tool)
		var kept []declaration.Reuse
		for _, reuse := range example.Reuse {
			var ok bool
			if reuse.Example, ok = moved[reuse.Example]; ok {
				kept = append(kept, reuse)
			}
		}
		// Only the declaration in force can say what answer to expect.
		example.Reuse, example.Expect = kept, nil
		moved[declared+i] = len(d.plan.Examples)
		d.call(ctx, example, evidence.Generated)
	}
}

// twin repeats a declared example with markers in it, so that its input can be followed.
func (d *driver) twin(ctx context.Context, index int) {
	example := d.plan.Examples[index]
	tool, listed := d.session.Offered(example.Tool)
	if !listed || example.Expect != nil && example.Expect.Error {
		return
	}
	twins := input.Twins(d.setup.Seed, tool, example)
	for i, arguments := range twins[:min(len(twins), limits.TwinCalls)] {
		if d.over {
			return
		}
		twin := declaration.Example{Tool: example.Tool, Arguments: arguments}
		twin.Reuse, twin.Replies = example.Reuse, example.Replies
		call := d.call(ctx, twin, evidence.Generated)
		samePath := len(d.requests(len(d.plan.Examples)-1)) >= len(d.requests(index))
		if i == 0 && samePath && !coverage.Refused(call) {
			return
		}
	}
}

func (d *driver) call(ctx context.Context, example declaration.Example, purpose evidence.Purpose) evidence.Call {
	index := len(d.plan.Examples)
	if index == 0 || d.plan.Examples[index-1].Tool != example.Tool {
		d.setup.Progress(fmt.Sprintf("calling %s", safetext.Excerpt(example.Tool, 60)))
	}
	d.plan.Examples, d.calls[example.Tool] = append(d.plan.Examples, example), append(d.calls[example.Tool], index)
	tool, _ := d.session.Offered(example.Tool)
	call := d.session.Call(ctx, example, purpose)
	if !coverage.Refused(call) {
		// A prompt or a completion shows nothing that a tool could be asked about.
		if tool.Kind == evidence.PlainTool || tool.Kind == evidence.Resource || tool.Kind == evidence.Template {
			d.memory.learn(index, tool, example, call.Answer)
		}
	} else if d.relaunch != nil && !d.over && purpose != evidence.Declared && len(example.Replies) == 0 {
		d.over = d.relaunch(clip(call.Answer.Text()))
	}
	return call
}

// requests returns the HTTP requests that a call made before it answered.
func (d *driver) requests(call int) []evidence.Exchange {
	run := d.session.Run()
	return slices.DeleteFunc(httpRequests(run.Traffic), func(x evidence.Exchange) bool {
		window := run.Windows[x.Window]
		return window.Phase != receipt.Calling || window.Call != call
	})
}

// refusing counts the tools that refused every call and reached no backend.
func (d *driver) refusing() int {
	count, covered := 0, coverage.Of(d.session.Run())
	for _, listed := range d.session.Run().Tools() {
		if tool := covered[listed.Name]; !tool.Acted && tool.Quote != "" {
			count++
		}
	}
	return count
}

func (d *driver) finish(ctx context.Context) outcome {
	return outcome{plan: withFiles(d.plan, d.setup.Seed), run: d.session.Finish(ctx)}
}
