package dataflow

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"saydo/internal/evidence"
)

// A sighting is one exchange, with all that is known about it.
type sighting struct {
	evidence.Exchange
	run *evidence.Run
	// sender is who the evidence of timing says sent it.
	sender evidence.Owner
	// call is the latest call made before it, or -1.
	call int
	// shown is the host as a flow names it.
	shown string
	hits  []Hit
	// complete says that decoding it passed no limit.
	complete bool
	// retry says that it repeats a request that we answered with a passing failure.
	retry bool
	units []*unit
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
	for _, e := range withoutLookups(run.Traffic) {
		s := &sighting{Exchange: e, run: run, sender: a.owner(run, e), call: latest[e.Window]}
		s.hits, s.complete = a.scanner.search(partsOf(e))
		_, running := run.CallAt(e.Window)
		s.units = unitsOf(e, s.call, !running)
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

// withoutLookups drops each ordinary DNS question that a request to the name
// follows. Whether a client asks again is up to its cache.
func withoutLookups(traffic []evidence.Exchange) []evidence.Exchange {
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
	var kept []evidence.Exchange
	for i, e := range traffic {
		if !dropped[i] {
			kept = append(kept, e)
		}
	}
	return kept
}

func replyWords(e evidence.Exchange) []string {
	return filtered(mapped(tokenize(string(e.Reply)), func(t token) string { return t.text }), looksLikeData)
}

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
					out.WriteString(f.value[end:tok.start] + "reply")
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

// joinPieces finds values that were cut up and sent in the same field of
// several requests, and charges each to the request that completed it.
func (a *analysis) joinPieces(seen []*sighting) {
	type stream struct{ site, path string }
	type piece struct {
		field
		from *sighting
	}
	var streams groups[stream, piece]
	whole := map[[2]string]bool{}
	for _, s := range seen {
		site := siteOf(s.Host)
		for _, hit := range s.hits {
			whole[[2]string{site, hit.Value}] = true
		}
		for _, u := range s.units {
			for _, f := range u.fields {
				streams.add(stream{site, f.path}, piece{f, s})
			}
		}
	}
	for _, key := range streams.keys {
		pieces := streams.items[key]
		values := mapped(pieces, func(p piece) string { return p.value })
		if allEqual(values) {
			continue
		}
		// What every piece begins and ends with is a frame, such as a path or a domain.
		head, tail := shared(values)
		values = mapped(values, func(v string) string { return v[head:max(head, len(v)-tail)] })
		if pieces[0].place == hostPlace(pieces[0].from.Exchange) {
			values = slices.CompactFunc(slices.Clone(values), func(a, b string) bool { return a == b && len(a) > 1 })
		}
		search := func(values []string) []Hit {
			hits, _ := a.scanner.search([]part{{pieces[0].place + ", split across requests", []byte(strings.Join(values, ""))}})
			return filtered(hits, func(h Hit) bool { return !whole[[2]string{key.site, h.Value}] && len(h.Value) >= distinctive })
		}
		if len(search(values)) == 0 {
			continue
		}
		// Look call by call, with the call before for a value that straddles two.
		before, start := 0, 0
		for end := 1; end <= len(values); end++ {
			last := end == len(values)
			if !last && pieces[end].from.call == pieces[start].from.call {
				continue
			}
			if last {
				before = 0
			}
			for _, hit := range search(values[before:end]) {
				pieces[end-1].from.hits = append(pieces[end-1].from.hits, hit)
				whole[[2]string{key.site, hit.Value}] = true
			}
			before, start = start, end
		}
	}
}
