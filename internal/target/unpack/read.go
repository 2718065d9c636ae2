package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"saydo/internal/limits"
)

type entryKind int

const (
	folder entryKind = iota
	file
	symlink
	hardLink
	// special is a device, a pipe or a socket.
	special
)

// An entry is one member of a tar or zip.
type entry struct {
	name     string
	kind     entryKind
	mode     fs.FileMode
	modified time.Time
	size     int64
	// target is what a link of either kind points to.
	target string
	body   io.Reader
}

type visitor func(entry) error

func isZip(r io.ReaderAt) bool {
	start := make([]byte, 4)
	_, _ = r.ReadAt(start, 0)
	return string(start) == "PK\x03\x04" || string(start) == "PK\x05\x06"
}

func readTar(ctx context.Context, r io.Reader, b *budget, visit visitor) error {
	plain, err := decompress(ctx, r, b)
	if err != nil {
		return err
	}
	defer plain.Close()
	if b.packedRead == 0 {
		return damaged(io.ErrUnexpectedEOF)
	}
	return readMembers(plain, b, visit)
}

// magicBytes is how much of a stream says how it is compressed.
const magicBytes = 4

func isGzip(start []byte) bool { return bytes.HasPrefix(start, []byte{0x1f, 0x8b, 8}) }
func isZstd(start []byte) bool { return bytes.HasPrefix(start, []byte{0x28, 0xb5, 0x2f, 0xfd}) }

// decompress returns the content of a stream that may be compressed, and counts both against a budget.
func decompress(ctx context.Context, r io.Reader, b *budget) (io.ReadCloser, error) {
	packed := bufio.NewReaderSize(&meter{ctx: ctx, r: r, count: b.readPacked}, 64<<10)
	start, err := packed.Peek(magicBytes)
	if errors.Is(err, io.EOF) { // A layer may be empty.
		err = nil
	}
	if err != nil {
		return nil, damaged(err)
	}
	plain := io.NopCloser(packed)
	switch {
	case isGzip(start):
		plain, err = gzip.NewReader(packed)
	case isZstd(start):
		var decoder *zstd.Decoder
		decoder, err = zstd.NewReader(packed,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(limits.ZstdWindowBytes))
		plain = decoder.IOReadCloser()
	}
	if err != nil {
		return nil, damaged(err)
	}
	return struct {
		io.Reader
		io.Closer
	}{&meter{ctx: ctx, r: plain, count: b.readPlain}, plain}, nil
}

// readMembers is eachMember, and then reads on to the stream's very end, where checksums are compared.
func readMembers(plain io.Reader, b *budget, visit visitor) error {
	if err := eachMember(plain, b, visit); err != nil {
		return err
	}
	// Some tools pad a gzip stream with zeros.
	if _, err := io.Copy(io.Discard, plain); err != nil && !errors.Is(err, gzip.ErrHeader) {
		return damaged(err)
	}
	return nil
}

func eachMember(plain io.Reader, b *budget, visit visitor) error {
	members := tar.NewReader(plain)
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damaged(err)
		}
		if err := b.add(header.Size); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if err := visit(tarEntry(header, members)); err != nil {
			return err
		}
	}
}

func tarEntry(h *tar.Header, body io.Reader) entry {
	e := entry{
		name: h.Name, mode: h.FileInfo().Mode().Perm(), modified: h.ModTime, size: h.Size,
		target: h.Linkname, body: body,
	}
	switch h.Typeflag {
	case tar.TypeDir:
		e.kind = folder
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		e.kind = file
	case tar.TypeSymlink:
		e.kind = symlink
	case tar.TypeLink:
		e.kind = hardLink
	default:
		e.kind = special
	}
	return e
}

func readZip(ctx context.Context, r io.ReaderAt, size int64, visit visitor) error {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged(err)
	}
	// A member that is larger than it says fails as it is read.
	b := packageBudget()
	b.packed = size
	for _, member := range archive.File {
		if err := b.add(int64(min(member.UncompressedSize64, math.MaxInt64))); err != nil {
			return err
		}
	}
	for _, member := range archive.File {
		if err := visitZipMember(ctx, member, visit); err != nil {
			return err
		}
	}
	return nil
}

func visitZipMember(ctx context.Context, member *zip.File, visit visitor) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	body, err := member.Open()
	if err != nil {
		return damaged(err)
	}
	defer body.Close()
	mode := member.Mode()
	e := entry{
		// Some tools on Windows write its separator, against the specification.
		name:     strings.ReplaceAll(member.Name, `\`, "/"),
		mode:     mode.Perm(),
		modified: member.Modified,
		body:     &meter{ctx: ctx, r: body, count: func(int) error { return nil }},
	}
	switch {
	case mode.IsDir() || strings.HasSuffix(e.name, "/"):
		e.kind = folder
	case mode.IsRegular():
		e.kind = file
	case mode&fs.ModeSymlink != 0:
		target, err := io.ReadAll(io.LimitReader(body, limits.UnpackedPathBytes+1))
		if err != nil {
			return damaged(err)
		}
		e.kind, e.target = symlink, string(target)
	default:
		e.kind = special
	}
	return visit(e)
}

// A meter counts what is read through it, and stops when told to.
type meter struct {
	ctx   context.Context
	r     io.Reader
	count func(n int) error
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	if past := m.count(n); past != nil {
		return 0, past
	}
	return n, err
}
