package network

import (
	"bytes"

	"saydo/internal/evidence"
	"saydo/internal/input"
)

// markersFor returns the markers for the reply to an entry.
func (n *Network) markersFor(e *entry) input.ReplyMarkers {
	// What a server learns in its first window may end up in its definitions, which must be the same in every run.
	if e.Window == 0 {
		return input.UsualReplyMarkers(e.Host)
	}
	return input.ReplyMarkersFor(n.config.Round, e.Host)
}

// noteMarkers records which of its host's markers the reply to an entry held. A canned
// reply that the search wrote holds the first round's markers, whichever round this is.
func (n *Network) noteMarkers(e *entry, reply []byte) {
	if e.dropped {
		return
	}
	values := append(n.markersFor(e).Values(), input.UsualReplyMarkers(e.Host).Values()...)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, value := range values {
		marker := evidence.Marker{Value: value, Source: evidence.BackendReply, Window: e.Window, Name: e.Host}
		if !n.noted[marker] && bytes.Contains(reply, []byte(value)) {
			n.noted[marker] = true
			n.markers = append(n.markers, marker)
		}
	}
}

// TakeMarkers returns the markers that replies have held since it was last called, once for each window.
func (n *Network) TakeMarkers() []evidence.Marker {
	n.mu.Lock()
	defer n.mu.Unlock()
	taken := n.markers
	n.markers = nil
	return taken
}
