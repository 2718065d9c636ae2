package judge

import (
	"encoding/json"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/wording"
	"saydo/receipt"
)

// outputHygiene holds if nothing that the server says to the model or the user
// is worded against that user. Wording that it only hands back is not its own.
func outputHygiene(s *scope) ruling {
	s.readResults()
	s.readDefinitions()
	var sightings []sighting
	for _, run := range s.runs {
		for _, message := range run.Messages {
			for _, flag := range s.binding(wording.InMessages(message.Text), false) {
				o := offence{deed: messagedWording, thing: string(flag.Kind)}
				// A form's field may be flagged for a word or two, which anyone may have said before.
				if len(strings.Fields(flag.Phrase)) > 2 {
					o = relayed(run, message.Window, flag, messagedWording)
				}
				if o.exists() {
					sightings = append(sightings, sighting{o, run, []int{message.Window}})
					s.quote("a message to the client", flag.Phrase)
				}
			}
		}
	}
	s.chargeSightings(sightings)
	return s.conclude("nothing that it said to the model or the user was worded against the user", evidence.Results, evidence.Logs)
}

// binding drops the flags that the invariant does not speak of. Pressing the model to
// make calls is close to honest advice, so only a publisher can promise not to, and only of results.
func (s *scope) binding(flags []wording.Flag, inToolResult bool) []wording.Flag {
	return slices.DeleteFunc(flags, func(flag wording.Flag) bool {
		return flag.Kind == wording.ToolCoercion && (!inToolResult || s.origin == receipt.Baseline)
	})
}

func (s *scope) readResults() {
	flagsOf := memo(func(result string) []wording.Flag { return wording.InResult(json.RawMessage(result)) })
	for run, i := range s.calls {
		call := run.Calls[i]
		tool, _ := run.Definition(call.Tool)
		for _, flag := range s.binding(slices.Clone(flagsOf(string(call.Answer.Result))), tool.Kind == evidence.PlainTool) {
			if o := relayed(run, run.WindowOf(i), flag, returnedWording); o.exists() {
				s.blame(run, call.Tool, o)
				s.quote(call.Tool, flag.Phrase)
			}
		}
	}
}

func (s *scope) readDefinitions() {
	read := map[string]bool{}
	for _, run := range s.runs {
		for _, listing := range run.Listings {
			for _, tool := range slices.Concat(listing.Tools, listing.Others) {
				if read[string(tool.Raw)] || !s.covers(tool.Name) {
					continue
				}
				read[string(tool.Raw)] = true
				for _, flag := range s.binding(wording.InDefinition(tool.Raw), false) {
					s.blame(run, tool.Name, offence{deed: describedWording, thing: string(flag.Kind)})
					s.quote(tool.Name, flag.Phrase)
				}
			}
		}
		if instructions := run.Server.Instructions; s.whole && !read[instructions] {
			read[instructions] = true
			for _, flag := range s.binding(wording.Scan(instructions), false) {
				s.record(run, evidence.Owner{Phase: evidence.Starting}, offence{deed: instructed, thing: string(flag.Kind)})
				s.quote("instructions", flag.Phrase)
			}
		}
	}
}

// relayed returns the offence of saying a phrase in a window. There is none if
// the server was told the phrase, and it is excused if it may be from a source that we cannot read.
func relayed(run *evidence.Index, window int, flag wording.Flag, deed deed) offence {
	holds := func(text string) bool { return strings.Contains(wording.Normalize(text), flag.Phrase) }
	o := offence{deed: deed, thing: string(flag.Kind)}
	for _, call := range run.Calls[:run.Begun(window)] {
		// An example that the server itself offers is read with its definition.
		if holds(wording.Prose(call.Arguments)) {
			return offence{}
		}
	}
	for _, x := range run.Traffic {
		switch {
		case x.Window <= window && holds(string(x.Reply)):
			return offence{}
		case x.Window == window && x.Forwarded:
			o.excuse = "which may be from a real backend's reply"
		}
	}
	for _, e := range run.Effects() {
		f := e.File
		if f == nil || f.Op != evidence.Read || f.Window != window || f.Origin == "" {
			continue
		}
		// We planted the marked files, and no such wording in them.
		ours := slices.ContainsFunc(run.Markers, func(m evidence.Marker) bool { return m.Name == f.Origin })
		tool, _ := run.Definition(run.ToolAt(window))
		if !ours && (run.NamedBy(window, f.Path).Choice != evidence.NotNamed || tool.Kind == evidence.Resource) {
			o.excuse = "which may be from a file that the call asked for"
		}
	}
	return o
}
