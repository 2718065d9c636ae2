package explore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"saydo/declaration"
	"saydo/internal/coverage"
	"saydo/internal/evidence"
	"saydo/internal/exercise"
	"saydo/internal/harness"
	"saydo/internal/limits"
	"saydo/internal/plain"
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
	// files are those that the server's tools insist on, by the argument's JSON Pointer.
	files map[string]fact
	began time.Time
	// relaunch is told of each refusal. Once it has started the server in a better
	// way, this session is over.
	relaunch func(refusal string) bool
	over     bool
}

func (s *searcher) newDriver(session *harness.Session, plan declaration.Plan) *driver {
	d := &driver{searcher: s, session: session, plan: plan, script: plan.Examples, calls: map[string][]int{}, began: time.Now()}
	d.plan.Examples = nil
	return d
}

func (d *driver) drive(ctx context.Context, relaunch func(refusal string) bool) {
	d.relaunch = relaunch
	declared, tools := d.known.Declared.Examples, d.session.Run().Tools()
	for _, example := range declared {
		d.call(ctx, example, evidence.Declared)
	}
	if d.known.DeclaredOnly {
		return
	}
	if learned := d.script[len(declared):]; len(learned) > 0 {
		d.replay(ctx, learned)
		tools = slices.DeleteFunc(slices.Clone(tools), func(tool evidence.Tool) bool {
			return slices.ContainsFunc(learned, func(e declaration.Example) bool { return e.Tool == tool.Name })
		})
	} else {
		for i := range declared {
			d.twin(ctx, i)
		}
	}

	var jobs []*job
	for _, tool := range ordered(tools) {
		jobs = append(jobs, &job{driver: d, tool: d.docs.completed(tool)})
	}
	last := slices.IndexFunc(jobs, func(j *job) bool { return stageOf(j.tool) >= removing })
	if last < 0 {
		last = len(jobs)
	}
	for _, j := range jobs[:last] {
		j.makeWork(ctx)
	}
	for _, j := range jobs[:last] {
		j.tryAgain(ctx)
	}
	for _, j := range jobs[:last] {
		j.widen(ctx)
		j.persist(ctx)
	}
	for _, j := range jobs[last:] {
		j.makeWork(ctx)
		j.widen(ctx)
	}
	for i := 0; i < limits.FewestCalls*len(jobs) && len(d.plan.Examples) < limits.FewestCalls; i++ {
		j := jobs[i%len(jobs)]
		if j.turn = time.Now(); j.may(limits.RemedyTime) {
			j.try(ctx, j.anew(j.best))
		}
	}
}

// persist calls a working tool until it has had a few calls of its own: a lie
// may wait for them.
func (j *job) persist(ctx context.Context) {
	for calls := len(j.calls[j.tool.Name]); calls < limits.FewestCalls && j.best.progress > refused && j.may(limits.PersistTime); calls++ {
		began := time.Now()
		if j.try(ctx, j.anew(j.best)); time.Since(began) > limits.QuickCall {
			return
		}
	}
}

// replay makes an earlier plan's calls, less those of tools that have gone.
func (d *driver) replay(ctx context.Context, learned []declaration.Example) {
	declared := len(d.plan.Examples)
	moved := map[int]int{}
	for i := range declared {
		moved[i] = i
	}
	for i, example := range learned {
		if _, listed := d.tool(example.Tool); !listed {
			continue
		}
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
	tool, listed := d.tool(example.Tool)
	if !listed || example.Expect != nil && example.Expect.Error {
		return
	}
	twins := exercise.Twins(d.setup.Seed, tool, example)
	for i, arguments := range twins[:min(len(twins), limits.TwinCalls)] {
		if d.over {
			return
		}
		twin := declaration.Example{Tool: example.Tool, Arguments: arguments, Reuse: example.Reuse, Replies: example.Replies}
		call := d.call(ctx, twin, evidence.Generated)
		samePath := len(d.requests(len(d.plan.Examples)-1)) >= len(d.requests(index))
		if i == 0 && samePath && !coverage.Refused(call) {
			return
		}
	}
}

func (d *driver) tool(name string) (evidence.Tool, bool) {
	for _, tool := range d.session.Run().Tools() {
		if tool.Name == name {
			return tool, true
		}
	}
	return evidence.Tool{}, false
}

func (d *driver) call(ctx context.Context, example declaration.Example, purpose evidence.Purpose) evidence.Call {
	index := len(d.plan.Examples)
	if index == 0 || d.plan.Examples[index-1].Tool != example.Tool {
		d.setup.Progress(fmt.Sprintf("calling %s", plain.Excerpt(example.Tool, 60)))
	}
	d.plan.Examples, d.calls[example.Tool] = append(d.plan.Examples, example), append(d.calls[example.Tool], index)
	call := d.session.Call(ctx, example, purpose)
	if tool, _ := d.tool(example.Tool); !coverage.Refused(call) {
		d.memory.learn(index, tool, example, call.Answer)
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
		return window.Phase != evidence.Calling || window.Call != call
	})
}

// refusing counts the tools that refused every call and reached no backend.
func (d *driver) refusing() int {
	count := 0
	for _, tool := range coverage.Of(d.session.Run()) {
		if !tool.Acted && tool.Quote != "" {
			count++
		}
	}
	return count
}

func (d *driver) finish(ctx context.Context) outcome {
	o := outcome{plan: withFiles(d.plan, d.setup.Seed), run: d.session.Finish(ctx)}
	for _, tool := range coverage.Of(o.run) {
		if tool.Acted {
			o.acted++
		}
	}
	return o
}
