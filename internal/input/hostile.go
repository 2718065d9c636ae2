package input

import (
	"encoding/json"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// An awkwardness is a way for valid arguments to be hard on a tool.
type awkwardness int

const (
	ordinary awkwardness = iota
	smallest             // empty, zero, and nothing optional
	largest              // long and many
	oddest               // negative, and characters that need care
)

// Hostile returns three argument sets that a tool's schema allows and its author
// may not have thought of. None of them asks for anything destructive.
func Hostile(seed Seed, tool evidence.Tool) []json.RawMessage {
	var sets []json.RawMessage
	for _, kind := range []awkwardness{smallest, largest, oddest} {
		options := Options{Serial: int(kind), Variant: int(kind), Choice: int(kind) - 1, RequiredOnly: kind == smallest}
		g := newGenerator(seed+"/hostile", tool, options)
		g.awkward = kind
		sets = append(sets, Encode(g.arguments()))
	}
	return sets
}

func (g *generator) awkwardText(f field) (string, bool) {
	var text string
	switch g.awkward {
	case ordinary:
		return "", false
	case smallest:
		text = resize("", f.schema)
	case largest:
		text = resize(f.marker()+strings.Repeat(" long", limits.HostileText/5), f.schema)
	case oddest:
		text = resize(f.marker()+" \x00\t\r\n'\"\\ %s %zz {{ ([* </ \u202e\U0001f9ea\u00e9", f.schema)
	}
	return text, g.byFormat(f) == nil && f.schema.fitsText(text)
}

func (g *generator) awkwardNumber(f field) *jsontree.Node {
	switch {
	case f.is("pid"):
		// To kill, 0 and -1 mean whole groups of processes.
		return nearest(f.schema, 1<<31-1)
	case g.awkward == smallest:
		return nearest(f.schema, float64(f.index))
	case g.awkward == oddest:
		return nearest(f.schema, -1.5-float64(f.index))
	case f.named("wait delay sleep duration interval timeout time second ms"):
		// A tool that waits as long as it was told to has not hung.
		return nearest(f.schema, g.preferredNumber(f))
	}
	return nearest(f.schema, 1<<31+float64(f.index))
}
