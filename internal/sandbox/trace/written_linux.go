package trace

import (
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// written follows the files that the tree has opened for writing.
type written struct {
	log *log
	// stepOver runs a read of the tracer's own, so that it is not taken for the tree's.
	stepOver func(name string, read func())
	files    map[string]*writtenFile
	// hashed counts the files that are.
	hashed int

	erased     []evidence.File
	erasedSize int
	// originals holds the files whose first content has been kept.
	originals    map[string]bool
	originalSize int
}

type writtenFile struct {
	by      string
	appends bool
	// intact says that it holds only what it was given, so that it is not the tree's work.
	intact bool
	// hashed files are compared by content too. A write through a mapping leaves
	// the time of change alone, and so can two writes within one clock tick.
	hashed bool
	// stamp is the file as it was last polled.
	stamp stamp
	// given is the room that it took when it was first opened.
	given int64
}

type stamp struct {
	size     int64
	modified unix.Timespec
	hash     uint64
}

// stampOf fails for what is not a regular file.
func stampOf(name string) (stamp, bool) {
	var stat unix.Stat_t
	err := unix.Lstat(name, &stat)
	return stamp{size: stat.Size, modified: stat.Mtim}, err == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG
}

var hashSeed = maphash.MakeSeed()

func (f *writtenFile) measure(name string) (stamp, bool) {
	now, ok := stampOf(name)
	if ok && f.hashed && now.size <= limits.ComparedFileBytes {
		data, _ := readFile(name, now.size) // Its size and time still count.
		now.hash = maphash.Bytes(hashSeed, data)
	}
	return now, ok
}

// add starts to follow a regular file, and returns nil for anything else.
func (w *written) add(name, by string) *writtenFile {
	f := w.files[name]
	if f == nil {
		now, ok := stampOf(name)
		if !ok {
			return nil
		}
		if len(w.files) >= limits.WrittenFiles {
			w.log.gap(fmt.Sprintf("more than %d files were written", limits.WrittenFiles), evidence.Contents, evidence.Files)
			return nil
		}
		f = &writtenFile{stamp: now, given: roomOf(name)}
		w.files[name] = f
	}
	f.by, f.intact = by, false
	return f
}

func (w *written) opened(event evidence.FileEvent, mappable bool, by string) {
	known := w.files[event.Path]
	intact := event.Unchanged && (known == nil || known.intact)
	f := w.add(event.Path, by)
	if f == nil {
		return
	}
	f.appends, f.intact = event.Op == evidence.Append, intact
	// SQLite's readers take their locks by writing to its index.
	worthHashing := (mappable || event.Unchanged) && !strings.HasSuffix(event.Path, "-shm")
	if worthHashing && !f.hashed && w.hashed < limits.ComparedFiles {
		w.hashed++
		f.hashed = true
		now, _ := f.measure(event.Path)
		f.stamp.hash = now.hash
	}
}

// moved follows a rename. The old names go at the next poll.
func (w *written) moved(source file, to, by string) {
	if source.kind != unix.S_IFDIR {
		w.add(to, by)
		return
	}
	for _, name := range slices.Collect(maps.Keys(w.files)) {
		if rest, ok := strings.CutPrefix(name, source.path+"/"); ok {
			w.add(to+"/"+rest, by)
		}
	}
}

// poll finds which files have really changed. That shows writes through
// descriptors of an earlier window, such as a database's, at far less cost than
// a stop at every write.
func (w *written) poll() {
	changed := map[string]bool{}
	for name, f := range w.files {
		now, ok := f.measure(name)
		if !ok || now != f.stamp {
			changed[name], f.stamp = true, now
		}
		if !ok {
			delete(w.files, name)
			if f.hashed {
				w.hashed--
			}
		}
	}
	w.log.confirm(changed)
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		f := w.files[name]
		if f == nil {
			continue
		}
		f.intact = false
		if !w.log.touched[name] {
			op := evidence.Write
			if f.appends {
				op = evidence.Append
			}
			w.log.file(evidence.FileEvent{Op: op, Path: name, Existed: true, By: f.by})
		}
	}
}

// roomOf returns how much of its disk a file takes.
func roomOf(name string) int64 {
	const block = 512
	var stat unix.Stat_t
	_ = unix.Lstat(name, &stat) // A missing file takes none.
	return stat.Blocks * block
}

// growth returns how much more room the files take than they did.
func (w *written) growth() (total int64) {
	for name, f := range w.files {
		total += roomOf(name) - f.given
	}
	return total
}

// keepOriginal keeps the content of a file that the tree may be about to change
// for the first time. Without it, adding to a file could not be told from replacing it.
func (w *written) keepOriginal(name string) {
	if w.files[name] != nil || w.originals[name] {
		return
	}
	now, regular := stampOf(name)
	if !regular || now.size > int64(min(limits.WrittenBytes-w.originalSize, limits.WrittenFileBytes)) {
		return
	}
	var data []byte
	var err error
	w.stepOver(name, func() { data, err = readFile(name, now.size) })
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

// rescue keeps the content of a file that is about to be lost.
func (w *written) rescue(name string) {
	f := w.files[name]
	if f == nil {
		w.keepOriginal(name)
		return
	}
	if now, _ := f.measure(name); f.intact && now == f.stamp {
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
	now, ok := stampOf(name)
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
