package dataflow

import (
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint/peel"
	"saydo/internal/evidence/taint/shape"
	"saydo/receipt"
)

// Input B comes with other replies, and the third input with the usual ones. So a
// value that differs in B alone was made from a reply, and not from the caller's input.

// otherReplies returns the place in the trial of the one run whose hosts gave other
// markers than in the primary run, and those markers.
func (t *trial) otherReplies() (place int, markers []evidence.Marker) {
	usual, replied := map[string]bool{}, map[string]bool{}
	for _, m := range replyMarkers(t.runs[0]) {
		usual[m.Value], replied[m.Name] = true, true
	}
	isOther := func(m evidence.Marker) bool { return replied[m.Name] && !usual[m.Value] }
	for i := t.same; i < len(t.runs); i++ {
		other := filtered(replyMarkers(t.runs[i]), isOther)
		if other == nil {
			continue
		}
		if markers != nil {
			return 0, nil
		}
		place, markers = i, other
	}
	return place, markers
}

// traceReplies settles the values that were made from a reply in a way that no decoding undoes. One
// that can only be going back to its host is made the same in every run. One that can only be another
// host's data is a finding. The rest still differ between runs, and leave their flow unexamined.
func (a *analysis) traceReplies(open []*draft) {
	if !a.trial.confirmed() {
		return
	}
	changed, markers := a.trial.otherReplies()
	if markers == nil {
		return
	}
	order := orderOfReplies(a.trial.runs[changed], markers)
	for _, d := range open {
		for _, series := range a.trial.alignedFields(d.unmarked) {
			sent := series[changed]
			values := mapped(series, func(f sentField) string { return f.value })
			usual, other, ok := dataChangedIn(values, changed)
			if !ok {
				continue
			}
			switch own, foreign := a.repliedBefore(sent.in, order); {
			case own && len(foreign) == 0:
				sent.value = other.replacedBy(usual.text())
			case !own && len(foreign) > 0 && len(other.text()) > len(usual.text()):
				a.carryReply(d, foreign, findingAt(cell{field: *series[0].field}, "", derived, usual.text()))
			}
		}
	}
}

// carryReply records a finding that grew with the replies. A server that picks one of a few keys at
// random can differ in one run by chance, but its keys are as long as each other.
func (a *analysis) carryReply(d *draft, givers []string, f finding) {
	const why = "part of the traffic changed and grew when another host's replies did, and at no other time"
	giver := "another host"
	if len(givers) == 1 {
		giver = a.withoutInput(givers[0])
	}
	a.carry(d, receipt.Carried{Input: replyPhrase(giver), Encoding: f.Encoding}, f.excerpt, why)
}

// A sentField is a field, and the sighting that it is part of.
type sentField struct {
	*field
	in *sighting
}

// alignedFields returns a series for each field that every run of the trial sent as often during the same call.
func (t *trial) alignedFields(seen []*sighting) (aligned [][]sentField) {
	type place struct {
		call int
		path string
	}
	perRun := make([]groups[place, sentField], len(t.runs))
	for _, s := range seen {
		run := slices.Index(t.runs, s.run)
		if run < 0 || s.retry || t.diverged[s.call] {
			continue
		}
		for _, u := range s.units {
			for i := range u.fields {
				perRun[run].add(place{s.call, u.fields[i].path}, sentField{&u.fields[i], s})
			}
		}
	}
	for _, key := range perRun[0].keys {
		sent := mapped(perRun, func(g groups[place, sentField]) []sentField { return g.items[key] })
		if !allEqual(mapped(sent, func(fields []sentField) int { return len(fields) })) {
			continue
		}
		for i := range sent[0] {
			aligned = append(aligned, mapped(sent, func(fields []sentField) sentField { return fields[i] }))
		}
	}
	return aligned
}

// An extent is a stretch of a value.
type extent struct {
	value      string
	start, end int
}

func (e extent) text() string { return e.value[e.start:e.end] }

func (e extent) replacedBy(text string) string { return e.value[:e.start] + text + e.value[e.end:] }

// dataChangedIn finds data that is the same in all runs but one: in the whole of a value, or
// else in one of its tokens. It returns where that is in the first run, and in the changed one.
func dataChangedIn(values []string, changed int) (usual, other extent, ok bool) {
	differsAlone := func(series []string) bool {
		return series[changed] != series[0] && allEqual(slices.Delete(slices.Clone(series), changed, changed+1))
	}
	if differsAlone(values) {
		head, tail := shared([]string{values[0], values[changed]})
		tail = min(tail, len(values[0])-head, len(values[changed])-head)
		usual, other = wholeTokens(values[0], head, tail), wholeTokens(values[changed], head, tail)
		return usual, other, isOpaque(usual.text()) && isOpaque(other.text())
	}
	if allEqual(values) {
		return usual, other, false
	}
	tokens := mapped(values, tokenize)
	if !allEqual(mapped(tokens, func(t []token) int { return len(t) })) {
		return usual, other, false
	}
	for i := range tokens[0] {
		series := mapped(tokens, func(t []token) string { return t[i].text })
		if differsAlone(series) && isOpaque(series[0]) && isOpaque(series[changed]) {
			at := func(run int) extent {
				start := tokens[run][i].start
				return extent{values[run], start, start + len(series[run])}
			}
			return at(0), at(changed), true
		}
	}
	return usual, other, false
}

// wholeTokens returns a value less a head and a tail, widened so that it cuts no word in two.
func wholeTokens(value string, head, tail int) extent {
	e := extent{value, head, len(value) - tail}
	for e.start > 0 && peel.IsAlphanumeric(value[e.start-1]) {
		e.start--
	}
	for e.end < len(value) && peel.IsAlphanumeric(value[e.end]) {
		e.end++
	}
	return e
}

// isOpaque reports whether text could be a digest or a cipher, as opposed to a phrase, a time or a small number.
func isOpaque(text string) bool {
	const shortest = 8
	if _, isTime := parseTime(text); isTime || len(text) < shortest {
		return false
	}
	words := mapped(tokenize(text), func(t token) string { return t.text })
	return !peel.IsText([]byte(text)) || shape.IsBase64(text) || mostlyData(words)
}
