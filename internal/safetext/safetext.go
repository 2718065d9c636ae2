// Package safetext turns text from strangers into text that a terminal or a log
// shows and does not obey. Pass all such text through [Line], or through [Excerpt]
// to shorten it too. [Clip], [List], [Count] and [Steady] only shape text, and escape nothing.
package safetext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Line returns s on one line, with control, format and separator characters
// spelled as escapes: they could move the cursor, reorder the text or start a
// line that a CI runner takes for a command.
func Line(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
	}
	return logCommands.Replace(b.String())
}

// logCommands defuses the commands that CI runners obey in the middle of a line.
var logCommands = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)

// Clip shortens s to at most n characters, and marks the cut.
func Clip(s string, n int) string {
	count, cut := 0, 0
	for i := range s {
		count++
		if count == n {
			cut = i
		} else if count > n {
			return s[:cut] + "…"
		}
	}
	return s
}

// Excerpt returns the start of s as one safe line, with runs of white space folded.
func Excerpt(s string, n int) string {
	start := Clip(s, 16*n) // Enough to fill n after folding, without splitting megabytes into words.
	folded := strings.Join(strings.Fields(start), " ")
	return Line(Clip(folded, n))
}

// List joins the first few items, and counts the rest.
func List(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}
