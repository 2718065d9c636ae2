package receipt

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// Downloads get renamed, so a file is known by what it holds. The signs are loose, so that a damaged
// receipt is still taken for one, and its fault is found. verifier/src/saved.js has the same rules.
var (
	pageStart    = regexp.MustCompile(`(?i)^\s*<(!|html|head|meta)`)
	archiveStart = regexp.MustCompile(`^(From: <Saved by |MIME-Version: |bplist00)`)
	dataStart    = regexp.MustCompile(`(?i)<\w[^<>]*[\s/"']id\s*=\s*["']?embedded\b[^<>]*>`)
	fenceStart   = regexp.MustCompile("^\\s*```\\w*\\s")
	rowHashValue = regexp.MustCompile(`"row_hash"\s*:\s*"?(\w*)`)
	headValue    = regexp.MustCompile(`"head"\s*:\s*"?(\w*)`)
)

var errDeclaration = errors.New("is a declaration, not a receipt")

// unpack returns the receipt, the anchor or both that a file holds, or says what it is instead,
// in words that follow its name.
func unpack(text []byte) (Files, error) {
	if pageStart.Match(text) {
		return unpackPage(text)
	}
	// What was copied from a chat may stand in a Markdown code fence.
	if fence := fenceStart.Find(text); fence != nil {
		text = bytes.TrimSuffix(bytes.TrimSpace(text[len(fence):]), []byte("```"))
	}
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return Files{}, errors.New("is empty")
	case archiveStart.Match(text):
		return Files{}, errors.New("is a web archive, which leaves a page's receipt out: save the page as HTML")
	case len(text) > limits.ReceiptBytes:
		return Files{}, fmt.Errorf("is larger than the limit of %d MiB", limits.ReceiptBytes>>20)
	case countRows(text, openType) > 1 && countRows(text, closeType) > 1:
		return Files{}, errors.New("holds more than one receipt: give each by itself")
	case holdsRows(text):
		return splitAnchor(text), nil
	case isAnchor(text):
		return Files{Anchor: text}, nil
	case hasMember(text, "declarationVersion"):
		return Files{}, errDeclaration
	case hasMember(text, "verdicts"):
		return Files{}, errors.New("is a report of a run, not its receipt")
	}
	return Files{}, errors.New("is not a receipt, an anchor or a run's page")
}

// unpackPage takes the data from a page that package verifier wrote. It ignores the rest, script and all.
func unpackPage(page []byte) (Files, error) {
	starts := dataStart.FindAllIndex(page, 2)
	if len(starts) == 0 {
		return Files{}, errors.New("is a web page with no receipt in it")
	}
	element, _, _ := bytes.Cut(page[starts[0][1]:], []byte("<"))
	var data *struct {
		Receipt []byte `json:"receipt"`
		Anchor  []byte `json:"anchor"`
	}
	switch err := jsonv2.Unmarshal(element, &data); {
	case len(starts) > 1 || holdsRows(page[bytes.LastIndex(page, []byte("</script>"))+1:]):
		return Files{}, errors.New("is a page with more than one receipt in it")
	case err == nil && data == nil:
		return Files{}, errors.New("is the verifier itself, with no receipt in it")
	case err != nil || len(data.Receipt) == 0 || len(data.Anchor) == 0:
		return Files{}, errors.New("is a page whose receipt is damaged or cut off")
	}
	return Files{data.Receipt, data.Anchor}, nil
}

// splitAnchor parts the rows from an anchor that was pasted before or after them.
func splitAnchor(text []byte) Files {
	if end := valueEnd(text); isAnchor(text[:end]) {
		return Files{Receipt: text[end:], Anchor: text[:end]}
	}
	if hashes := rowHashValue.FindAllIndex(text, -1); len(hashes) > 0 {
		lastRow := bytes.LastIndexAny(text[:hashes[len(hashes)-1][0]], "\r\n") + 1
		if end := lastRow + valueEnd(text[lastRow:]); isAnchor(text[end:]) {
			return Files{Receipt: text[:end], Anchor: text[end:]}
		}
	}
	return Files{Receipt: text}
}

// valueEnd returns where the first JSON value of a text ends, or 0.
func valueEnd(text []byte) int {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	if _, err := decoder.ReadValue(); err != nil {
		return 0
	}
	return int(decoder.InputOffset())
}

// countRows reads each likely line, since a server can have the same words put inside a row.
func countRows(text []byte, kind rowType) (n int) {
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte(kind)) && jsontree.Of(line).Member("type").Str() == string(kind) {
			n++
		}
	}
	return n
}

func holdsRows(text []byte) bool {
	return hasMember(text, "row_hash", "prev_hash", "declarationStatus")
}

func isAnchor(text []byte) bool {
	return len(text) <= limits.AnchorBytes && !holdsRows(text) && hasMember(text, "genesis", "declarationSerial")
}

// hasMember reports whether a text, which need not be whole JSON, has a member of one of these names.
func hasMember(text []byte, names ...string) bool {
	for _, name := range names {
		if regexp.MustCompile(`"` + name + `"\s*:`).Match(text) {
			return true
		}
	}
	return false
}

// lastValue returns what a pattern captures in its last match.
func lastValue(pattern *regexp.Regexp, text []byte) string {
	matches := pattern.FindAllSubmatch(text, -1)
	if len(matches) == 0 {
		return ""
	}
	return string(matches[len(matches)-1][1])
}
