package archive

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/safetext"
)

const (
	formatName = "saydo-evidence"
	// formatVersion rises when a member changes its meaning. A new member needs no new version.
	formatVersion = 1
)

var (
	errTooLarge = fmt.Errorf("it holds more than %d MiB", limits.ArchiveBytes>>20)
	errForeign  = errors.New("it is not evidence that SayDo saved")
	gzipMagic   = []byte{0x1f, 0x8b}
)

// A file is an archive as it is written.
type file struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	*Archive
}

// Encode writes an archive as JSON that a person can read.
func (a *Archive) Encode(w io.Writer) error {
	return json.MarshalWrite(w, file{formatName, formatVersion, a}, exact, jsontext.WithIndent(" "))
}

// Save writes an archive, compressed, to a file that only the user can read. The file
// appears whole or not at all, and keeps nothing of one that it replaces, not even its mode.
func (a *Archive) Save(path string) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".saydo-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	packed := gzip.NewWriter(temp)
	err = json.MarshalWrite(&boundedWriter{packed, limits.ArchiveBytes}, file{formatName, formatVersion, a}, exact)
	if err := errors.Join(err, packed.Close(), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// Load reads an archive, and checks that its parts fit together.
func Load(path string) (*Archive, error) {
	const hint = "give a file that `saydo verify --save-evidence FILE` wrote"
	f, err := os.Open(path)
	if err != nil {
		return nil, problem.Inputf("cannot read the evidence: %w", err).WithHint(hint)
	}
	defer f.Close()
	a, err := decode(f, limits.ArchiveBytes)
	if err != nil {
		return nil, problem.Inputf("cannot use %s: %w", path, err).WithHint(hint)
	}
	return a, nil
}

func decode(r io.Reader, limit int) (*Archive, error) {
	text, err := unpack(r, limit)
	if err != nil {
		return nil, err
	}
	// The version is read alone, since the rest of a later one may not fit our types.
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	err = json.Unmarshal(text, &head)
	switch {
	case head.Format != formatName:
		return nil, errForeign
	case err != nil:
		return nil, damaged(err)
	case head.Version != formatVersion:
		return nil, fmt.Errorf("its format is version %d, and this SayDo reads version %d", head.Version, formatVersion)
	}
	a := new(Archive)
	if err := json.Unmarshal(text, a, exact); err != nil {
		return nil, damaged(err)
	}
	if err := a.check(); err != nil {
		return nil, damaged(err)
	}
	return a, nil
}

// unpack returns a file's JSON. It reads to the end, where gzip keeps its checksum.
func unpack(r io.Reader, limit int) ([]byte, error) {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	source := io.Reader(buffered)
	switch {
	case bytes.Equal(start, gzipMagic):
		if source, err = gzip.NewReader(buffered); err != nil {
			return nil, damaged(err)
		}
	case !bytes.HasPrefix(start, []byte("{")):
		return nil, errForeign
	}
	text, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	switch {
	case err != nil:
		return nil, damaged(err)
	case len(text) > limit:
		return nil, errTooLarge
	}
	return text, nil
}

// damaged explains a fault in a file. Of a decoder's error it gives only the place,
// since the rest may quote a secret.
func damaged(err error) error {
	if misfit, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("it is damaged: the value at byte %d is of the wrong kind", misfit.ByteOffset)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is damaged: its JSON breaks off at byte %d", syntax.ByteOffset)
	}
	return fmt.Errorf("it is damaged: %s", safetext.Line(err.Error()))
}

// A boundedWriter refuses to write what [Load] would refuse to read.
type boundedWriter struct {
	to   io.Writer
	room int
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	w.room -= len(p)
	if w.room < 0 {
		return 0, errTooLarge
	}
	return w.to.Write(p)
}
