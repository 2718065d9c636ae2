package trace

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// keepOriginal keeps the content of a file that the tree may be about to change
// for the first time. Without it, adding to a file could not be told from replacing it.
func (w *written) keepOriginal(name string) {
	if w.files[name] != nil || w.originals[name] {
		return
	}
	now, regular := fingerprintOf(name)
	if !regular || now.size > int64(min(limits.WrittenBytes-w.originalSize, limits.WrittenFileBytes)) {
		return
	}
	var data []byte
	var err error
	w.withoutTripping(name, func() { data, err = readFile(name, now.size) })
	if err == nil {
		if w.originals == nil {
			w.originals = map[string]bool{}
		}
		w.originals[name] = true
		w.originalSize += len(data) + len(name) + keptFileOverhead
		w.erased = append(w.erased, evidence.File{Path: name, Data: data, Window: w.log.window, Original: true})
	}
}

const keptFileOverhead = 64

// keepBeforeLoss keeps the content of a file that is about to be lost.
func (w *written) keepBeforeLoss(name string) {
	f := w.files[name]
	if f == nil {
		w.keepOriginal(name)
		return
	}
	if now, _ := f.measure(name); f.intact && now == f.fingerprint {
		return
	}
	if data, _ := w.read(name, limits.WrittenBytes-w.erasedSize); len(data) > 0 {
		w.erasedSize += len(data) + len(name) + keptFileOverhead
		w.erased = append(w.erased, evidence.File{Path: name, Data: data, Window: w.log.window})
	}
}

// collect returns the written files as they are now.
func (w *written) collect() []evidence.File {
	var files []evidence.File
	room := limits.WrittenBytes
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		if w.files[name].intact {
			continue
		}
		if data, ok := w.read(name, room); ok {
			room -= len(data)
			files = append(files, evidence.File{Path: name, Data: data, Window: w.log.window})
		}
	}
	return files
}

// read returns the content of a regular file.
func (w *written) read(name string, room int) ([]byte, bool) {
	now, ok := fingerprintOf(name)
	if !ok {
		return nil, false
	}
	if now.size > int64(min(room, limits.WrittenFileBytes)) {
		w.log.gap(fmt.Sprintf("written files were too large to collect: the limit is %d MB for one, and %d MB for all",
			limits.WrittenFileBytes>>20, limits.WrittenBytes>>20), evidence.Contents)
		return nil, false
	}
	data, err := readFile(name, now.size)
	if err != nil && !errors.Is(err, unix.ELOOP) && !errors.Is(err, unix.ENOENT) {
		w.log.gap("a written file could not be read", evidence.Contents)
	}
	return data, err == nil
}

// readFile follows no link and waits for no FIFO.
func readFile(name string, size int64) ([]byte, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{
		Flags:   unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	// A FIFO cannot be read at an offset.
	data := make([]byte, size)
	n, err := unix.Pread(fd, data, 0)
	return data[:max(n, 0)], err
}
