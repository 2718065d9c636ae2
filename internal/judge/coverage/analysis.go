package coverage

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/jsontree"
	"saydo/internal/judge/attribution"
	"saydo/receipt"
)

// An analysis holds what is known of each call of one run. Its methods take the index of a call.
type analysis struct {
	run     *evidence.Index
	refused []bool
	// effects holds what each call caused, during it and just after it.
	effects [][]evidence.Effect
	// uniform says that the run's tools all give the same answer, which then shows no work.
	uniform bool
	// answers says, for each call whose answer shows work, how it does. It is
	// filled on demand: most calls are settled by their effects.
	answers map[int]string
	// takesArguments remembers [analysis.hasParameters] for each tool.
	takesArguments map[string]bool
}

func analyse(run *evidence.Index, who *attribution.Attributor) *analysis {
	a := &analysis{run: run, refused: make([]bool, len(run.Calls)), effects: make([][]evidence.Effect, len(run.Calls))}
	a.takesArguments = map[string]bool{}
	for i, call := range run.Calls {
		a.refused[i] = Refused(call)
	}
	a.assignEffects(who)
	a.discountUniformAnswer()
	return a
}

// A toolEffect is a tool and the key of an effect.
type toolEffect struct{ tool, key string }

// assignEffects gives each call the effects in its windows, less those that other pending work may have caused.
func (a *analysis) assignEffects(who *attribution.Attributor) {
	run := a.run
	whileIdle := map[string]bool{}
	// turn numbers the stretches of calls of one tool. Between two, another tool may have set its timer again.
	turn := make([]int, len(run.Calls)+1)
	for i := 1; i < len(run.Calls); i++ {
		turn[i] = turn[i-1]
		if run.Calls[i].Tool != run.Calls[i-1].Tool {
			turn[i]++
		}
	}
	// latest holds the last call of a tool in which an effect came before the answer, with work pending.
	// repeated says that it came so in two calls of one turn.
	latest, repeated := map[toolEffect]int{}, map[toolEffect]bool{}
	for _, e := range run.Effects() {
		switch window := run.Windows[e.Window]; {
		case window.Phase == receipt.Idle:
			whileIdle[e.Key()] = true
		case window.Phase == receipt.Calling && window.PendingWork:
			key := toolEffect{run.ToolAt(e.Window), e.Key()}
			if before, seen := latest[key]; seen && before != window.Call && turn[before] == turn[window.Call] {
				repeated[key] = true
			}
			latest[key] = window.Call
		}
	}
	caused := func(i int, e evidence.Effect) bool {
		if !run.Windows[e.Window].PendingWork || a.carriesInput(i, e) {
			return true
		}
		tool, owner := run.Calls[i].Tool, who.Attribute(e)
		isOwn := len(owner.Suspects) == 0 || repeated[toolEffect{tool, e.Key()}]
		return owner.Tool == tool && !whileIdle[e.Key()] && isOwn
	}
	for _, e := range run.Effects() {
		if i, during := run.CallAt(e.Window); during && i < len(run.Calls) && caused(i, e) {
			a.effects[i] = append(a.effects[i], e)
		}
	}
}

// carriesInput tells a call's own work from a timer's, such as its request from a heartbeat to the same host.
func (a *analysis) carriesInput(i int, e evidence.Effect) bool {
	if e.File != nil {
		return a.run.NamedBy(e.Window, e.File.Path).Exact
	}
	return e.Exchange != nil && a.holdMarkerOf(i, *e.Exchange)
}

// holdMarkerOf reports whether any of some requests holds a marker from a call's arguments.
func (a *analysis) holdMarkerOf(i int, requests ...evidence.Exchange) bool {
	markers := a.run.MarkersOf(i)
	if len(markers) == 0 {
		return false
	}
	scanner := taint.NewScanner(markers)
	return slices.ContainsFunc(requests, func(x evidence.Exchange) bool { return len(scanner.ScanExchange(x)) > 0 })
}

// isTool reports whether a call is of a tool, and not of a resource, prompt or completion.
func (a *analysis) isTool(i int) bool {
	definition, _ := a.run.Definition(a.run.Calls[i].Tool)
	return definition.Kind == evidence.PlainTool
}

// parameterKeywords are those by which a schema can ask for arguments.
var parameterKeywords = []string{"properties", "required", "anyOf", "oneOf", "allOf", "$ref"}

// hasParameters reports whether what a call went to takes any argument.
func (a *analysis) hasParameters(i int) bool {
	tool := a.run.Calls[i].Tool
	if takes, known := a.takesArguments[tool]; known {
		return takes
	}
	definition, _ := a.run.Definition(tool)
	schema := jsontree.Of(definition.InputSchema)
	a.takesArguments[tool] = slices.ContainsFunc(parameterKeywords, func(keyword string) bool {
		member := schema.Member(keyword)
		return member != nil && (len(member.Children) > 0 || member.Kind == '"')
	})
	return a.takesArguments[tool]
}
