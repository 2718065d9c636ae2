package input

import (
	"encoding/base64"
	"hash/crc64"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// A markerFormat is a kind of marker: random characters, then a checksum of them.
// Markers are canaries: wherever one turns up, it shows the taint of the input that held it.
//
// The checksum has no key. A declaration holds markers and no seed, and whoever verifies it must
// find them again, so any key would have to be published with the examples.
type markerFormat struct {
	alphabet string
	// lengths holds the length in each round.
	lengths []int
	// check is the number of characters that the checksum takes.
	check int
}

var (
	// A word is letters alone, which fit the most rules for names.
	wordMarker = markerFormat{letters, []int{12, 15, 13, 17, 14, 16}, 5}
	hexMarker  = markerFormat{hexDigits, []int{16}, 6}
	// A number fits 32 bits, and is above every process id.
	numberMarker = markerFormat{digits, []int{9, 10}, 3}

	checksums = crc64.MakeTable(crc64.ECMA)
	uuidText  = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	wordRun   = regexp.MustCompile(`[a-z]{12,}`)
	hexRun    = regexp.MustCompile(`[0-9a-f]{16,}`)
	digitRun  = regexp.MustCompile(`[0-9]+`)
)

func (m markerFormat) withChecksum(body string) string {
	sum, out := crc64.Checksum([]byte(body), checksums), []byte(body)
	for range m.check {
		out = append(out, m.alphabet[sum%uint64(len(m.alphabet))])
		sum /= uint64(len(m.alphabet))
	}
	return string(out)
}

func (m markerFormat) hasChecksum(text string) bool {
	return m.withChecksum(text[:len(text)-m.check]) == text
}

func (m markerFormat) ofLength(random *rand.Rand, length int) string {
	first := ""
	if m.alphabet == digits {
		// Ten digits fit 32 bits only if they start with 1. Nine never start with 0 or 1.
		first = "1"
		if length == m.lengths[0] {
			first = draw(random, digits[2:], 1)
		}
	}
	return m.withChecksum(first + draw(random, m.alphabet, length-m.check-len(first)))
}

func (m markerFormat) generate(random *rand.Rand) string { return m.ofLength(random, m.lengths[0]) }

// numberAt returns one of a series of number markers, which begins at a random one. There are so few
// that two draws may agree, and a tool would then be given the same input for another.
func numberAt(random *rand.Rand, serial int) string {
	// The stride shares no factor with the count, so a series visits every marker before it repeats one.
	const lowest, count, stride = 200_000, 800_000, 494_427
	return numberMarker.withChecksum(strconv.Itoa(lowest + (random.IntN(count)+serial*stride)%count))
}

// unmarkedUUID returns a version 4 UUID that is no marker.
func unmarkedUUID(random *rand.Rand) string {
	hex := func(n int) string { return draw(random, hexDigits, n) }
	return hex(8) + "-" + hex(4) + "-4" + hex(3) + "-" + draw(random, "89ab", 1) + hex(3) + "-" + hex(12)
}

func markedUUID(random *rand.Rand) string {
	return hexMarker.withChecksum(unmarkedUUID(random)[:36-hexMarker.check])
}

// A span is where a marker stands in a text. The format is nil for a UUID.
type span struct {
	start, end int
	format     *markerFormat
}

// findMarkers finds the markers in a text, in either letter case, from left to right.
func findMarkers(text string) []span {
	if !hasRoomForMarker(text) {
		return nil
	}
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	var found []span
	take := func(start, end int, m *markerFormat) {
		found = append(found, span{start, end, m})
		clear(lower[start:end])
	}
	for _, at := range uuidText.FindAllIndex(lower, -1) {
		if hexMarker.hasChecksum(string(lower[at[0]:at[1]])) {
			take(at[0], at[1], nil)
		}
	}
	// A marker begins its run, or follows a short prefix that a pattern asked for.
	const longestPrefix = 16
	within := func(run *regexp.Regexp, m *markerFormat) {
		for _, at := range run.FindAllIndex(lower, -1) {
			for start := at[0]; start < at[0]+longestPrefix; start++ {
				for _, n := range m.lengths {
					if start+n <= at[1] && lower[start] != 0 && m.hasChecksum(string(lower[start:start+n])) {
						take(start, start+n, m)
					}
				}
			}
		}
	}
	within(wordRun, &wordMarker)
	within(hexRun, &hexMarker)
	for _, at := range digitRun.FindAllIndex(lower, -1) {
		number := string(lower[at[0]:at[1]])
		if slices.Contains(numberMarker.lengths, len(number)) && numberMarker.hasChecksum(number) {
			take(at[0], at[1], &numberMarker)
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	return found
}

// hasRoomForMarker reports whether a text has as many digits in a row as the shortest
// number, or as many letters and digits as the shortest word. Most names have neither.
func hasRoomForMarker(text string) bool {
	inWord, inNumber := 0, 0
	for _, c := range []byte(text) {
		switch {
		case '0' <= c && c <= '9':
			inWord, inNumber = inWord+1, inNumber+1
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
			inWord, inNumber = inWord+1, 0
		default:
			inWord, inNumber = 0, 0
		}
		if inWord == wordMarker.lengths[0] || inNumber == numberMarker.lengths[0] {
			return true
		}
	}
	return false
}

// MarkersIn returns the markers that a text holds.
func MarkersIn(text string) []string {
	var values []string
	for _, s := range findMarkers(text) {
		if !slices.Contains(values, text[s.start:s.end]) {
			values = append(values, text[s.start:s.end])
		}
	}
	if inner, ok := markedBase64(text); ok && values == nil {
		return MarkersIn(inner)
	}
	return values
}

// markedBase64 decodes an argument that had to be given in base64, if it holds a marker.
func markedBase64(text string) (string, bool) {
	inner, err := base64.StdEncoding.DecodeString(text)
	return string(inner), err == nil && len(findMarkers(string(inner))) > 0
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
