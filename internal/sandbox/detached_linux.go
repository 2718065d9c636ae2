package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// A detachedMount is a mount that has no place yet (see open_tree(2)), and where it will be attached.
type detachedMount struct {
	fd     int
	target string
	// readOnly makes it read-only once the view is complete.
	readOnly bool
}

// detach makes a detached copy of the mounts at a path.
func detach(source string, attributes uint64) (int, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil {
		err = restrict(fd, attributes|unix.MOUNT_ATTR_NOSUID, unix.AT_RECURSIVE)
	}
	if err != nil {
		return 0, &fs.PathError{Op: "mount", Path: source, Err: err}
	}
	return fd, nil
}

func restrict(fd int, attributes uint64, flags uint) error {
	return unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|flags, &unix.MountAttr{Attr_set: attributes})
}

// newFileSystem makes a detached mount of a new file system.
func newFileSystem(kind string, attributes int, options ...string) (int, error) {
	context, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, fmt.Errorf("mount %s: %w", kind, err)
	}
	defer unix.Close(context)
	for _, option := range options {
		if key, value, ok := strings.Cut(option, "="); ok {
			err = errors.Join(err, unix.FsconfigSetString(context, key, value))
		} else {
			err = errors.Join(err, unix.FsconfigSetFlag(context, key))
		}
	}
	var fd int
	if err = cmp.Or(err, unix.FsconfigCreate(context)); err == nil {
		fd, err = unix.Fsmount(context, unix.FSMOUNT_CLOEXEC, attributes|unix.MOUNT_ATTR_NOSUID)
	}
	if err != nil {
		return 0, fmt.Errorf("mount %s: %w", kind, err)
	}
	return fd, nil
}

func (m detachedMount) attach() error {
	if _, err := os.Stat(m.target); err != nil {
		var source unix.Stat_t
		if err := unix.Fstat(m.fd, &source); err != nil {
			return err
		}
		point := File{Path: m.target}
		if source.Mode&unix.S_IFMT == unix.S_IFDIR {
			point.Mode = fs.ModeDir
		}
		if err := point.place(); err != nil {
			return err
		}
	}
	return unix.MoveMount(m.fd, "", unix.AT_FDCWD, m.target, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
}
