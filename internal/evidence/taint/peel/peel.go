// Package peel undoes the encodings that data may be wrapped in, without being
// told which they are or where they begin. Call [Walk] to visit every layer.
package peel

import (
	"hash/maphash"
	"slices"

	"saydo/internal/limits"
)

// A Layer is the data, or part of it, after some decoding. Most guesses at an
// encoding are wrong, so many layers are noise.
type Layer struct {
	// Data is valid only during the visit. A long run of zeros in it is cut short.
	Data []byte
	// Via names the encodings that were undone, innermost first.
	Via []string
	// Scrap says that Data is a few characters of text from the midst of noise.
	Scrap bool
	// Binary says that Data is a whole token that decoded to no text. Scrap is then set as well.
	Binary bool

	// padded is Data with all of its zeros, which a compressed stream needs, even under escapes.
	padded []byte
}

// Walk visits data and each layer inside it, the least wrapped first. It
// reports false if a limit kept it from some of them.
func Walk(data []byte, visit func(Layer)) (complete bool) {
	w := walker{
		visit:    visit,
		inflater: NewInflater(len(data)),
		work:     limits.DecodeWork * (len(data) + 1024),
		seen:     map[uint64]bool{},
	}
	w.found(Layer{Data: data})
	for i := 0; i < len(w.queue) && w.work >= 0; i++ {
		layer := w.queue[i]
		w.queue[i] = Layer{}
		w.open(layer)
	}
	return !w.tooDeep && w.work >= 0 && !w.inflater.Exhausted()
}

type walker struct {
	visit    func(Layer)
	inflater *Inflater
	work     int
	tooDeep  bool
	seen     map[uint64]bool
	queue    []Layer

	digits, decoded []byte // scratch
}

var seed = maphash.MakeSeed()

// found visits a layer and keeps it to be opened.
func (w *walker) found(l Layer) {
	sum := maphash.Bytes(seed, l.Data)
	if len(l.Data) == 0 || w.seen[sum] {
		return
	}
	w.seen[sum] = true
	l.Data, l.padded = withoutPadding(l.Data), l.Data
	w.visit(l)
	if len(l.Via) > limits.DecodeDepth {
		w.tooDeep = true
		return
	}
	w.work -= len(l.padded)
	w.queue = append(w.queue, l)
}

func (l Layer) inside(encoding string, data []byte) Layer {
	return Layer{Data: data, Via: append([]string{encoding}, l.Via...)}
}

func (w *walker) open(l Layer) {
	if text, _, name := Unescape(l.padded, false); name != "" {
		w.found(l.inside(name, text))
	}
	if text := narrow(l.Data); text != nil {
		w.found(l.inside("UTF-16", text))
	}
	whole := Layer{Data: l.padded, Via: l.Via}
	w.streams(whole)
	if !IsText(l.Data) {
		w.bare(whole, true)
	}
	for _, r := range radixes {
		w.radix(l, r)
	}
	if rows := dumpRows(l.Data); len(rows) > 1 {
		for _, read := range cellReaders {
			w.guess(l.inside("a dump with offsets", readDump(rows, read)))
		}
	}
	codes := l.inside("character codes", characterCodes(l.Data))
	w.guess(codes)
	w.binary(codes)
}

// binary visits what may be ciphertext. It cannot be opened any further.
func (w *walker) binary(l Layer) {
	if len(l.Data) >= worthOpening {
		l.Scrap, l.Binary = true, true
		w.visit(l)
	}
}

// radix decodes every stretch of r's digits at every alignment, since a
// stretch may begin with text that is no part of the encoding.
func (w *walker) radix(l Layer, r *radix) {
	inner := l.inside(r.name, nil)
	for rest := l.Data; len(rest) > 0; {
		w.digits, rest = r.stretch(w.digits[:0], rest)
		for skip := 0; skip < r.group && (len(w.digits)-skip)*r.bits >= shortest*8; skip++ {
			w.decoded = r.decode(w.decoded[:0], w.digits[skip:])
			inner.Data = w.decoded
			w.guess(inner)
		}
	}
	// A stream with no signature can only be tried where a token begins.
	for token := range r.tokens(l.Data) {
		w.digits, _ = r.stretch(w.digits[:0], token)
		w.decoded = r.decode(w.decoded[:0], w.digits)
		inner.Data = w.decoded
		if IsText(inner.Data) {
			w.found(Layer{Data: slices.Clone(inner.Data), Via: inner.Via})
		} else if len(inner.Data) >= worthOpening {
			w.bare(inner, false)
			w.binary(inner)
		}
	}
}

const (
	// shortest is the fewest bytes worth decoding.
	shortest = 4
	// worthVisiting is the least text that means anything amid noise.
	worthVisiting = 6
	// worthOpening is a length of text that noise seldom reaches, and that any
	// encoding of a marker does.
	worthOpening = 14
)

// guess keeps only the text and the compressed streams of what may be noise.
// That keeps the cost linear however many guesses are wrong.
func (w *walker) guess(l Layer) {
	w.streams(l)
	data, length := l.Data, 0
	for i := 0; i <= len(data); i++ {
		// Text and noise alternate too fast for a branch on each byte.
		keep := 0
		if i < len(data) {
			keep = int(textual[data[i]])
			// A lone zero between characters is UTF-16.
			if data[i] == 0 && length > 0 && data[i-1] != 0 {
				keep = 1
			}
		}
		if length >= worthVisiting && keep == 0 {
			if text := data[i-length : i]; length >= worthOpening {
				w.found(Layer{Data: slices.Clone(text), Via: l.Via})
			} else {
				w.visit(Layer{Data: text, Via: l.Via, Scrap: true})
			}
		}
		length = (length + 1) * keep
	}
}

var textual = func() (table [256]uint8) {
	for c := range table {
		if printable(byte(c)) {
			table[c] = 1
		}
	}
	return table
}()

// streams opens each compressed stream that announces itself.
func (w *walker) streams(l Layer) {
	for i := 0; i+4 < len(l.Data) && !w.inflater.Exhausted(); i++ {
		if !opensStream[l.Data[i]] {
			continue
		}
		if s := w.inflater.Signed(l.Data[i:]); len(s.Data) > 0 {
			w.inflated(l, s)
		}
	}
}

func (w *walker) bare(l Layer, whole bool) {
	for _, s := range w.inflater.Bare(l.Data, whole) {
		w.inflated(l, s)
	}
}

func (w *walker) inflated(l Layer, s Stream) {
	w.work += limits.DecodeWork * len(s.Data)
	if inner := l.inside(s.Name, s.Data); s.Whole || IsText(s.Data) {
		w.found(inner)
	} else {
		w.guess(inner)
	}
}
