package dataflow

import (
	"fmt"
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/receipt"
)

// A result is what comparing the runs showed about some traffic.
type result struct {
	model *model
	doubt *doubt
}

// judge gives a relation to each flow that no marker decided.
func (a *analysis) judge() {
	open := filtered(a.drafts, func(d *draft) bool { return d.Relation == "" })
	if a.trial != nil {
		a.traceReplies(open)
		a.accuse(open)
		open = filtered(open, func(d *draft) bool { return d.Relation == "" })
	}
	results, models := a.compare(open)
	for _, d := range open {
		d.Relation = receipt.Unexamined
		if d.Why = a.obstacle(d); d.Why != "" {
			continue
		}
		if every(d.unmarked, a.beforeInput) {
			d.Relation, d.Why = receipt.InputIndependent, "it was sent before the server had any input"
			continue
		}
		r, compared := results[d]
		if d.Why = a.objection(d, r, models[d.Host]); d.Why != "" {
			d.pending = d.pending || r.doubt != nil && r.doubt.pending && !a.trial.confirmed()
			continue
		}
		d.Relation, d.Why = receipt.InputIndependent, "it was of a kind that stayed the same when the input changed"
		if compared {
			d.Why = "it stayed the same when the input changed, apart from any times, counters and durations"
			if r.model.idBytes > 0 {
				d.Why += fmt.Sprintf(" and %d bytes of random ids in all (the allowance is %d bytes a call, %d an event and %d a session)",
					r.model.idBytes, limits.IDBytesPerCall, limits.IDBytes, limits.SessionIDBytes)
			}
		}
	}
}

// accuse looks for findings of the second kind. A party's hosts that only one
// input reached are compared together, since the choice of host may be the message.
func (a *analysis) accuse(open []*draft) {
	var families groups[route, *draft]
	for _, d := range open {
		s := a.trial.samplesOf(d.unmarked)
		r := d.route
		if silent(s[:a.trial.same]) != silent(s[a.trial.same:]) {
			r.host = ""
		}
		families.add(r, d)
	}
	for _, r := range families.keys {
		family := families.items[r]
		found := a.trial.findings(a.trial.samplesOf(trafficOf(family)))
		for _, d := range family {
			if !a.trial.confirmed() {
				d.pending = len(found) > 0
				continue
			}
			a.attribute(d, found)
		}
	}
}

// attribute gives each finding to the tool whose input it is, as with a marker, or else to the sender.
func (a *analysis) attribute(d *draft, found []finding) {
	const why = "part of the traffic was the same whenever the input was, and changed with it in two rounds"
	lent := slices.ContainsFunc(found, func(f finding) bool { return f.giver != "" && f.giver != d.Tool })
	for _, f := range found {
		switch {
		case f.giver != "" && len(d.unmarked) > 0:
			own := a.enter(party{tool: f.giver}, d.unmarked[0])
			own.proved = true
			a.carry(own, f.Carried, f.excerpt, why)
			if own != d {
				a.relayed[d.route] = fmt.Sprintf("it carried input that %q was given", f.giver)
			}
		case !lent:
			a.carry(d, f.Carried, f.excerpt, why)
		}
	}
}

func silent(s samples) bool { return every(s, func(units []*unit) bool { return len(units) == 0 }) }

func trafficOf(drafts []*draft) []*sighting {
	return slices.Concat(mapped(drafts, func(d *draft) []*sighting { return d.unmarked })...)
}

// compare explains each flow that the trial saw, and returns too what was shown independent for each host.
func (a *analysis) compare(open []*draft) (map[*draft]result, map[string][]*model) {
	results, models := map[*draft]result{}, map[string][]*model{}
	if a.trial == nil {
		return results, models
	}
	var byHost groups[string, *draft]
	for _, d := range a.drafts {
		byHost.add(d.Host, d)
	}
	pooled := map[string]result{}
	for _, d := range open {
		s := a.trial.samplesOf(d.unmarked)
		if silent(s) {
			continue
		}
		var r result
		if r.model, r.doubt = a.trial.explain(s); r.doubt != nil && r.doubt.grouping && len(byHost.items[d.Host]) > 1 {
			// A client that batches sends the same events in every run, but not during the same calls.
			whole, done := pooled[d.Host]
			if !done {
				whole = a.pool(byHost.items[d.Host])
				pooled[d.Host] = whole
			}
			if whole.doubt == nil {
				r = whole
			}
			d.pending = d.pending || whole.doubt != nil && whole.doubt.pending && !a.trial.confirmed()
		}
		results[d] = r
		if r.doubt == nil && !d.pending && a.obstacle(d) == "" && !slices.Contains(models[d.Host], r.model) {
			models[d.Host] = append(models[d.Host], r.model)
		}
	}
	return results, models
}

