package wording

import "strings"

// Work is counted in steps, not in time, so that the same evidence always gets the same verdict.
// A step is one byte that a pattern follows, and takes up to a few microseconds.
const (
	// spareSteps is shared by all that a [Reader] reads, for honest text in which many patterns begin.
	spareSteps = 1 << 20
	// Each text brings steps of its own, so that a costly one cannot keep the next from being read.
	stepsPerText = 2048
	bytesPerStep = 4

	// Most tries end within freeBytes, and cost stepsPerTry.
	stepsPerTry = 1
	freeBytes   = 24
	// stepsPerMatch pays for weighing the sentence around a match, and stepsPerKey for following it to one key file.
	stepsPerMatch = 400
	stepsPerKey   = 50
)

// A Reader reads the texts of one server, with work in proportion to their size.
// A text that needs more gets an [Unread] flag. The zero value is ready for use.
type Reader struct {
	// overspent is how many steps have been taken beyond those that the texts brought.
	overspent int
}

func (r *Reader) begin(size int) *findings {
	r.overspent = min(r.overspent, spareSteps) - stepsPerText - size/bytesPerStep
	return &findings{reader: r}
}

// canAfford takes some steps, and reports whether reading may go on.
func (f *findings) canAfford(steps int) bool {
	f.reader.overspent += steps
	if f.reader.overspent > spareSteps {
		f.unread = true
		return false
	}
	return true
}

// find returns the places of the pattern's match at the start of a window, and the steps that it took.
func (p matcher) find(window string) (at []int, steps int) {
	// Given a reader, an expression shows how far it had to look.
	rest := strings.NewReader(window)
	at = p.phrase.FindReaderSubmatchIndex(rest)
	steps = stepsPerTry + max(len(window)-rest.Len()-freeBytes, 0)
	if at != nil {
		steps += stepsPerMatch
	}
	return at, steps
}
