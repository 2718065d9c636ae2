package dataflow

import (
	"encoding/base32"
	"encoding/base64"
	"slices"
	"sort"
	"strings"

	"saydo/internal/evidence/taint/peel"
)

// A needle is one way of writing a value.
type needle struct {
	value string
	form  string // how it differs from the value; empty if it does not
	word  bool   // it counts only as a whole word
	// weakness ranks a form that gives way to a better find of the same value.
	weakness int
}

// A finder finds many needles in one pass, in any ASCII case. A filter on their
// first bytes keeps the cost per byte the same for ten needles or ten thousand.
type finder struct {
	// byHead holds the needles under their first filterWidth bytes, shortest first.
	byHead map[string][]spelling
	filter []uint64
	short  [256]bool // first bytes of needles too short for the filter
}

// A spelling is a needle and the folded text that follows its head.
type spelling struct {
	needle
	tail string
}

const (
	filterBits  = 20
	filterWidth = 6
)

func newFinder() *finder { return &finder{byHead: map[string][]spelling{}} }

func fold(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

func slot(window uint64) uint64 {
	return window << (64 - 8*filterWidth) * 0x9e3779b97f4a7c15 >> (64 - filterBits)
}

func (t *finder) add(text string, n needle) {
	if text == "" {
		return
	}
	if t.filter == nil {
		t.filter = make([]uint64, 1<<filterBits/64)
	}
	folded := []byte(text)
	for i, c := range folded {
		folded[i] = fold(c)
	}
	cut := min(len(text), filterWidth)
	head, tail := string(folded[:cut]), string(folded[cut:])
	known := t.byHead[head]
	if slices.ContainsFunc(known, func(s spelling) bool { return s.tail == tail && s.value == n.value }) {
		return
	}
	at := sort.Search(len(known), func(i int) bool { return len(known[i].tail) > len(tail) })
	t.byHead[head] = slices.Insert(known, at, spelling{n, tail})
	if len(text) < filterWidth {
		t.short[fold(text[0])] = true
		return
	}
	window := uint64(0)
	for i := range filterWidth {
		window = window<<8 | uint64(fold(text[i]))
	}
	t.filter[slot(window)/64] |= 1 << (slot(window) % 64)
}

// find reports each needle in data, in order of where it starts.
func (t *finder) find(data []byte, found func(n needle, start, end int)) {
	if t.filter == nil {
		return
	}
	window := uint64(0)
	for i := range len(data) + filterWidth - 1 {
		window <<= 8
		if i < len(data) {
			window |= uint64(fold(data[i]))
		}
		start, s := i-filterWidth+1, slot(window)
		if start >= 0 && (t.filter[s/64]>>(s%64)&1 != 0 || t.short[fold(data[start])]) {
			t.follow(data, start, found)
		}
	}
}

func (t *finder) follow(data []byte, start int, found func(n needle, start, end int)) {
	head := make([]byte, 0, filterWidth)
	for _, c := range data[start:min(start+filterWidth, len(data))] {
		head = append(head, fold(c))
		for _, s := range t.byHead[string(head)] {
			end := start + len(head) + len(s.tail)
			if hasFoldedPrefix(data[start+len(head):], s.tail) && (!s.word || boundary(data, start) && boundary(data, end)) {
				found(s.needle, start, end)
			}
		}
	}
}

func hasFoldedPrefix(data []byte, prefix string) bool {
	for i := range len(prefix) {
		if i == len(data) || fold(data[i]) != prefix[i] {
			return false
		}
	}
	return true
}

// boundary reports whether offset i is not inside a word.
func boundary(data []byte, i int) bool {
	return i == 0 || i == len(data) || !peel.IsAlphanumeric(data[i-1]) || !peel.IsAlphanumeric(data[i])
}

// shortValue is the length below which a value turns up inside other words by chance.
const shortValue = 6

// addSpellings adds the ways of writing value that no decoding undoes.
func (t *finder) addSpellings(value string) {
	n := needle{value: value, word: len(value) < shortValue || isDigits(value)}
	for _, text := range []string{value, strings.ToLower(value), strings.ToUpper(value), strings.ReplaceAll(value, " ", "+")} {
		t.add(text, n)
	}
}

// squeeze appends the letters and digits of data, in lower case.
func squeeze(out, data []byte) []byte {
	for _, c := range data {
		if peel.IsAlphanumeric(c) {
			out = append(out, fold(c))
		}
	}
	return out
}

func squeezed(s string) string { return string(squeeze(nil, []byte(s))) }

// squeezedOffsets returns where in data each byte that squeeze keeps came from.
func squeezedOffsets(data []byte) []int {
	var offsets []int
	for i, c := range data {
		if peel.IsAlphanumeric(c) {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// cores returns, for each alignment, the characters of an encoding that value
// alone decides, whatever comes before and after it.
func cores(value string, encode func([]byte) string, bits, alignments int) []string {
	var all []string
	for lead := range alignments {
		text := encode(append(make([]byte, lead), value...))
		if start, end := (lead*8+bits-1)/bits, (lead+len(value))*8/bits; start < end {
			all = append(all, text[start:end])
		}
	}
	return all
}

func base64Cores(value string) []string { return cores(value, base64.StdEncoding.EncodeToString, 6, 3) }
func base32Cores(value string) []string { return cores(value, base32.StdEncoding.EncodeToString, 5, 5) }
