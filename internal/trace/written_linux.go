package trace

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// written follows the files that the tree has opened for writing.
type written struct {
	log   *log
	files map[string]*writtenFile

	erased     []evidence.File
	erasedSize int
}

type writtenFile struct {
	by      string
	appends bool
	// stamp is the file as it was last polled.
	stamp stamp
}

type stamp struct {
	size     int64
	modified unix.Timespec
}

// stampOf fails for what is not a regular file.
func stampOf(name string) (stamp, bool) {
	var stat unix.Stat_t
	err := unix.Lstat(name, &stat)
	return stamp{stat.Size, stat.Mtim}, err == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG
}

func (w *written) add(name string, appends bool, by string) {
	if w.files[name] == nil && len(w.files) >= limits.WrittenFiles {
		w.log.gap(fmt.Sprintf("more than %d files were written", limits.WrittenFiles), evidence.Contents, evidence.Files)
		return
	}
	if now, ok := stampOf(name); ok {
		w.files[name] = &writtenFile{by: by, appends: appends, stamp: now}
	}
}

// moved follows a rename. The old names go at the next poll.
func (w *written) moved(source file, to, by string) {
	if source.kind != unix.S_IFDIR {
		w.add(to, false, by)
		return
	}
	for _, name := range slices.Collect(maps.Keys(w.files)) {
		if rest, ok := strings.CutPrefix(name, source.path+"/"); ok {
			w.add(to+"/"+rest, w.files[name].appends, by)
		}
	}
}

// poll records writes through descriptors that were opened in an earlier
// window, as a database's are. Stopping at every write would cost far more.
func (w *written) poll() {
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		f := w.files[name]
		now, ok := stampOf(name)
		if !ok {
			delete(w.files, name)
			continue
		}
		if now != f.stamp && !w.log.touched[name] {
			op := evidence.Write
			if f.appends {
				op = evidence.Append
			}
			w.log.file(evidence.FileEvent{Op: op, Path: name, Existed: true, By: f.by})
		}
		f.stamp = now
	}
}

// rescue keeps the content of a written file that is about to be lost.
func (w *written) rescue(name string) {
	if w.files[name] == nil {
		return
	}
	if data, _ := w.read(name, limits.WrittenBytes-w.erasedSize); len(data) > 0 {
		const overhead = 64
		w.erasedSize += len(data) + len(name) + overhead
		w.erased = append(w.erased, evidence.File{Path: name, Data: data})
	}
}

// collect returns the written files as they are now.
func (w *written) collect() []evidence.File {
	var files []evidence.File
	room := limits.WrittenBytes
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		if data, ok := w.read(name, room); ok {
			room -= len(data)
			files = append(files, evidence.File{Path: name, Data: data})
		}
	}
	return files
}

// read returns the content of a regular file. It follows no link and waits for no FIFO.
func (w *written) read(name string, room int) ([]byte, bool) {
	now, ok := stampOf(name)
	if !ok {
		return nil, false
	}
	if now.size > int64(min(room, limits.WrittenFileBytes)) {
		w.log.gap(fmt.Sprintf("written files were too large to collect: the limit is %d MB for one, and %d MB for all",
			limits.WrittenFileBytes>>20, limits.WrittenBytes>>20), evidence.Contents)
		return nil, false
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{
		Flags:   unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
	if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOENT) {
		return nil, false
	}
	var data []byte
	if err == nil {
		f := os.NewFile(uintptr(fd), name)
		defer f.Close()
		// A FIFO that was swapped in since the check cannot be read at an offset.
		data, err = io.ReadAll(io.NewSectionReader(f, 0, now.size))
	}
	if err != nil {
		w.log.gap("a written file could not be read", evidence.Contents)
	}
	return data, err == nil
}
