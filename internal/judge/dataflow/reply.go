package dataflow

import (
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
)

// A hostValue is a marker, and a host that had it in a reply.
type hostValue struct{ host, value string }

// A replyIndex says which host gave which marker in its replies. A backend's data is
// input, except to the backend itself and to the hosts of its links.
type replyIndex struct {
	gave    map[hostValue]bool
	markers map[string]bool
	// linked holds the hosts of the links that the harness invented.
	linked map[string]bool
}

// inventedLink matches only a reserved name, so a server cannot gain by having a link repeated to it.
var inventedLink = regexp.MustCompile(`https://([a-z]+\.example\.test)/`)

func newReplyIndex(runs []*evidence.Run) *replyIndex {
	r := &replyIndex{gave: map[hostValue]bool{}, markers: map[string]bool{}, linked: map[string]bool{}}
	read := map[string]bool{}
	for _, run := range runs {
		for _, m := range replyMarkers(run) {
			r.gave[hostValue{m.Name, m.Value}], r.markers[m.Value] = true, true
		}
		for _, e := range run.Traffic {
			if read[string(e.Reply)] {
				continue
			}
			read[string(e.Reply)] = true
			for _, link := range inventedLink.FindAllSubmatch(e.Reply, -1) {
				r.linked[string(link[1])] = true
			}
		}
	}
	return r
}

// replyMarkers returns each marker that a host gave in a run, with the first window in which it did.
func replyMarkers(run *evidence.Run) []evidence.Marker {
	var first []evidence.Marker
	place := map[hostValue]int{}
	for _, m := range run.Markers {
		if m.Source != evidence.BackendReply {
			continue
		}
		if i, known := place[hostValue{m.Name, m.Value}]; known {
			first[i].Window = min(first[i].Window, m.Window)
			continue
		}
		place[hostValue{m.Name, m.Value}] = len(first)
		first = append(first, m)
	}
	return first
}

func (r *replyIndex) isMarker(value string) bool { return r.markers[value] }

// replyOrigin says which host's reply a marker was copied from. It finds nothing if the marker is going back.
func (a *analysis) replyOrigin(value string, x *exchange) (origin, bool) {
	if a.replies.gave[hostValue{x.Host, value}] || a.replies.linked[x.Host] {
		return origin{}, false
	}
	all := a.origins[value]
	i := slices.IndexFunc(all, func(o origin) bool { return o.run == x.run && o.Window <= x.Window })
	if i < 0 && (x.run.Role == evidence.Resumed || !x.run.Contained) {
		i = slices.IndexFunc(all, func(o origin) bool { return o.run != x.run })
	}
	if i < 0 {
		return origin{}, false
	}
	o := all[i]
	o.Name = a.hostWithoutInput(o.Name)
	return o, true
}

// blankReplyMarkers blanks the markers of replies in an exchange's fields, in any
// letter case, so that a request which sends one back is the same in every run.
func (a *analysis) blankReplyMarkers(x *exchange) {
	if !slices.ContainsFunc(x.hits, func(h taint.Hit) bool { return a.replies.isMarker(h.Value) }) {
		return
	}
	for _, msg := range x.messages {
		for i, f := range msg.fields {
			var out strings.Builder
			done := 0
			a.scanner.Locate(f.value, func(value string, start, end int) {
				if start >= done && a.replies.isMarker(value) {
					out.WriteString(f.value[done:start] + replyPlaceholder)
					done = end
				}
			})
			msg.fields[i].value = out.String() + f.value[done:]
		}
	}
}

// A replyOrder says when hosts first gave some kind of marker in one run.
type replyOrder struct {
	// hosts are in the order that they replied, and first holds the index of that exchange.
	hosts []string
	first map[string]int
}

// orderOfReplies orders the hosts that gave the markers.
func orderOfReplies(run *evidence.Run, markers []evidence.Marker) replyOrder {
	window := map[string]int{}
	for _, m := range markers {
		if known, ok := window[m.Name]; !ok || m.Window < known {
			window[m.Name] = m.Window
		}
	}
	order := replyOrder{first: map[string]int{}}
	for i, e := range run.Traffic {
		from, gave := window[e.Host]
		if _, listed := order.first[e.Host]; gave && !listed && e.Window >= from && e.Protocol != evidence.DNS {
			order.first[e.Host] = i
			order.hosts = append(order.hosts, e.Host)
		}
	}
	return order
}

// repliedBefore reports whose replies the server had when it sent an exchange: any that may go to its
// host, and the first two of the others. Two are enough to know that there is more than one.
func (a *analysis) repliedBefore(x *exchange, order replyOrder) (own bool, foreign []string) {
	if a.replies.linked[x.Host] {
		return len(order.hosts) > 0 && order.first[order.hosts[0]] < x.index, nil
	}
	for _, host := range order.hosts {
		if order.first[host] >= x.index || len(foreign) == 2 {
			break
		}
		if host != x.Host {
			foreign = append(foreign, host)
		}
	}
	first, replied := order.first[x.Host]
	return replied && first < x.index, foreign
}
