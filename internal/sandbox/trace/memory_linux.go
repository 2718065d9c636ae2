package trace

import (
	"bytes"
	"encoding/binary"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A memory is the address space of the thread with that id.
type memory int

// smallestPage keeps a read of unknown length from crossing into a page that may not exist.
const smallestPage = 4096

func (m memory) read(address uint64, into []byte) bool {
	if len(into) == 0 {
		return true
	}
	local := []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}}
	n, err := unix.ProcessVMReadv(int(m), local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	return err == nil && n == len(into)
}

// words reads n 64-bit words. It returns nil if it cannot.
func (m memory) words(address uint64, n int) []uint64 {
	raw := make([]byte, 8*n)
	if !m.read(address, raw) {
		return nil
	}
	return wordsOf(raw)
}

func wordsOf(raw []byte) []uint64 {
	words := make([]uint64, len(raw)/8)
	for i := range words {
		words[i] = binary.NativeEndian.Uint64(raw[8*i:])
	}
	return words
}

// text reads a C string. It fails on one that is longer than most.
func (m memory) text(address uint64, most int) (string, bool) {
	var text []byte
	var buffer [512]byte
	for len(text) <= most {
		chunk := buffer[:min(uint64(len(buffer)), smallestPage-address%smallestPage)]
		if !m.read(address, chunk) {
			break
		}
		if end := bytes.IndexByte(chunk, 0); end >= 0 {
			return string(append(text, chunk[:end]...)), true
		}
		text = append(text, chunk...)
		address += uint64(len(chunk))
	}
	return string(text), false
}

func (t *task) memory() memory { return memory(t.tid) }

// putWords reports whether it could write all the words.
func (m memory) putWords(address uint64, words ...uint64) bool {
	return m.write(address, words...) == nil
}

// write fails with ESRCH for a thread that has given up its memory, as one does when it ends.
func (m memory) write(address uint64, words ...uint64) error {
	local := []unix.Iovec{{Base: (*byte)(unsafe.Pointer(&words[0])), Len: 8 * uint64(len(words))}}
	n, err := unix.ProcessVMWritev(int(m), local, []unix.RemoteIovec{{Base: uintptr(address), Len: 8 * len(words)}}, 0)
	if err == nil && n < 8*len(words) {
		return unix.EFAULT
	}
	return err
}

// An encoding is a way to pass a length of time.
type encoding int

const (
	timespec encoding = iota
	timeval
	// milliseconds are in the argument itself.
	milliseconds
)

// unit is that of the second member of a timespec or a timeval.
func (e encoding) unit() time.Duration {
	if e == timeval {
		return time.Microsecond
	}
	return time.Nanosecond
}

// duration reads a timeout. It fails where there is none.
func (m memory) duration(arg uint64, how encoding) (time.Duration, bool) {
	if how == milliseconds {
		return time.Duration(int32(arg)) * time.Millisecond, int32(arg) >= 0
	}
	if arg == 0 {
		return 0, false
	}
	words := m.words(arg, 2)
	if words == nil {
		return 0, false
	}
	return span(int64(words[0]), int64(words[1])*int64(how.unit())), true
}

func (m memory) putDuration(address uint64, d time.Duration, how encoding) bool {
	return m.putWords(address, uint64(d/time.Second), uint64(d%time.Second/how.unit()))
}
