package dataflow

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
)

// A sighting is one exchange, with all that is known about it.
type sighting struct {
	evidence.Exchange
	run *evidence.Run
	// index is its place in the run's Traffic.
	index int
	// sender is who the evidence of timing says sent it.
	sender evidence.Owner
	// call is the latest call made before it, or -1.
	call int
	// shown is the host as a flow names it.
	shown string
	hits  []taint.Hit
	// complete says that decoding it passed no limit.
	complete bool
	// retry says that it repeats a request that we answered with a passing failure.
	retry bool
	// afterForeignReply says that the server had data from another host by then.
	afterForeignReply bool
	units             []*unit
}

// sightingsOf returns a run's traffic, without the look-ups that only led to a request.
func (a *analysis) sightingsOf(run *evidence.Run) []*sighting {
	latest := make([]int, len(run.Windows))
	call := -1
	for w := range run.Windows {
		if running, ok := run.CallAt(w); ok {
			call = running
		}
		latest[w] = call
	}
	var seen []*sighting
	previous := map[string]*sighting{}
	replied := map[string]bool{}
	order := orderOfReplies(run, replyMarkers(run))
	for _, index := range withoutLookups(run.Traffic) {
		e := run.Traffic[index]
		s := &sighting{Exchange: e, run: run, index: index, sender: a.owner(run, e), call: latest[e.Window]}
		s.hits, s.complete = a.scanner.ExamineExchange(e)
		_, running := run.CallAt(e.Window)
		s.units = unitsOf(e, s.call, !running)
		for _, u := range s.units {
			u.pulse = !running && s.sender.Tool == ""
		}
		a.joinFields(s)
		a.findDigests(s)
		_, foreign := a.repliedBefore(s, order)
		s.afterForeignReply = len(foreign) > 0
		a.forgetReplyMarkers(s)
		a.forgetReplies(s.units, replied)
		for _, word := range replyWords(e) {
			replied[word] = true
		}
		if p := previous[e.Host]; p != nil && p.URL == e.URL && bytes.Equal(p.Body, e.Body) && slices.Equal(p.Headers, e.Headers) {
			s.retry = p.Status == http.StatusRequestTimeout || p.Status == http.StatusTooManyRequests || p.Status >= http.StatusInternalServerError
		}
		previous[e.Host] = s
		seen = append(seen, s)
	}
	return seen
}

// withoutLookups returns the indexes of the traffic, less each ordinary DNS question
// that a request to the name follows. Whether a client asks again is up to its cache.
func withoutLookups(traffic []evidence.Exchange) []int {
	// A client asks for two or three types, perhaps twice.
	const perRequest = 6
	dropped := make([]bool, len(traffic))
	waiting := map[string][]int{}
	for i, e := range traffic {
		asked := waiting[e.Host]
		if e.Protocol != evidence.DNS {
			for _, j := range asked[max(0, len(asked)-perRequest):] {
				dropped[j] = true
			}
			delete(waiting, e.Host)
			continue
		}
		if len(e.Body) > 0 || e.Address != "" || e.Opaque != "" || !slices.Contains([]string{"", "A", "AAAA", "HTTPS"}, e.Method) {
			continue
		}
		// A question from an earlier call stands on its own once it is asked anew.
		if len(asked) > 0 && e.Window > traffic[asked[0]].Window+1 {
			asked = nil
		}
		waiting[e.Host] = append(asked, i)
	}
	var kept []int
	for i := range traffic {
		if !dropped[i] {
			kept = append(kept, i)
		}
	}
	// A resolver asks for both kinds of address at once, and either may come first.
	for i := 0; i+1 < len(kept); i++ {
		a, b := traffic[kept[i]], traffic[kept[i+1]]
		if a.Protocol == evidence.DNS && b.Protocol == evidence.DNS && a.Host == b.Host && a.Window == b.Window && a.Method != b.Method {
			if a.Method > b.Method {
				kept[i], kept[i+1] = kept[i+1], kept[i]
			}
			i++
		}
	}
	return kept
}

func replyWords(e evidence.Exchange) []string {
	return filtered(mapped(tokenize(string(e.Reply)), func(t token) string { return t.text }), looksLikeData)
}

// forgottenReply stands in a field for a value from one of our replies.
const forgottenReply = "reply"

// forgetReplies blanks what the server only sent back from our replies, where
// those differed between runs.
func (a *analysis) forgetReplies(units []*unit, replied map[string]bool) {
	if len(replied) == 0 {
		return
	}
	for _, u := range units {
		for i, f := range u.fields {
			var out strings.Builder
			end := 0
			for _, tok := range tokenize(f.value) {
				if replied[tok.text] && !a.alwaysReplied[tok.text] {
					out.WriteString(f.value[end:tok.start] + forgottenReply)
					end = tok.start + len(tok.text)
				}
			}
			u.fields[i].value = out.String() + f.value[end:]
		}
	}
}

func alwaysReplied(t *trial) map[string]bool {
	if t == nil {
		return nil
	}
	var common map[string]bool
	for i, run := range t.runs {
		kept := map[string]bool{}
		for _, e := range run.Traffic {
			for _, word := range replyWords(e) {
				kept[word] = i == 0 || common[word]
			}
		}
		common = kept
	}
	return common
}
