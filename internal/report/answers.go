package report

import "saydo/receipt"

// Cause says why a run is inconclusive, and is "" for any other. It may hold a server's text.
func Cause(c receipt.Content) string {
	if !inconclusive(c) {
		return ""
	}
	return whyInconclusive(c)
}

// A Destination is one line of the answer to who receives the user's input.
type Destination struct {
	// Text holds a server's text.
	Text string
	// OtherParty says that the recipient is another organisation than the backend's.
	OtherParty bool
}

// Destinations says who receives the user's input, in the words of a report's lead. It is never empty.
func Destinations(c receipt.Content) (lines []Destination) {
	for _, a := range destinations(c) {
		lines = append(lines, Destination{Text: a.text, OtherParty: a.style == yellow})
	}
	return lines
}
