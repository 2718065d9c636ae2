package simulate

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

// BSON is read here because libraries refuse a document that is cut off, and
// the start of a long command still says what it does.

// A bsonReader reads as much as it can, and notes whether that was all.
type bsonReader struct {
	rest   []byte
	failed bool
}

// bsonSizes holds the sizes of the types that are recorded as hex: undefined,
// an object id, a date, null, a timestamp, a decimal, and the greatest and least keys.
var bsonSizes = map[byte]int{0x06: 0, 0x07: 12, 0x09: 8, 0x0a: 0, 0x11: 8, 0x13: 16, 0x7f: 0, 0xff: 0}

func (r *bsonReader) take(size int) []byte {
	if size < 0 || size > len(r.rest) {
		size, r.failed = len(r.rest), true
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

// unsigned reads a little-endian number of at most eight bytes.
func (r *bsonReader) unsigned(size int) uint64 {
	var padded [8]byte
	copy(padded[:], r.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (r *bsonReader) int32() int { return int(int32(r.unsigned(4))) }

func (r *bsonReader) cString() []byte {
	text := r.take(bytes.IndexByte(r.rest, 0))
	r.take(1)
	return text
}

// document reads an object or an array, as kind says.
func (r *bsonReader) document(kind jsontext.Kind, depth int) *jsontree.Node {
	node := &jsontree.Node{Kind: kind}
	in := &bsonReader{rest: r.take(r.int32() - 4), failed: depth > limits.OperationDepth}
	for len(in.rest) > 1 && !in.failed { // The last byte ends it.
		valueType, name := in.take(1)[0], in.cString()
		value := in.value(valueType, depth)
		value.Name = validText(name)
		node.Children = append(node.Children, value)
	}
	r.failed = r.failed || in.failed
	return node
}

func (r *bsonReader) value(valueType byte, depth int) *jsontree.Node {
	number := func(n int64) *jsontree.Node { return jsontree.Number(strconv.FormatInt(n, 10)) }
	switch valueType {
	case 0x01: // A double can be NaN, which JSON's numbers cannot.
		return jsontree.String(strconv.FormatFloat(math.Float64frombits(r.unsigned(8)), 'g', -1, 64))
	case 0x02, 0x0d, 0x0e: // A string, code or a symbol.
		return jsontree.String(validText(bytes.TrimSuffix(r.take(r.int32()), []byte{0})))
	case 0x03:
		return r.document('{', depth+1)
	case 0x04:
		return r.document('[', depth+1)
	case 0x05: // Binary data, after its subtype.
		return jsontree.String(hex.EncodeToString(r.take(r.int32() + 1)))
	case 0x08:
		return jsontree.Bool(r.unsigned(1) != 0)
	case 0x0b: // A regular expression, and its options.
		return jsontree.String(validText(r.cString()) + "/" + validText(r.cString()))
	case 0x10: // An int32.
		return number(int64(r.int32()))
	case 0x12: // An int64.
		return number(int64(r.unsigned(8)))
	}
	size, known := bsonSizes[valueType]
	r.failed = r.failed || !known
	return jsontree.String(hex.EncodeToString(r.take(size)))
}

func int32Bytes(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }

func bsonDocument(elements ...[]byte) []byte {
	body := append(slices.Concat(elements...), 0)
	return append(int32Bytes(4+len(body)), body...)
}

func bsonElement(kind byte, name string, value []byte) []byte {
	return slices.Concat([]byte{kind}, []byte(name+"\x00"), value)
}

func bsonTrue(name string) []byte       { return bsonElement(0x08, name, []byte{1}) }
func bsonInt(name string, n int) []byte { return bsonElement(0x10, name, int32Bytes(n)) }
func bsonEmptyList(name string) []byte  { return bsonElement(0x04, name, bsonDocument()) }

func bsonString(name, text string) []byte {
	return bsonElement(0x02, name, append(int32Bytes(len(text)+1), text+"\x00"...))
}
