package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"saydo/internal/limits"
	"saydo/internal/problem"
)

// stage is where the sandbox's disk is mounted while the view is built. It is a
// folder that every machine has and no mount's source lies in, so that nothing
// is made on the host.
const stage = "/proc/sys"

// A view is the file system that the program sees.
//
// It is built in two steps. While the host's tree is still there, every part is
// prepared as a detached mount, and nothing is written but to the stage. Only
// after the host's tree is gone are paths of the sandbox walked, so a symbolic
// link in a package or a project leads nowhere else.
type view struct {
	grafts []graft
	files  []File
	// disk is the file system that all writable folders share.
	disk int
	// proc and its masks are attached last of all.
	proc  []graft
	names int
}

// A graft is a detached mount, and where it goes.
type graft struct {
	fd     int
	target string
	// sealed makes it read-only once the view is complete.
	sealed bool
}

func buildView(s setup) (*view, error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("make mounts private: %w", err)
	}
	options := fmt.Sprintf("size=%d,nr_inodes=%d,mode=755", limits.SandboxDisk, limits.SandboxInodes)
	if err := unix.Mount("tmpfs", stage, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, options); err != nil {
		return nil, fmt.Errorf("mount a tmpfs: %w", err)
	}
	v := &view{}
	root, err := v.folder()
	if err != nil {
		return nil, err
	}
	if err := v.addSystem(root, s.Home); err != nil {
		return nil, err
	}
	if err := v.addWritable(s.Spec.Folders); err != nil {
		return nil, err
	}
	for _, m := range s.Spec.Mounts {
		if err := v.addMount(m); err != nil {
			return nil, err
		}
	}
	if err := v.enter(root); err != nil {
		return nil, err
	}
	return v, v.furnish(s.Spec.Files)
}

// name returns a new path on the stage.
func (v *view) name() string {
	v.names++
	return stage + "/" + strconv.Itoa(v.names)
}

func (v *view) folder() (string, error) {
	name := v.name()
	return name, os.Mkdir(name, 0o755)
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

// bind plans to show source at target.
func (v *view) bind(source, target string, attributes uint64) error {
	fd, err := detach(source, attributes)
	if err == nil {
		v.grafts = append(v.grafts, graft{fd: fd, target: target})
	}
	return err
}

// create makes a detached mount of a new file system.
func create(kind string, attributes int, options ...string) (int, error) {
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

// enter makes root the root, and lets go of the host's tree.
func (v *view) enter(root string) (err error) {
	if v.disk, err = unix.Open(stage, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return err
	}
	for _, step := range []func() error{
		func() error { return unix.Mount(root, root, "", unix.MS_BIND, "") },
		func() error { return unix.Chdir(root) },
		func() error { return unix.PivotRoot(".", ".") },
		func() error { return unix.Unmount(".", unix.MNT_DETACH) },
		func() error { return unix.Chdir("/") },
	} {
		if err := step(); err != nil {
			return fmt.Errorf("change the root: %w", err)
		}
	}
	return nil
}

// furnish attaches the mounts, places the files and seals what is read-only.
func (v *view) furnish(files []File) error {
	// Outer mounts go first. At one depth, the later covers the earlier.
	slices.SortStableFunc(v.grafts, func(a, b graft) int { return strings.Count(a.target, "/") - strings.Count(b.target, "/") })
	for _, g := range v.grafts {
		if err := g.attach(); err != nil {
			return problem.Inputf("cannot mount at %s in the sandbox: %w", g.target, err)
		}
	}
	for _, f := range slices.Concat(v.files, files) {
		// A project may have a file where we would like a folder, or a folder that we cannot write to.
		if err := f.place(); err != nil && !f.Keep {
			return problem.Inputf("cannot place a file in the sandbox: %w", err)
		}
	}
	for _, g := range v.grafts {
		if g.sealed {
			if err := restrict(g.fd, unix.MOUNT_ATTR_RDONLY, 0); err != nil {
				return fmt.Errorf("make %s read-only: %w", g.target, err)
			}
		}
		unix.Close(g.fd)
	}
	return unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func (g graft) attach() error {
	if _, err := os.Stat(g.target); err != nil {
		var source unix.Stat_t
		if err := unix.Fstat(g.fd, &source); err != nil {
			return err
		}
		point := File{Path: g.target}
		if source.Mode&unix.S_IFMT == unix.S_IFDIR {
			point.Mode = fs.ModeDir
		}
		if err := point.place(); err != nil {
			return err
		}
	}
	return unix.MoveMount(g.fd, "", unix.AT_FDCWD, g.target, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
}

// attachProc is the last step, taken once the program is loaded. Any earlier,
// a link or a #! line could reach init's descriptors, or saydo's own binary on
// the host, through /proc/self.
func (v *view) attachProc() error {
	for _, g := range v.proc {
		if err := g.attach(); err != nil {
			return fmt.Errorf("mount %s: %w", g.target, err)
		}
		unix.Close(g.fd)
	}
	return nil
}

// blank returns an empty file or folder, to cover another of its kind.
func (v *view) blank(folder bool, target string) (graft, error) {
	empty := File{Path: v.name()}
	if folder {
		empty.Mode = fs.ModeDir
	}
	if err := empty.place(); err != nil {
		return graft{}, err
	}
	fd, err := detach(empty.Path, 0)
	return graft{fd: fd, target: path.Clean(target), sealed: true}, err
}

// full reports whether the disk has no room left.
func (v *view) full() bool {
	var disk unix.Statfs_t
	return unix.Fstatfs(v.disk, &disk) == nil && (disk.Bavail == 0 || disk.Ffree == 0)
}
