package peel

import (
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"saydo/internal/limits"
)

// A Stream is what came out of compressed data, up to the first error.
type Stream struct {
	Name string
	Data []byte
	// Whole says that the stream ended properly.
	Whole bool
	// Unread is what the format let its writer add freely: bytes after the end,
	// and the optional fields of a gzip header.
	Unread []byte
}

// An Inflater decompresses, within one allowance for all that it is given.
type Inflater struct{ left int }

// NewInflater returns an Inflater for a payload of the given size.
func NewInflater(size int) *Inflater {
	return &Inflater{left: min(limits.InflateFloor+limits.InflateRatio*size, limits.InflateMost)}
}

// Exhausted reports whether the allowance ran out, so that something went unread.
func (f *Inflater) Exhausted() bool { return f.left < 0 }

var opensStream = [256]bool{0x1f: true, 0x78: true, 0x28: true, 'P': true, 'B': true}

// Signed opens data if it begins with the signature of a compressed format.
func (f *Inflater) Signed(data []byte) Stream {
	has := func(signature string) bool { return bytes.HasPrefix(data, []byte(signature)) }
	switch {
	case has("\x1f\x8b\x08"):
		return f.gzip(data)
	case has("\x78\x01"), has("\x78\x5e"), has("\x78\x9c"), has("\x78\xda"):
		// Two bytes turn up often by chance, so this uses the reader that costs nothing to set up.
		s := f.deflate("deflate", data[2:])
		sum := binary.BigEndian.AppendUint32(nil, adler32.Checksum(s.Data))
		rest, ok := bytes.CutPrefix(s.Unread, sum)
		s.Unread, s.Whole = rest, s.Whole && ok
		return s
	case has("\x28\xb5\x2f\xfd"):
		return f.zstd(data)
	case has("BZh") && len(data) > 10 && string(data[4:10]) == "1AY&SY":
		f.left -= bzip2Setup
		in := bytes.NewReader(data)
		return f.read("bzip2", bzip2.NewReader(in), in, data)
	case has("PK\x03\x04") && len(data) > zipHeader && data[8] == 8:
		// Members are found by their own headers, so an archive may be cut or embedded.
		start := zipHeader + int(binary.LittleEndian.Uint16(data[26:])) + int(binary.LittleEndian.Uint16(data[28:]))
		s := f.deflate("zip", data[min(start, len(data)):])
		s.Whole = false
		return s
	}
	return Stream{}
}

const zipHeader = 30

// Bare tries the formats that have no signature. A wrong try at brotli can
// allocate megabytes, so unless data is a whole payload it must begin as a
// short stream does: a single, last meta-block (RFC 7932, 9.1 and 9.2).
func (f *Inflater) Bare(data []byte, whole bool) []Stream {
	var found []Stream
	keep := func(s Stream) {
		// Noise inflates for a while too, but does not last to the end. A whole
		// payload need not be closed, as a WebSocket message is not (RFC 7692, 7.2.1).
		if len(s.Data) > 0 && (s.Whole || whole && len(s.Unread) == 0) {
			found = append(found, s)
		}
	}
	keep(f.deflate("deflate", data))
	if len(data) > 0 && (data[0]&0xf1 == 0x11 || whole && len(data) >= worthOpening) {
		in := bytes.NewReader(data)
		keep(f.read("brotli", brotli.NewReader(in), in, data))
	}
	return found
}

var flateReaders = sync.Pool{New: func() any { return flate.NewReader(nil) }}

func (f *Inflater) deflate(name string, data []byte) Stream {
	r := flateReaders.Get().(io.Reader)
	defer flateReaders.Put(r)
	in := bytes.NewReader(data)
	_ = r.(flate.Resetter).Reset(in, nil) // It reads nothing, and cannot fail.
	return f.read(name, r, in, data)
}

func (f *Inflater) gzip(data []byte) Stream {
	f.left -= setup
	in := bytes.NewReader(data)
	r, err := gzip.NewReader(in)
	if err != nil {
		f.left -= len(data) - in.Len()
		return Stream{}
	}
	r.Multistream(false)
	s := f.read("gzip", r, in, data)
	if free := r.Name + r.Comment + string(r.Extra); free != "" && s.Whole {
		s.Unread = append([]byte(free), s.Unread...)
	}
	return s
}

func (f *Inflater) zstd(data []byte) Stream {
	f.left -= setup
	in := bytes.NewReader(data)
	r, err := zstd.NewReader(in,
		zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderLowmem(true),
		zstd.WithDecoderMaxWindow(limits.InflateMost))
	if err != nil {
		return Stream{}
	}
	defer r.Close()
	return f.read("zstd", r, in, data)
}

// Each try is charged, more for a reader that allocates much, so that a payload
// made of signatures ends too.
const (
	attempt    = 64
	setup      = 4 << 10
	bzip2Setup = 200 << 10
)

func (f *Inflater) read(name string, r io.Reader, in *bytes.Reader, data []byte) Stream {
	if f.Exhausted() {
		return Stream{}
	}
	out, err := io.ReadAll(io.LimitReader(r, int64(f.left)+1))
	f.left -= attempt + max(len(out), len(data)-in.Len())
	if errors.Is(err, zstd.ErrWindowSizeExceeded) {
		f.left = -1
	}
	return Stream{Name: name, Data: out, Whole: err == nil && !f.Exhausted(), Unread: data[len(data)-in.Len():]}
}
