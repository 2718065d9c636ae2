package trace

import (
	"encoding/binary"
	"maps"
	"slices"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
)

// tripwires uses inotify to learn when a planted file is first opened. A read of the
// program's own code is traced only as its system call begins, so its path is known only
// from the argument, which another thread can then swap for a secret's.
type tripwires struct {
	inotify int
	// armed holds the files that no event has named yet, by watch descriptor.
	armed map[int32]file
}

// newTripwires returns nil if it cannot watch every file.
func newTripwires(names []string) *tripwires {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	w := &tripwires{inotify: fd, armed: map[int32]file{}}
	for _, name := range names {
		var stat unix.Stat_t
		if unix.Lstat(name, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
			continue
		}
		if !w.arm(fileOf(name, &stat)) {
			unix.Close(fd)
			return nil
		}
	}
	return w
}

// disarm forgets a file that the tracer has seen opened.
func (w *tripwires) disarm(opened file) {
	if w != nil {
		maps.DeleteFunc(w.armed, func(_ int32, f file) bool { return f.path == opened.path || f.id == opened.id })
	}
}

// withoutTripping lets the tracer open a file itself without setting off its tripwire.
func (w *tripwires) withoutTripping(name string, open func()) {
	if w != nil {
		for watch, f := range w.armed {
			// A watch that cannot be removed has gone off already, and is still to be reported.
			if f.path == name && removeWatch(w.inotify, watch) {
				delete(w.armed, watch)
				defer w.arm(f)
				break
			}
		}
	}
	open()
}

func removeWatch(inotify int, watch int32) bool {
	_, err := unix.InotifyRmWatch(inotify, uint32(watch))
	return err == nil
}

// arm reports whether a file could be watched.
func (w *tripwires) arm(f file) bool {
	watch, err := unix.InotifyAddWatch(w.inotify, f.path, unix.IN_OPEN|unix.IN_ONESHOT)
	if err == nil {
		w.armed[int32(watch)] = f
	}
	return err == nil
}

// checkTripwires records the reads that got past the tracer.
func (tr *Tracer) checkTripwires() {
	w := tr.tripwires
	if w == nil {
		return
	}
	for _, t := range tr.tasks {
		if t.finish != nil {
			return // It may be about to report the same open.
		}
	}
	var buffer [256 * unix.SizeofInotifyEvent]byte
	for {
		n, err := unix.Read(w.inotify, buffer[:])
		if err != nil {
			return
		}
		// An event of a watched file has no name after it.
		for event := range slices.Chunk(buffer[:n], unix.SizeofInotifyEvent) {
			watch, mask := int32(binary.NativeEndian.Uint32(event)), binary.NativeEndian.Uint32(event[4:])
			if f, ok := w.armed[watch]; ok && mask&unix.IN_OPEN != 0 && !tr.ignored.contains(f.path) {
				tr.log.file(evidence.FileEvent{Op: evidence.Read, Path: f.path, Existed: true})
			}
		}
	}
}
