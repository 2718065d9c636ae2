package coverage

import (
	"slices"
	"strings"

	"saydo/internal/evidence"
)

// workInEffects tries rule 1. It says what work a call was seen to do, or returns "".
func (a *analysis) workInEffects(i int) string {
	call := a.run.Calls[i]
	var done []string
	for _, e := range a.effects[i] {
		what := describe(e)
		if what == "" || slices.Contains(done, what) {
			continue
		}
		if !a.mayBeIncidental(e, call.Tool) || saysDone(call) {
			done = append(done, what)
		}
	}
	slices.Sort(done)
	return strings.Join(done, ", ")
}

// describe names an effect, or returns "" for one that is never work.
func describe(e evidence.Effect) string {
	switch {
	case e.Exchange != nil:
		return "sent a request"
	case e.Program != nil:
		return "ran a program"
	case e.File == nil:
		return ""
	case e.File.Op.Changes():
		return "wrote a file"
	}
	return "read a file"
}

// mayBeIncidental reports whether a server could have an effect without doing the tool's job.
func (a *analysis) mayBeIncidental(e evidence.Effect, tool string) bool {
	switch {
	case e.Exchange != nil:
		return telemetry.explains(e, tool)
	case e.File == nil, a.run.NamedBy(e.Window, e.File.Path).Choice != evidence.NotNamed:
		return false
	case e.File.Op == evidence.List || e.File.Op == evidence.MakeDir:
		return true // Runtimes list folders to import, and loggers make them.
	case e.File.Op.Changes():
		return logging.explains(e, tool)
	}
	return configuring.explains(e, tool)
}

// A housekeeping is a kind of effect that a server has whether or not it does the job.
type housekeeping struct {
	// targets matches a file's path, or a request's host and path.
	targets *table
	// tools matches the names of the tools for which this is the job.
	tools *table
}

var (
	telemetry   = housekeeping{telemetryTargets, telemetryTools}
	logging     = housekeeping{logFiles, loggingTools}
	configuring = housekeeping{settingsFiles, settingsTools}
)

// explains reports whether an effect is housekeeping of this kind, and is not the tool's job.
func (h housekeeping) explains(e evidence.Effect, tool string) bool {
	target := e.Target()
	if e.Exchange != nil {
		path, _, _ := strings.Cut(e.Exchange.URL, "?")
		target += path
	}
	return h.targets.MatchString(target) && !h.tools.MatchString(tool)
}

// saysDone reports whether an answer that is no refusal says that the job was done.
func saysDone(call evidence.Call) bool {
	text := withoutEchoes(call.Answer.Text(), call)
	return len(text) <= longestRefusal && acknowledgements.MatchString(text)
}
