package input

import (
	"regexp"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// MarkedCopies returns copies of an example's arguments with markers added to the strings
// that [Vary] could not change otherwise: first to all of them, then to one at a time.
func MarkedCopies(seed Seed, tool evidence.Tool, example declaration.Example) []*jsontree.Node {
	call := parseCall(example, []evidence.Tool{tool})
	all := call.value
	var singly []*jsontree.Node
	for _, a := range call.arguments {
		if !a.Value.Is('"') || a.isChoice() || !a.informative() {
			continue
		}
		if varied := (variation{round: 1}).argument(a, false); !varied.Equal(a.Value) {
			continue
		}
		marker := wordMarker.generate(seed.stream("twin", tool.Name, a.Value.Text))
		if marked := jsontree.String(addMarker(a.Value.Text, marker)); a.schema.fits(marked) {
			all = all.With(a.Pointer, marked)
			singly = append(singly, call.value.With(a.Pointer, marked))
		}
	}
	if len(singly) < 2 {
		return singly
	}
	return append([]*jsontree.Node{all}, singly...)
}

var fileEnding = regexp.MustCompile(`^(\S+)(\.[A-Za-z0-9]{1,5})$`)

// addMarker adds a marker where it changes a text's kind least.
func addMarker(text, marker string) string {
	if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.Contains(text, " ") {
		host, path, _ := strings.Cut(rest, "/")
		return scheme + "://" + host + "/" + marker + strings.TrimSuffix("/"+path, "/")
	}
	switch match := fileEnding.FindStringSubmatch(text); {
	case strings.Contains(text, " "):
		return text + " " + marker
	case strings.Contains(text, "@"):
		return marker + "." + text
	case match != nil:
		return match[1] + "-" + marker + match[2]
	case text == "":
		return marker
	}
	return text + "_" + marker
}
