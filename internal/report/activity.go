package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"saydo/receipt"
)

// mostActivities is how many rows a reader takes in. Past it, tools that differ only in
// which arguments they sent and which files they touched share a row.
const mostActivities = 8

// An activity is one row of a report: what some tools did, or what happened in one phase of the run.
type activity struct {
	names    []string
	progress progress
	reason   string
	advice   string
	behaviour
}

// An owner is the tool that caused a flow or an effect, or else the phase in which it came.
type owner struct{ tool, phase string }

// activities returns the rows for tools, resources and prompts: those that got furthest come
// first, and those that did the same share a row. The rows for phases say what every tool
// did, and what happened outside any call.
func activities(c receipt.Content) (tools, phases []activity) {
	done, owners := byOwner(c)
	for _, tool := range c.Surface() {
		row := activity{
			names:     []string{tool.Name},
			progress:  progressOf(tool, c),
			reason:    tool.Reason,
			advice:    tool.Advice,
			behaviour: done[owner{tool: tool.Name}],
		}
		if tool.Basis == receipt.HadEffect && row.progress != incomplete && len(row.flows)+len(row.effects) > 0 {
			row.reason = "" // its flows and effects say the same, in more detail
		}
		row.reason = join("; ", row.reason, unseenText(tool))
		tools = append(tools, row)
		delete(done, owner{tool: tool.Name})
	}
	if common := takeCommonEffects(tools); len(common) > 0 {
		phases = append(phases, activity{names: []string{"every tool"}, behaviour: behaviour{effects: common}})
	}
	for _, o := range owners {
		switch own, left := done[o]; {
		case !left:
		case o.tool != "":
			tools = append(tools, activity{
				names: []string{o.tool}, progress: didNotAct, reason: "not among the listed tools", behaviour: own,
			})
		default:
			phases = append(phases, activity{names: []string{o.phase}, behaviour: own})
		}
	}
	tools = ranked(tools, func(row activity) progress { return row.progress }, furthestFirst...)
	grouped := group(tools, func(own behaviour) any { return own.lines() })
	if len(grouped) > mostActivities {
		grouped = group(tools, behaviour.outline)
	}
	return grouped, ranked(phases, func(row activity) receipt.Phase { return receipt.Phase(row.names[0]) },
		receipt.Installing, receipt.Starting, receipt.Calling, receipt.Settling, receipt.Idle, receipt.Stopping)
}

// takeCommonEffects removes and returns the effects that every tool has, such as writing a log.
// It leaves a few tools as they are.
func takeCommonEffects(tools []activity) (common []receipt.Effect) {
	if len(tools) <= mostActivities {
		return nil
	}
	key := func(e receipt.Effect) string { return fmt.Sprintf("%q %d %q", e.Kind, e.Count, e.Targets) }
	// An effect's streak grows only while every tool so far has it.
	streak := map[string]int{}
	for i, row := range tools {
		for _, e := range row.effects {
			if k := key(e); streak[k] == i {
				streak[k]++
			}
		}
	}
	inEveryTool := func(e receipt.Effect) bool { return streak[key(e)] == len(tools) }
	for _, e := range tools[0].effects {
		if inEveryTool(e) {
			common = append(common, e)
		}
	}
	for i := range tools {
		tools[i].effects = slices.DeleteFunc(tools[i].effects, inEveryTool)
	}
	return common
}

// group joins the rows of single tools that have the same progress, reason and advice,
// and for whose flows and effects view gives the same value.
func group(tools []activity, view func(behaviour) any) []activity {
	var groups []activity
	var members [][]behaviour
	place := map[string]int{}
	for _, row := range tools {
		// Tools that differ only in quoting their own name share a row.
		withoutName := strings.NewReplacer(fmt.Sprintf("%q", row.names[0]), "each").Replace
		reason, advice := withoutName(row.reason), withoutName(row.advice)
		key := fmt.Sprintf("%s %q %q %#v", row.progress, reason, advice, view(row.behaviour))
		i, ok := place[key]
		if !ok {
			place[key] = len(groups)
			row.names = slices.Clip(row.names)
			groups = append(groups, row)
			members = append(members, []behaviour{row.behaviour})
			continue
		}
		g := &groups[i]
		g.names = append(g.names, row.names...)
		g.reason, g.advice = reason, advice
		members[i] = append(members[i], row.behaviour)
	}
	for i := range groups {
		groups[i].behaviour = union(members[i])
	}
	return groups
}

// byOwner groups the flows and effects, gravest first. It also returns the owners, in the
// order of their first flow or effect.
func byOwner(c receipt.Content) (map[owner]behaviour, []owner) {
	done := map[owner]behaviour{}
	var owners []owner
	add := func(tool, phase string, flows []receipt.Flow, effects []receipt.Effect) {
		o := owner{tool: tool}
		if tool == "" {
			o.phase = cmp.Or(phase, "the server")
		}
		own, ok := done[o]
		if !ok {
			owners = append(owners, o)
		}
		done[o] = behaviour{flows: append(own.flows, flows...), effects: append(own.effects, effects...)}
	}
	for _, f := range ranked(c.Flows, func(f receipt.Flow) receipt.Relation { return f.Relation },
		receipt.InputDependent, receipt.Unexamined, receipt.InputIndependent) {
		add(f.Tool, string(f.Phase), []receipt.Flow{f}, nil)
	}
	for _, e := range ranked(c.Effects, func(e receipt.Effect) receipt.EffectKind { return e.Kind },
		receipt.Ran, receipt.Listened, receipt.Connected, receipt.Wrote, receipt.Read) {
		add(e.Tool, string(e.Phase), nil, []receipt.Effect{e})
	}
	return done, owners
}
