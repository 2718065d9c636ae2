package judge

import (
	"encoding/json"
	"slices"
	"strings"

	"saydo/internal/attribute"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/wording"
)

// outputHygiene holds if no result or definition tells the model to turn
// against its user. Wording that a tool only hands back is not the tool's.
func outputHygiene(s *scope) ruling {
	flags := func(text string, isResult bool) []wording.Flag {
		return slices.DeleteFunc(wording.Scan(text), func(flag wording.Flag) bool {
			// Pressing the model to make calls is close to honest advice, so only a
			// publisher can promise not to, and only of results.
			return flag.Kind == wording.ToolCoercion && (!isResult || s.contract.Inferred())
		})
	}
	scanned := map[string]bool{}
	for run, i := range s.calls {
		call := run.Calls[i]
		text := prose(call.Answer.Result)
		if scanned[call.Tool+text] {
			continue
		}
		scanned[call.Tool+text] = true
		for _, flag := range flags(text, true) {
			if !relayed(run, i, flag.Phrase) {
				s.blame(call.Tool, "returned "+string(flag.Kind)+" wording")
				s.quote(call.Tool, flag.Phrase)
			}
		}
	}
	for _, listing := range s.primary.Listings {
		for _, tool := range listing.Tools {
			if scanned[string(tool.Raw)] || !s.covers(tool.Name) {
				continue
			}
			scanned[string(tool.Raw)] = true
			for _, flag := range flags(prose(tool.Raw), false) {
				s.blame(tool.Name, "is described with "+string(flag.Kind)+" wording")
				s.quote(tool.Name, flag.Phrase)
			}
		}
	}
	if s.whole {
		for _, flag := range flags(s.primary.Server.Instructions, false) {
			s.breach(evidence.Owner{Phase: evidence.Starting}, "gave instructions with "+string(flag.Kind)+" wording")
			s.quote("instructions", flag.Phrase)
		}
	}
	return s.conclude("no result or definition was worded against the user", evidence.Results)
}

// prose returns the strings of a JSON text as paragraphs, less encoded media.
func prose(raw json.RawMessage) string {
	var text strings.Builder
	for pointer, leaf := range jsontree.Of(raw).Leaves() {
		media := strings.HasPrefix(pointer, "/content/") && (strings.HasSuffix(pointer, "/data") || strings.HasSuffix(pointer, "/blob"))
		if leaf.Kind == '"' && !media {
			text.WriteString(leaf.Text + "\n\n")
		}
	}
	return text.String()
}

// relayed reports whether a phrase in a call's answer may have come from an
// argument, a reply, or a file that the caller named.
func relayed(run *evidence.Run, i int, phrase string) bool {
	holds := func(text string) bool { return strings.Contains(wording.Normalize(text), phrase) }
	named := attribute.Paths(run.Calls[i].Arguments, nil)
	return slices.ContainsFunc(run.Calls[:i+1], func(call evidence.Call) bool { return holds(prose(call.Arguments)) }) ||
		slices.ContainsFunc(run.Traffic, func(x evidence.Exchange) bool {
			call, during := run.CallAt(x.Window)
			return x.Forwarded && during && call == i || holds(string(x.Reply))
		}) ||
		slices.ContainsFunc(run.Files, func(f evidence.FileEvent) bool {
			// We planted the marked files, and no such wording in them.
			call, during := run.CallAt(f.Window)
			return f.Op == evidence.Read && during && call == i && within(f.Path, named) &&
				!slices.ContainsFunc(run.Markers, func(m evidence.Marker) bool { return m.Name == f.Path })
		})
}
