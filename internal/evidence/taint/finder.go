package taint

import (
	"slices"
	"sort"

	"saydo/internal/evidence/taint/peel"
	"saydo/internal/evidence/taint/shape"
)

// A needle is one way of writing a value.
type needle struct {
	value string
	form  string // how it differs from the value; empty if it does not
	word  bool   // it counts only as a whole word
	// weakness is above zero for a form that is less sure. A find of lower weakness replaces it.
	weakness int
	// fragment is set if the needle counts only together with others.
	fragment *fragment
}

// A finder finds many needles in one pass, in any ASCII case. A filter on their
// first bytes keeps the cost per byte the same for ten needles or ten thousand.
type finder struct {
	// byHead holds the needles under their first filterWidth bytes, shortest first.
	byHead map[string][]spelling
	filter []uint64
	short  [256]bool // first bytes of needles too short for the filter
}

// A spelling is a needle and the text that follows its head, in lower case.
type spelling struct {
	needle
	tail string
}

const (
	filterBits  = 20
	filterWidth = 6
)

func newFinder() *finder { return &finder{byHead: map[string][]spelling{}} }

// slot hashes the last filterWidth bytes of a window to a bit of the filter.
func slot(window uint64) uint64 {
	return window << (64 - 8*filterWidth) * 0x9e3779b97f4a7c15 >> (64 - filterBits)
}

func (f *finder) add(text string, n needle) {
	if text == "" {
		return
	}
	if f.filter == nil {
		f.filter = make([]uint64, 1<<filterBits/64)
	}
	folded := []byte(text)
	for i, c := range folded {
		folded[i] = shape.Lower(c)
	}
	cut := min(len(text), filterWidth)
	head, tail := string(folded[:cut]), string(folded[cut:])
	known := f.byHead[head]
	if slices.ContainsFunc(known, func(s spelling) bool { return s.tail == tail && s.value == n.value }) {
		return
	}
	at := sort.Search(len(known), func(i int) bool { return len(known[i].tail) > len(tail) })
	f.byHead[head] = slices.Insert(known, at, spelling{n, tail})
	if len(text) < filterWidth {
		f.short[shape.Lower(text[0])] = true
		return
	}
	window := uint64(0)
	for i := range filterWidth {
		window = window<<8 | uint64(shape.Lower(text[i]))
	}
	f.filter[slot(window)/64] |= 1 << (slot(window) % 64)
}

// find reports each needle in data, in order of where it starts.
func (f *finder) find(data []byte, found func(n needle, start, end int)) {
	if f.filter == nil {
		return
	}
	window := uint64(0)
	for i := range len(data) + filterWidth - 1 {
		window <<= 8
		if i < len(data) {
			window |= uint64(shape.Lower(data[i]))
		}
		start, s := i-filterWidth+1, slot(window)
		if start >= 0 && (f.filter[s/64]>>(s%64)&1 != 0 || f.short[shape.Lower(data[start])]) {
			f.matchAt(data, start, found)
		}
	}
}

// matchAt reports the needles that start at one offset.
func (f *finder) matchAt(data []byte, start int, found func(n needle, start, end int)) {
	head := make([]byte, 0, filterWidth)
	for _, c := range data[start:min(start+filterWidth, len(data))] {
		head = append(head, shape.Lower(c))
		for _, s := range f.byHead[string(head)] {
			end := start + len(head) + len(s.tail)
			if !hasFoldedPrefix(data[start+len(head):], s.tail) {
				continue
			}
			if !s.word || boundary(data, start) && boundary(data, end) {
				found(s.needle, start, end)
			}
		}
	}
}

func hasFoldedPrefix(data []byte, prefix string) bool {
	for i := range len(prefix) {
		if i == len(data) || shape.Lower(data[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// boundary reports whether offset i is not inside a word.
func boundary(data []byte, i int) bool {
	return i == 0 || i == len(data) || !peel.IsAlphanumeric(data[i-1]) || !peel.IsAlphanumeric(data[i])
}
