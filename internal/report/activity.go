package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"saydo/receipt"
)

// mostStories is how many a reader takes in. Past it, tools that differ only in
// which arguments they sent and which files they touched are told as one.
const mostStories = 8

// A story is what happened with some tools, or in one phase of the run.
type story struct {
	names    []string
	progress progress
	reason   string
	advice   string
	conduct
}

type owner struct{ tool, phase string }

// stories returns what the tools, resources and prompts did, those that got furthest first and those with the
// same story as one, and then what all did and what happened outside any call.
func stories(c receipt.Content) (tools, phases []story) {
	done, owners := conductByOwner(c)
	for _, tool := range c.Surface() {
		s := story{[]string{tool.Name}, progressOf(tool, c), tool.Reason, tool.Advice, done[owner{tool: tool.Name}]}
		if tool.Basis == receipt.HadEffect && s.progress != incomplete && len(s.flows)+len(s.effects) > 0 {
			s.reason = "" // its deeds say it better
		}
		s.reason = join("; ", s.reason, unseenText(tool))
		tools = append(tools, s)
		delete(done, owner{tool: tool.Name})
	}
	if habits := takeHabits(tools); len(habits) > 0 {
		phases = append(phases, story{names: []string{"every tool"}, conduct: conduct{effects: habits}})
	}
	for _, o := range owners {
		switch own, left := done[o]; {
		case !left:
		case o.tool != "":
			tools = append(tools, story{
				names: []string{o.tool}, progress: didNotAct, reason: "not among the listed tools", conduct: own,
			})
		default:
			phases = append(phases, story{names: []string{o.phase}, conduct: own})
		}
	}
	tools = ranked(tools, func(s story) progress { return s.progress }, furthestFirst...)
	grouped := group(tools, func(own conduct) any { return own.deeds() })
	if len(grouped) > mostStories {
		grouped = group(tools, conduct.outline)
	}
	return grouped, ranked(phases, func(s story) receipt.Phase { return receipt.Phase(s.names[0]) },
		receipt.Installing, receipt.Starting, receipt.Calling, receipt.Settling, receipt.Idle, receipt.Stopping)
}

// takeHabits removes from the stories of many tools the effects that all have, such as writing a log.
func takeHabits(tools []story) (habits []receipt.Effect) {
	if len(tools) <= mostStories {
		return nil
	}
	key := func(e receipt.Effect) string { return fmt.Sprintf("%q %d %q", e.Kind, e.Count, e.Targets) }
	// An effect's run grows only while every tool so far has it.
	run := map[string]int{}
	for i, s := range tools {
		for _, e := range s.effects {
			if k := key(e); run[k] == i {
				run[k]++
			}
		}
	}
	habitual := func(e receipt.Effect) bool { return run[key(e)] == len(tools) }
	habits = slices.DeleteFunc(slices.Clone(tools[0].effects), func(e receipt.Effect) bool { return !habitual(e) })
	for i := range tools {
		tools[i].effects = slices.DeleteFunc(tools[i].effects, habitual)
	}
	return habits
}

// group joins the stories of single tools whose words, and whose conduct as seen by view, are the same.
func group(tools []story, view func(conduct) any) []story {
	var groups []story
	var members [][]conduct
	place := map[string]int{}
	for _, s := range tools {
		// Tools that differ only in quoting their own name have the same story.
		anonymous := strings.NewReplacer(fmt.Sprintf("%q", s.names[0]), "each").Replace
		key := fmt.Sprintf("%s %q %q %#v", s.progress, anonymous(s.reason), anonymous(s.advice), view(s.conduct))
		i, ok := place[key]
		if !ok {
			place[key], s.names = len(groups), slices.Clip(s.names)
			groups, members = append(groups, s), append(members, []conduct{s.conduct})
			continue
		}
		g := &groups[i]
		g.names, g.reason, g.advice = append(g.names, s.names...), anonymous(s.reason), anonymous(s.advice)
		members[i] = append(members[i], s.conduct)
	}
	for i := range groups {
		groups[i].conduct = pool(members[i])
	}
	return groups
}

// conductByOwner also returns the owners, in the order of their first deed.
func conductByOwner(c receipt.Content) (map[owner]conduct, []owner) {
	done := map[owner]conduct{}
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
		done[o] = conduct{flows: append(own.flows, flows...), effects: append(own.effects, effects...)}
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
