package trace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// none stands for an argument that a call does not have.
const none = -1

// An operand says which arguments of a call name a file.
type operand struct {
	dir, path int
	// flags may hold AT_SYMLINK_NOFOLLOW.
	flags    int
	noFollow bool
}

// named is a path argument that is relative to the working folder.
func named(path int) operand { return at(none, path) }

// at is a path argument that is relative to a descriptor argument, as in openat.
func at(dir, path int) operand { return operand{dir: dir, path: path, flags: none} }

// descriptor is a first argument that is an open file.
var descriptor = at(0, none)

// itself makes the operand mean a symbolic link, and not what it points to.
func (o operand) itself() operand {
	o.noFollow = true
	return o
}

// flagged names the argument that holds the call's AT_ flags.
func (o operand) flagged(flags int) operand {
	o.flags = flags
	return o
}

// A file is what a path led to before the call ran.
type file struct {
	// path is empty for what has no name: a pipe, a socket, a memfd, a deleted file.
	path string
	// kind is the type bits of its mode, and 0 if it is missing.
	kind uint32
	size int64
	// id is its device and inode.
	id [2]uint64
	// nearestFolder is, for a missing file, the nearest folder that exists.
	nearestFolder string
}

func fileOf(name string, stat *unix.Stat_t) file {
	return file{path: name, kind: stat.Mode & unix.S_IFMT, size: stat.Size, id: [2]uint64{stat.Dev, stat.Ino}}
}

func (f file) exists() bool { return f.kind != 0 }

// rawPath returns the path that an operand holds, and the descriptor that it is relative to.
func (t *task) rawPath(o operand, a arguments) (dir int, name string, ok bool) {
	dir = unix.AT_FDCWD
	if o.dir != none {
		dir = int(int32(a[o.dir]))
	}
	// A null path means the descriptor itself, where it means anything.
	if o.path == none || a[o.path] == 0 {
		return dir, "", true
	}
	name, ok = t.memory().text(a[o.path], unix.PathMax)
	return dir, name, ok
}

// locate finds the file that an operand names.
func (t *task) locate(o operand, a arguments) (file, bool) {
	dir, name, ok := t.rawPath(o, a)
	if !ok {
		return file{}, false
	}
	follow := !o.noFollow && (o.flags == none || a[o.flags]&unix.AT_SYMLINK_NOFOLLOW == 0)
	return t.resolve(dir, name, follow)
}

// fileBehind returns the file that a link in /proc stands for.
func fileBehind(link string) (file, bool) {
	target, err := os.Readlink(link)
	var stat unix.Stat_t
	if err != nil || unix.Stat(link, &stat) != nil {
		return file{}, false
	}
	if !path.IsAbs(target) || stat.Nlink == 0 && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		target = ""
	}
	return fileOf(target, &stat), true
}

// resolve walks a path as the kernel would for this thread. The kernel cannot
// do it for us: /proc/self would mean the tracer, and the file may be missing.
func (t *task) resolve(dir int, name string, follow bool) (file, bool) {
	root := file{path: "/", kind: unix.S_IFDIR}
	here := root
	var ok bool
	if !path.IsAbs(name) {
		if here, ok = fileBehind(t.descriptorLink(dir)); !ok {
			return file{}, false
		}
	}
	const mostLinks = 40 // MAXSYMLINKS
	for links := 0; name != "" && here.path != ""; {
		var part string
		part, name, _ = strings.Cut(strings.TrimLeft(name, "/"), "/")
		name = strings.TrimLeft(name, "/")
		next := path.Join(here.path, part)
		var stat unix.Stat_t
		if err := unix.Lstat(next, &stat); err != nil {
			tooDeep := errors.Is(err, unix.ENAMETOOLONG)
			return file{path: path.Join(next, name), nearestFolder: here.path}, !tooDeep
		}
		if stat.Mode&unix.S_IFMT != unix.S_IFLNK || name == "" && !follow {
			here = fileOf(next, &stat)
			continue
		}
		links++
		if links > mostLinks {
			return file{}, false
		}
		if ofProcess(next) {
			if here, ok = fileBehind(next); !ok {
				return file{}, false
			}
			continue
		}
		target, err := t.readlink(next)
		if err != nil {
			return file{}, false
		}
		name = target + "/" + name
		if path.IsAbs(target) {
			here = root
		}
	}
	return here, true
}

func (t *task) readlink(link string) (string, error) {
	switch link {
	case "/proc/self":
		return strconv.Itoa(t.process.pid), nil
	case "/proc/thread-self":
		return fmt.Sprintf("%d/task/%d", t.process.pid, t.tid), nil
	}
	return os.Readlink(link)
}

// ofProcess reports whether a path lies in some process's folder in /proc.
func ofProcess(name string) bool {
	rest, ok := strings.CutPrefix(name, "/proc/")
	return ok && rest != "" && '0' <= rest[0] && rest[0] <= '9'
}

// leftOutBySandbox reports whether a file is missing from a read-only part of the sandbox's
// file system, where the real machine may well have it.
func (t *task) leftOutBySandbox(f file) bool {
	var fs unix.Statfs_t
	return t.contained && !f.exists() && unix.Statfs(f.nearestFolder, &fs) == nil && fs.Flags&unix.ST_RDONLY != 0
}
