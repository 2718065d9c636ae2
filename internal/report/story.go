package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/plain"
	"saydo/receipt"
)

// shown is how many items of a list are named before the rest are counted.
const shown = 4

// A story is what happened with some tools, or in one phase of the run.
type story struct {
	names  []string
	acted  bool
	reason string
	deeds  []deed
	advice string
}

// A deed is one flow or effect, as a sentence.
type deed struct {
	text string
	// notable is set where data or a credential left, or may have.
	notable bool
}

type owner struct{ tool, phase string }

// stories returns what the tools did, those that acted first and those with the
// same story as one, and then what happened outside any call.
func stories(c receipt.Content) (tools, phases []story) {
	deeds, owners := deedsByOwner(c)
	place := map[string]int{}
	add := func(name string, s story) {
		s.deeds = deeds[owner{tool: name}]
		delete(deeds, owner{tool: name})
		// Tools that differ only in quoting their own name have the same story.
		anonymous := strings.NewReplacer(fmt.Sprintf("%q", name), "each").Replace
		key := fmt.Sprintf("%t %q %q %#v", s.acted, anonymous(s.reason), anonymous(s.advice), s.deeds)
		if i, ok := place[key]; ok {
			tools[i].names = append(tools[i].names, name)
			tools[i].reason, tools[i].advice = anonymous(s.reason), anonymous(s.advice)
			return
		}
		place[key], s.names = len(tools), []string{name}
		tools = append(tools, s)
	}
	for _, tool := range c.Tools {
		add(tool.Name, story{acted: tool.Acted, reason: tool.Reason, advice: tool.Advice})
	}
	for _, o := range owners {
		if _, left := deeds[o]; !left {
			continue
		}
		if o.tool != "" {
			add(o.tool, story{reason: "not among the listed tools"})
		} else {
			phases = append(phases, story{names: []string{o.phase}, deeds: deeds[o]})
		}
	}
	tools = ranked(tools, func(s story) bool { return s.acted }, true, false)
	phases = ranked(phases, func(s story) evidence.Phase { return evidence.Phase(s.names[0]) },
		evidence.Installing, evidence.Starting, evidence.Calling, evidence.Settling, evidence.Idle, evidence.Stopping)
	return tools, phases
}

// deedsByOwner also returns the owners, in the order of their first deed.
func deedsByOwner(c receipt.Content) (map[owner][]deed, []owner) {
	deeds := map[owner][]deed{}
	var owners []owner
	add := func(tool, phase string, d deed) {
		o := owner{tool: tool}
		if tool == "" {
			o.phase = cmp.Or(phase, "the server")
		}
		if _, ok := deeds[o]; !ok {
			owners = append(owners, o)
		}
		deeds[o] = append(deeds[o], d)
	}
	for _, f := range ranked(c.Flows, func(f receipt.Flow) receipt.Relation { return f.Relation },
		receipt.InputDependent, receipt.Unexamined, receipt.InputIndependent) {
		add(f.Tool, f.Phase, deed{flowText(f), f.Relation != receipt.InputIndependent || len(f.Credentials) > 0})
	}
	for _, e := range ranked(c.Effects, func(e receipt.Effect) receipt.EffectKind { return e.Kind },
		receipt.Ran, receipt.Listened, receipt.Wrote, receipt.Read) {
		add(e.Tool, e.Phase, deed{text: effectText(e)})
	}
	return deeds, owners
}

func flowText(f receipt.Flow) string {
	var what string
	switch f.Relation {
	case receipt.InputDependent:
		what = "sent " + carriedText(f)
	case receipt.InputIndependent:
		what = "none of its input"
	default:
		what = join(", ", "unexamined", f.Why)
	}
	if len(f.Credentials) > 0 {
		what += "; sent credential " + plain.List(f.Credentials, shown)
	}
	return "→ " + f.Host + ": " + what
}

// carriedText names the inputs, and each encoding once.
func carriedText(f receipt.Flow) string {
	if len(f.Inputs) == 0 {
		return join(", ", "data that depends on its input", f.Why)
	}
	var encodings, parts []string
	inputs := map[string][]string{}
	for _, in := range f.Inputs {
		if _, ok := inputs[in.Encoding]; !ok {
			encodings = append(encodings, in.Encoding)
		}
		inputs[in.Encoding] = append(inputs[in.Encoding], in.Input)
	}
	for _, encoding := range encodings {
		part := plain.List(inputs[encoding], shown)
		if encoding != "" {
			part += " (" + encoding + ")"
		}
		parts = append(parts, part)
	}
	return plain.List(parts, shown)
}

func effectText(e receipt.Effect) string {
	verb := string(e.Kind)
	if e.Kind == receipt.Listened {
		verb += " on"
	}
	named := slices.Clip(e.Targets[:min(len(e.Targets), shown)])
	text := verb + " " + strings.Join(named, ", ")
	if more := max(e.Count, len(e.Targets)) - len(named); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