func (a *analysis) pool(drafts []*draft) result {
	traffic := trafficOf(drafts)
	slices.SortStableFunc(traffic, func(x, y *sighting) int { return x.Window - y.Window })
	s := a.trial.samplesOf(traffic)
	if len(a.trial.findings(s)) > 0 {
		return result{doubt: &doubt{pending: true}}
	}
	m, d := a.trial.explain(s)
	return result{m, d}
}

// beforeInput reports whether the server had no input to put in a sighting. Another
// host's reply is input, unless the sighting has no room to hide it.
func (a *analysis) beforeInput(s *sighting) bool {
	return s.Window < a.firstInput[s.run] && (!s.afterForeignReply || every(s.units, new(model).isPlain))
}

// obstacle says why a flow could not be read in full, or is known not to be innocent.
func (a *analysis) obstacle(d *draft) string {
	if why := a.relayed[d.route]; why != "" {
		return why
	}
	const unwatched = "some of the traffic was not watched"
	for _, s := range d.unmarked {
		switch {
		case s.run.Role == evidence.Install:
		case s.Opaque != "":
			return "some of the traffic could not be read"
		case !s.complete:
			return "decoding the traffic passed a limit"
		case hasGap(s.run, evidence.Network, evidence.Payloads):
			return unwatched
		case a.trial != nil && !a.beforeInput(s) && !every(a.trial.runs, func(r *evidence.Run) bool { return !hasGap(r, evidence.Network, evidence.Payloads) }):
			return unwatched
		}
	}
	if d.pending {
		return "part of the traffic seemed to follow the input, and no second round confirmed it"
	}
	return ""
}

// objection says why a readable flow cannot be called independent.
func (a *analysis) objection(d *draft, r result, models []*model) string {
	switch {
	case a.trial == nil:
		return "no marker was found, and the run was not repeated with another input"
	case r.doubt != nil:
		return r.doubt.why
	}
	var outside groups[*evidence.Run, *unit]
	for _, s := range d.unmarked {
		if !slices.Contains(a.trial.runs, s.run) && !a.beforeInput(s) && !s.retry {
			for _, u := range s.units {
				outside.add(s.run, u)
			}
		}
	}
	for _, run := range outside.keys {
		// Other calls may well report other things in plain words. A resumed run
		// gets no such benefit, since it is there to catch what was stored.
		units := outside.items[run]
		if r.model != nil && run.Role != evidence.Resumed {
			units = filtered(units, func(u *unit) bool { return !r.model.isPlain(u) })
		}
		if !covers(models, units) {
			return fmt.Sprintf("the %s run sent a request of a kind that was not compared under another input", run.Role)
		}
	}
	return a.unvaried(d)
}

// unvaried objects if an argument that may have reached the host was never changed.
func (a *analysis) unvaried(d *draft) string {
	primary := a.trial.runs[0]
	reached, last := map[int]bool{}, -1
	for _, s := range d.unmarked {
		if !slices.Contains(a.trial.runs, s.run) {
			continue
		}
		if ByWindow(s.run, s.Exchange).Tool == d.Tool && d.Tool != "" {
			reached[s.call] = true
		} else {
			last = max(last, s.call) // Late traffic may report on any earlier call.
		}
	}
	tools := []string{d.Tool}
	if d.Tool == "" {
		tools = nil
		for _, call := range primary.Calls[:min(last+1, len(primary.Calls))] {
			tools = withName(tools, call.Tool)
		}
	}
	for _, tool := range tools {
		if pointer, ok := a.trial.unvaried(tool, func(call int) bool { return reached[call] || call <= last }); ok {
			return fmt.Sprintf("the %s of %q could not be varied", argumentPhrase(pointer), tool)
		}
	}
	return ""
}
