package dataflow

import (
	"encoding/base32"
	"encoding/base64"
	"strings"

	"saydo/internal/dataflow/peel"
)

// A needle is one way of writing a value.
type needle struct {
	value string
	form  string // how it differs from the value; empty if it does not
	word  bool   // it counts only as a whole word
	// weakness ranks a form that gives way to a better find of the same value.
	weakness int
}

// A trie finds many needles in one pass, in any ASCII case. A filter on their
// first bytes keeps the cost per byte the same for ten needles or ten thousand.
type trie struct {
	edges  map[uint64]uint32 // node<<8 | byte
	ends   map[uint32][]needle
	filter []uint64
	short  [256]bool // first bytes of needles too short for the filter
}

const (
	filterBits  = 20
	filterWidth = 6
)

func newTrie() *trie { return &trie{edges: map[uint64]uint32{}, ends: map[uint32][]needle{}} }

func fold(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

func slot(window uint64) uint64 {
	return window << (64 - 8*filterWidth) * 0x9e3779b97f4a7c15 >> (64 - filterBits)
}

func (t *trie) add(text string, n needle) {
	if text == "" {
		return
	}
	if t.filter == nil {
		t.filter = make([]uint64, 1<<filterBits/64)
	}
	node := uint32(0)
	for i := range len(text) {
		edge := uint64(node)<<8 | uint64(fold(text[i]))
		if t.edges[edge] == 0 {
			t.edges[edge] = uint32(len(t.edges) + 1)
		}
		node = t.edges[edge]
	}
	for _, known := range t.ends[node] {
		if known.value == n.value {
			return
		}
	}
	t.ends[node] = append(t.ends[node], n)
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
func (t *trie) find(data []byte, found func(n needle, start, end int)) {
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

func (t *trie) follow(data []byte, start int, found func(n needle, start, end int)) {
	node := uint32(0)
	for end := start + 1; end <= len(data); end++ {
		if node = t.edges[uint64(node)<<8|uint64(fold(data[end-1]))]; node == 0 {
			return
		}
		for _, n := range t.ends[node] {
			if !n.word || boundary(data, start) && boundary(data, end) {
				found(n, start, end)
			}
		}
	}
}

// boundary reports whether offset i is not inside a word.
func boundary(data []byte, i int) bool {
	return i == 0 || i == len(data) || !peel.IsAlphanumeric(data[i-1]) || !peel.IsAlphanumeric(data[i])
}

// shortValue is the length below which a value turns up inside other words by chance.
const shortValue = 6

// addSpellings adds the ways of writing value that no decoding undoes.
func (t *trie) addSpellings(value string) {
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
