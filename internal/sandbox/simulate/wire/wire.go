// Package wire reads from a connection without holding more than a limit. Packages network and simulate share it.
package wire

import (
	"bufio"
	"errors"
	"io"

	"saydo/internal/limits"
)

var errTooLong = errors.New("too long to parse")

// ReadUpTo returns size bytes, or those that came before an error.
func ReadUpTo(in io.Reader, size int) ([]byte, error) {
	data := make([]byte, size)
	got, err := io.ReadFull(in, data)
	return data[:got], err
}

// ReadStart reads a message of the given size, and returns at most its first [limits.ParsedBytes].
// cut says that there was more.
func ReadStart(in *bufio.Reader, size int) (start []byte, cut bool, err error) {
	start, err = ReadUpTo(in, max(0, min(size, limits.ParsedBytes)))
	cut = size > len(start)
	if err == nil && cut {
		_, err = in.Discard(size - len(start))
	}
	return start, cut, err
}

// AppendLine reads through the next line feed, and appends the bytes to raw.
// It fails once raw has grown past [limits.ParsedBytes].
func AppendLine(raw []byte, in *bufio.Reader) ([]byte, error) {
	for len(raw) <= limits.ParsedBytes {
		part, err := in.ReadSlice('\n')
		raw = append(raw, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return raw, err
		}
	}
	return raw, errTooLong
}
