package sandbox

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"saydo/internal/limits"
)

// walk visits a tree by relative paths. It leaves out the hidden ones, which
// must be sorted, and what the user may not read.
func walk(root string, hidden []string, visit func(name string, entry fs.DirEntry) error) error {
	count := 0
	return filepath.WalkDir(root, func(full string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(root, full) // Both are absolute.
		if _, hide := slices.BinarySearch(hidden, name); hide {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		count++
		if count > limits.MountCopyFiles {
			return fmt.Errorf("it cannot be an overlay here, and has more than %d files", limits.MountCopyFiles)
		}
		if err == nil {
			err = visit(name, entry)
		}
		if name != "." && (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)) {
			return nil
		}
		return err
	})
}

// copyTree copies files, folders and links, but no socket, pipe or device.
func copyTree(source, target string, hidden []string, most int64) error {
	room := most
	return walk(source, hidden, func(name string, entry fs.DirEntry) error {
		from, to := path.Join(source, name), path.Join(target, name)
		info, err := entry.Info()
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return os.Mkdir(to, info.Mode().Perm()|0o700)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(from)
			if err != nil {
				return err
			}
			return os.Symlink(link, to)
		case !info.Mode().IsRegular():
			return nil
		}
		room -= info.Size()
		if room < 0 {
			return fmt.Errorf("it cannot be an overlay here, and is larger than the %d MB that can be copied", most>>20)
		}
		return copyFile(from, to, info)
	})
}

func copyFile(from, to string, info fs.FileInfo) error {
	in, err := os.OpenFile(from, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o400)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.LimitReader(in, info.Size()))
	// Python's bytecode cache and git's index would look stale if the modification time changed.
	return errors.Join(err, out.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
