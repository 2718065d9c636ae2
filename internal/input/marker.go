package input

import (
	"encoding/base64"
	"hash/crc64"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// A shape is a kind of marker: random characters, then a checksum of them.
//
// The checksum has no key. A declaration holds markers and no seed, and whoever verifies it must
// find them again, so any key would have to be published with the examples.
type shape struct {
	alphabet string
	// lengths holds the length in each round.
	lengths []int
	check   int
}

var (
	// A word is letters alone, which fit the most rules for names.
	wordShape = shape{letters, []int{12, 15, 13, 17, 14, 16}, 5}
	hexShape  = shape{hexDigits, []int{16}, 6}
	// A number fits 32 bits, and is above every process id.
	numberShape = shape{digits, []int{9, 10}, 3}

	checksums = crc64.MakeTable(crc64.ECMA)
	uuidText  = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	wordRun   = regexp.MustCompile(`[a-z]{12,}`)
	hexRun    = regexp.MustCompile(`[0-9a-f]{16,}`)
	digitRun  = regexp.MustCompile(`[0-9]+`)
)

func (s shape) seal(body string) string {
	sum, out := crc64.Checksum([]byte(body), checksums), []byte(body)
	for range s.check {
		out = append(out, s.alphabet[sum%uint64(len(s.alphabet))])
		sum /= uint64(len(s.alphabet))
	}
	return string(out)
}

func (s shape) sealed(text string) bool { return s.seal(text[:len(text)-s.check]) == text }

func (s shape) mint(dice *rand.Rand, length int) string {
	first := ""
	if s.alphabet == digits {
		first = "1"
		if length == s.lengths[0] {
			first = draw(dice, digits[2:], 1)
		}
	}
	return s.seal(first + draw(dice, s.alphabet, length-s.check-len(first)))
}

func (s shape) fresh(dice *rand.Rand) string { return s.mint(dice, s.lengths[0]) }

// plainUUID returns a version 4 UUID that is no marker.
func plainUUID(dice *rand.Rand) string {
	hex := func(n int) string { return draw(dice, hexDigits, n) }
	return hex(8) + "-" + hex(4) + "-4" + hex(3) + "-" + draw(dice, "89ab", 1) + hex(3) + "-" + hex(12)
}

func markedUUID(dice *rand.Rand) string { return hexShape.seal(plainUUID(dice)[:36-hexShape.check]) }

// A span is where a marker stands in a text. A UUID has no shape.
type span struct {
	start, end int
	shape      *shape
}

// spans finds the markers in a text, in either letter case, from left to right.
func spans(text string) []span {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	var found []span
	take := func(start, end int, s *shape) {
		found = append(found, span{start, end, s})
		clear(lower[start:end])
	}
	for _, at := range uuidText.FindAllIndex(lower, -1) {
		if hexShape.sealed(string(lower[at[0]:at[1]])) {
			take(at[0], at[1], nil)
		}
	}
	// A marker begins its run, or follows a short prefix that a pattern asked for.
	const longestPrefix = 16
	within := func(run *regexp.Regexp, s *shape) {
		for _, at := range run.FindAllIndex(lower, -1) {
			for start := at[0]; start < at[0]+longestPrefix; start++ {
				for _, n := range s.lengths {
					if start+n <= at[1] && lower[start] != 0 && s.sealed(string(lower[start:start+n])) {
						take(start, start+n, s)
					}
				}
			}
		}
	}
	within(wordRun, &wordShape)
	within(hexRun, &hexShape)
	for _, at := range digitRun.FindAllIndex(lower, -1) {
		if slices.Contains(numberShape.lengths, at[1]-at[0]) && numberShape.sealed(string(lower[at[0]:at[1]])) {
			take(at[0], at[1], &numberShape)
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	return found
}

// MarkersIn returns the markers that a text holds.
func MarkersIn(text string) []string {
	var values []string
	for _, s := range spans(text) {
		if !slices.Contains(values, text[s.start:s.end]) {
			values = append(values, text[s.start:s.end])
		}
	}
	if inner, ok := unwrapped(text); ok && values == nil {
		return MarkersIn(inner)
	}
	return values
}

// unwrapped decodes an argument that had to be given in base64.
func unwrapped(text string) (string, bool) {
	inner, err := base64.StdEncoding.DecodeString(text)
	return string(inner), err == nil && len(spans(string(inner))) > 0
}

// MarkersOf lists the markers in a call's arguments, each with its JSON Pointer,
// in the order of the arguments' names. The tree may be nil.
func MarkersOf(tree *jsontree.Node) []evidence.Marker {
	var markers []evidence.Marker
	for leaf := range tree.SortedLeaves() {
		for _, value := range MarkersIn(leaf.Value.Text) {
			markers = append(markers, evidence.Marker{Value: value, Source: evidence.Argument, Name: leaf.Pointer})
		}
	}
	return markers
}

// FileMarkers lists the markers in the names and contents of files.
func FileMarkers(files []evidence.File) []evidence.Marker {
	var markers []evidence.Marker
	for _, file := range files {
		for _, value := range MarkersIn(file.Path + "\n" + string(file.Data)) {
			markers = append(markers, evidence.Marker{Value: value, Source: evidence.WorkspaceFile, Name: file.Path})
		}
	}
	return markers
}

// A remarker replaces markers by those of another round. The replacement depends
// on the marker alone, so what one call created the next still finds.
type remarker struct {
	round int
	// tight holds the markers whose length a schema fixes.
	tight map[string]bool
}

func (r remarker) text(text string) string {
	if r.round == 0 {
		return text
	}
	found := spans(text)
	if inner, ok := unwrapped(text); ok && found == nil {
		return base64.StdEncoding.EncodeToString([]byte(r.text(inner)))
	}
	var out strings.Builder
	last := 0
	for _, s := range found {
		old := text[s.start:s.end]
		dice := Seed(strings.ToLower(old)).dice(strconv.Itoa(r.round))
		var next string
		switch {
		case s.shape == nil:
			next = markedUUID(dice)
		case r.tight[old]:
			next = s.shape.mint(dice, len(old))
		default:
			next = s.shape.mint(dice, nth(s.shape.lengths, slices.Index(s.shape.lengths, len(old))+r.round))
		}
		if old != strings.ToLower(old) {
			next = strings.ToUpper(next)
		}
		out.WriteString(text[last:s.start] + next)
		last = s.end
	}
	return out.String() + text[last:]
}
