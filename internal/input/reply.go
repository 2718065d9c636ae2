package input

import "strings"

// ReplyMarkers are the values that stand for a backend's data in the replies of one host.
//
// No seed changes them. A server may build a definition or a file's name from a reply, and a
// declaration or a receipt made under one seed is held against runs under another.
//
// They end in no checksum. A later call may be given one as an argument, and it
// must still be known as the backend's, not as something that the caller made up.
type ReplyMarkers struct {
	// ID is nine digits, so it can be read as a 32-bit number.
	ID string
	// Name and Text are words.
	Name, Text string
}

// Values lists the markers.
func (m ReplyMarkers) Values() []string { return []string{m.ID, m.Name, m.Text} }

// UsualReplyMarkers returns what a host says in every round but one.
func UsualReplyMarkers(host string) ReplyMarkers { return ReplyMarkersFor(0, host) }

// ReplyMarkersFor returns what a host says in a round. Only round 1 has other values. Round 2 changes
// the caller's input alone, which tells what follows the replies from what follows that input.
func ReplyMarkersFor(round int, host string) ReplyMarkers {
	// The other words take one more block of a cipher than the usual ones.
	kind, wordLength := "usual", 12
	if round == 1 {
		kind, wordLength = "other", 17
	}
	random := Seed(kind).stream("reply", HostPattern(host))
	for {
		m := ReplyMarkers{
			ID:   draw(random, digits[2:], 1) + draw(random, digits, 8),
			Name: draw(random, letters, wordLength),
			Text: draw(random, letters, wordLength),
		}
		if MarkersIn(strings.Join(m.Values(), " ")) == nil {
			return m
		}
	}
}

// HostPattern returns a host's name as it is in every round: with "*" for the labels up to its last marker.
func HostPattern(host string) string {
	labels := strings.Split(host, ".")
	for i := len(labels) - 1; i >= 0; i-- {
		if MarkersIn(labels[i]) != nil {
			return "*." + strings.Join(labels[i+1:], ".")
		}
	}
	return host
}
