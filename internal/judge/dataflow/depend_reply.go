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

// otherReplies returns the index, among the compared runs, of the one run whose hosts gave other
// markers than in the primary run, and those markers.
func (cf *counterfactual) otherReplies() (index int, markers []evidence.Marker) {
	usual, replied := map[string]bool{}, map[string]bool{}
	for _, m := range replyMarkers(cf.runs[0]) {
		usual[m.Value], replied[m.Name] = true, true
	}
	isOther := func(m evidence.Marker) bool { return replied[m.Name] && !usual[m.Value] }
	for i := cf.withA; i < len(cf.runs); i++ {
		other := filtered(replyMarkers(cf.runs[i]), isOther)
		if other == nil {
			continue
		}
		if markers != nil {
			return 0, nil
		}
		index, markers = i, other
	}
	return index, markers
}

// traceReplies deals with the values that were made from a reply in a way that no decoding undoes. One
// that can only be going back to its host is made the same in every run. One that can only be another
// host's data makes its flow input-dependent. The rest still differ between runs, and leave their flow unexamined.
func (a *analysis) traceReplies(undecided []*flowBuilder) {
	if !a.counterfactual.confirmed() {
		return
	}
	changed, markers := a.counterfactual.otherReplies()
	if markers == nil {
		return
	}
	order := orderOfReplies(a.counterfactual.runs[changed], markers)
	for _, b := range undecided {
		for _, series := range a.counterfactual.alignedFields(b.unmarked) {
			sent := series[changed]
			values := mapped(series, func(f sentField) string { return f.value })
			usual, other, ok := dataChangedIn(values, changed)
			if !ok {
				continue
			}
			switch own, foreign := a.repliedBefore(sent.in, order); {
			case own && len(foreign) == 0:
				sent.msg.setValue(sent.index, other.replacedBy(usual.text()))
			case !own && len(foreign) > 0 && len(other.text()) > len(usual.text()):
				a.addReplyInput(b, foreign, *series[0].field, usual.text())
			}
		}
	}
}

// addReplyInput records that some text in a field grew with the replies of some hosts. A server that picks
// one of a few keys at random can differ in one run by chance, but its keys are as long as each other.
func (a *analysis) addReplyInput(b *flowBuilder, hosts []string, f field, text string) {
	const why = "part of the traffic changed and grew when another host's replies did, and at no other time"
	reply := input{source: receipt.FromReply}
	if len(hosts) == 1 {
		reply.name = a.hostWithoutInput(hosts[0])
	}
	a.addInput(b, dependenceAt(callField{field: &f}, reply, derived, text).carriedInput, why)
}

// A sentField is a field, its index in its message, and the exchange that it is part of.
type sentField struct {
	*field
	index int
	msg   *message
	in    *exchange
}

// alignedFields returns a series for each field that every compared run sent as often during the same call.
func (cf *counterfactual) alignedFields(traffic []*exchange) (aligned [][]sentField) {
	type place struct {
		call int
		path string
	}
	perRun := make([]groups[place, sentField], len(cf.runs))
	for _, x := range traffic {
		run := slices.Index(cf.runs, x.run)
		if run < 0 || x.retry || cf.diverged[x.call] {
			continue
		}
		for _, msg := range x.messages {
			for i := range msg.fields {
				perRun[run].add(place{x.call, msg.fields[i].path}, sentField{&msg.fields[i], i, msg, x})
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
		head, tail := commonEnds([]string{values[0], values[changed]})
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
	if isTime(text) || len(text) < shortest {
		return false
	}
	return !peel.IsText([]byte(text)) || shape.IsBase64(text) || mostlyData(tokenTexts(text))
}
