package dataflow

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
)

// An exchange is an [evidence.Exchange], with what the analysis has learnt about it.
type exchange struct {
	*evidence.Exchange
	run *evidence.Run
	// index is its place in the run's Traffic.
	index int
	// sender is who the evidence of timing says sent it.
	sender evidence.Owner
	// call is the latest call made before it, or -1.
	call int
	// flowHost is the host as a flow names it.
	flowHost string
	// hits are the markers and secrets in it.
	hits []taint.Hit
	// complete says that decoding it passed no limit.
	complete bool
	// retry says that it repeats a request that we answered with a temporary failure.
	retry bool
	// afterForeignReply says that the server had data from another host by then.
	afterForeignReply bool
	// afterUntracedReply says that some of that data was from a file of the user's, and held no marker.
	afterUntracedReply bool
	messages           []*message
}

// exchangesOf returns a run's traffic, without the look-ups that only led to a request.
func (a *analysis) exchangesOf(run *evidence.Run) []*exchange {
	latest := make([]int, len(run.Windows))
	call := -1
	for w := range run.Windows {
		if running, ok := run.CallAt(w); ok {
			call = running
		}
		latest[w] = call
	}
	var traffic []*exchange
	previous := map[string]*exchange{}
	replied := map[string]bool{}
	order := orderOfReplies(run, replyMarkers(run))
	untraced := newUntracedReplies(run)
	for _, index := range withoutLookups(run.Traffic) {
		e := run.Traffic[index]
		x := &exchange{Exchange: &run.Traffic[index], run: run, index: index, sender: a.owner(run, e), call: latest[e.Window]}
		x.hits, x.complete = a.scanner.ExamineExchange(e)
		_, running := run.CallAt(e.Window)
		x.messages = messagesOf(e, x.call, !running)
		for _, msg := range x.messages {
			msg.background = !running && x.sender.Tool == ""
		}
		a.findSplitAcrossFields(x)
		a.findDigests(x)
		_, foreign := a.repliedBefore(x, order)
		x.afterForeignReply = len(foreign) > 0
		x.afterUntracedReply = untraced.areForeignTo(e.Host)
		untraced.note(e)
		a.blankReplyMarkers(x)
		a.blankReplyWords(x.messages, replied)
		a.shared.share(x)
		for _, word := range replyWords(e) {
			replied[word] = true
		}
		if p := previous[e.Host]; p != nil {
			x.retry = isRetry(*p.Exchange, e)
		}
		previous[e.Host] = x
		traffic = append(traffic, x)
	}
	return traffic
}

// isRetry reports whether a request repeats one that was answered with a temporary failure.
func isRetry(first, again evidence.Exchange) bool {
	temporary := first.Status == http.StatusRequestTimeout || first.Status == http.StatusTooManyRequests ||
		first.Status >= http.StatusInternalServerError
	return temporary && first.URL == again.URL && bytes.Equal(first.Body, again.Body) &&
		slices.Equal(first.Headers, again.Headers)
}

// isOrdinaryLookup reports whether a DNS question asks only for an address, and asks the sandbox's own resolver.
func isOrdinaryLookup(e evidence.Exchange) bool {
	forAddress := slices.Contains([]string{"", "A", "AAAA", "HTTPS"}, e.Method)
	return forAddress && len(e.Body) == 0 && e.Address == "" && e.Opaque == ""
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
		if !isOrdinaryLookup(e) {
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
		bothLookups := a.Protocol == evidence.DNS && b.Protocol == evidence.DNS
		if bothLookups && a.Host == b.Host && a.Window == b.Window && a.Method != b.Method {
			if a.Method > b.Method {
				kept[i], kept[i+1] = kept[i+1], kept[i]
			}
			i++
		}
	}
	return kept
}

func replyWords(e evidence.Exchange) []string {
	return filtered(tokenTexts(string(e.Reply)), looksLikeData)
}

// replyPlaceholder stands in a field for a value from one of our replies.
const replyPlaceholder = "reply"

// blankReplyWords blanks what the server only sent back from our replies, where
// those differed between runs.
func (a *analysis) blankReplyWords(messages []*message, replied map[string]bool) {
	if len(replied) == 0 {
		return
	}
	for _, msg := range messages {
		for i, f := range msg.fields {
			var out strings.Builder
			end := 0
			for _, tok := range tokenize(f.value) {
				if replied[tok.text] && !a.alwaysReplied[tok.text] {
					out.WriteString(f.value[end:tok.start] + replyPlaceholder)
					end = tok.start + len(tok.text)
				}
			}
			msg.fields[i].value = out.String() + f.value[end:]
		}
	}
}

// alwaysReplied returns the words that our replies had in every compared run.
func alwaysReplied(cf *counterfactual) map[string]bool {
	if cf == nil {
		return nil
	}
	var common map[string]bool
	for i, run := range cf.runs {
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
