package taint

import (
	"encoding/base32"
	"encoding/base64"
	"slices"
	"strings"

	"saydo/internal/evidence/taint/peel"
	"saydo/internal/evidence/taint/shape"
)

// shortValue is the length below which a value turns up inside other words by chance.
const shortValue = 6

// addSpellings adds the ways of writing value that no decoding undoes.
func (f *finder) addSpellings(value string) {
	n := needle{value: value, word: len(value) < shortValue || shape.IsDigits(value)}
	f.add(value, n)
	// The finder ignores the case of ASCII letters only.
	f.add(strings.ToLower(value), n)
	f.add(strings.ToUpper(value), n)
	f.add(strings.ReplaceAll(value, " ", "+"), n)
}

func reversed(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func rot13(r rune) rune {
	if letter := r | 0x20; 'a' <= letter && letter <= 'z' {
		return 'a' + (letter-'a'+13)%26
	}
	return r
}

// cores returns, for each alignment, the characters of an encoding that value
// alone decides, whatever comes before and after it.
func cores(value string, encode func([]byte) string, bits, alignments int) []string {
	var all []string
	for lead := range alignments {
		text := encode(append(make([]byte, lead), value...))
		start, end := (lead*8+bits-1)/bits, (lead+len(value))*8/bits
		if start < end {
			all = append(all, text[start:end])
		}
	}
	return all
}

func base64Cores(value string) []string { return cores(value, base64.StdEncoding.EncodeToString, 6, 3) }
func base32Cores(value string) []string { return cores(value, base32.StdEncoding.EncodeToString, 5, 5) }

// alphanumericOffsets returns where in data each byte that [shape.AppendAlphanumerics] keeps came from.
func alphanumericOffsets(data []byte) []int {
	var offsets []int
	for i, c := range data {
		if peel.IsAlphanumeric(c) {
			offsets = append(offsets, i)
		}
	}
	return offsets
}
