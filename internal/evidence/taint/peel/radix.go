package peel

import (
	"bytes"
	"iter"
	"strings"
)

// A radix is an encoding that spends a fixed number of bits on each character.
// The standard decoders refuse a stream that is cut, unpadded or interrupted,
// which is how a disguised one looks.
type radix struct {
	name  string
	bits  int
	group int // characters from one byte boundary to the next
	value [256]int8
}

const (
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	digits = "0123456789"
)

var (
	base64Any = newRadix("base64", 6, 4, upper+lower+digits+"+/", upper+lower+digits+"-_")
	hexAny    = newRadix("hex", 4, 2, digits+upper[:6], digits+lower[:6])
	base32Any = newRadix("base32", 5, 8, upper+"234567", lower+"234567")

	radixes = []*radix{
		hexAny, base64Any, base32Any,
		// Base64 of plain words has no symbols, so those in it only separate its pieces.
		newRadix("base64", 6, 4, upper+lower+digits),
		newRadix("base32", 5, 8, digits+upper[:22], digits+lower[:22]),
	}
)

func newRadix(name string, bits, group int, alphabets ...string) *radix {
	r := &radix{name: name, bits: bits, group: group}
	for i := range r.value {
		r.value[i] = -1
	}
	for _, alphabet := range alphabets {
		for i := range len(alphabet) {
			r.value[alphabet[i]] = int8(i)
		}
	}
	return r
}

// widestSeparator is the most punctuation between two pieces of one stream, as
// in `", "`.
const widestSeparator = 4

// stretch appends the values of the next run of digits, passing over the
// punctuation that splits a stream into lines, labels or array items.
func (r *radix) stretch(values, data []byte) (_, rest []byte) {
	gap := 0
	for i := 0; i < len(data); i++ {
		c := data[i]
		switch v := r.value[c]; {
		case c == '0' && r == hexAny && i+1 < len(data) && data[i+1] == 'x':
			i++
		case v >= 0:
			values, gap = append(values, byte(v)), 0
		case len(values) == 0:
		case IsAlphanumeric(c) || gap == widestSeparator:
			return values, data[i:]
		default:
			gap++
		}
	}
	return values, nil
}

func (r *radix) decode(out, values []byte) []byte {
	held, count := uint(0), 0
	for _, v := range values {
		held, count = held<<r.bits|uint(v), count+r.bits
		if count >= 8 {
			count -= 8
			out = append(out, byte(held>>count))
		}
	}
	return out
}

// tokens yields the unbroken runs of digits that are long enough to hold something.
func (r *radix) tokens(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start := 0
		for i := 0; i <= len(data); i++ {
			if i < len(data) && r.value[data[i]] >= 0 {
				continue
			}
			if (i-start)*r.bits >= 2*shortest*8 && !yield(data[start:i]) {
				return
			}
			start = i + 1
		}
	}
}

// Token returns what a string holds if all of it is hex, base32 or base64, and
// otherwise nil.
func Token(s string) []byte {
	s = strings.TrimRight(s, "=")
	for _, r := range []*radix{hexAny, base32Any, base64Any} {
		if values, _ := r.stretch(nil, []byte(s)); len(values) == len(s) {
			return r.decode(nil, values)
		}
	}
	return nil
}

// characterCodes reads lists of small numbers as bytes, as in a Node.js Buffer
// turned into JSON.
func characterCodes(data []byte) []byte {
	var out []byte
	for field := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r < '0' || r > '9' }) {
		n := 0
		for _, c := range field[:min(len(field), 4)] {
			n = n*10 + int(c-'0')
		}
		out = append(out, byte(min(n, 255)))
	}
	return out
}
