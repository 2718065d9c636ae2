package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/netns"
	"saydo/internal/sandbox/trace"
)

// readOnly are the attributes of the host's files that the program may only read.
const readOnly = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV

// accounts returns an /etc/passwd.
func accounts(user, home string) string {
	return fmt.Sprintf("%s:x:%d:%[2]d:Agent:%s:/bin/sh\n", user, agentID, home) +
		"nobody:x:65534:65534:nobody:/nonexistent:/bin/false\n"
}

// systemFiles stand in for the host's, which describe the host.
func systemFiles() []File {
	var files []File
	for name, text := range map[string]string{
		"passwd":        "root:x:0:0:root:/root:/bin/sh\n" + accounts("agent", evidence.Home),
		"group":         fmt.Sprintf("root:x:0:\nagent:x:%d:\nnogroup:x:65534:\n", agentID),
		"nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
		"hosts":         "127.0.0.1 localhost " + netns.Hostname + "\n::1 localhost\n",
		"hostname":      netns.Hostname + "\n",
		"machine-id":    "3d1219c7c4c5404aaa1f6d2a48adfda4\n",
		// A mounted repository may belong to a user who does not exist here.
		"gitconfig": "[safe]\n\tdirectory = *\n",
	} {
		files = append(files, File{Path: "/etc/" + name, Data: []byte(text)})
	}
	return files
}

// processors is where runtimes count them.
const processors = "/sys/devices/system/cpu"

var deviceLinks = map[string]string{
	"/dev/fd": "/proc/self/fd", "/dev/stdin": "/proc/self/fd/0", "/dev/stdout": "/proc/self/fd/1",
	"/dev/stderr": "/proc/self/fd/2", "/dev/ptmx": "pts/ptmx",
}

func placeLinks(root string, links map[string]string) error {
	for link, target := range links {
		if err := os.Symlink(target, root+link); err != nil {
			return err
		}
	}
	return nil
}

// addSystem plans what a sandbox has of the host's system. Root is its root folder, still on the stage.
func (v *view) addSystem(root, home string) error {
	for _, folder := range []string{"/etc/ssl", "/dev", "/proc", "/run", "/var"} {
		if err := os.MkdirAll(root+folder, 0o755); err != nil {
			return err
		}
	}
	for _, f := range systemFiles() {
		f.Path = root + f.Path
		if err := f.place(); err != nil {
			return err
		}
	}
	systemLinks := map[string]string{"/etc/mtab": "/proc/self/mounts", "/var/run": "/run"}
	if err := errors.Join(placeLinks(root, deviceLinks), placeLinks(root, systemLinks)); err != nil {
		return err
	}
	extras := []string{"/etc/ssl/openssl.cnf", processors}
	for _, name := range slices.Concat(trace.SystemTrees, trace.RuntimeSettings(), extras) {
		var err error
		if name == browserFlags {
			err = v.addBrowserFlags(root)
		} else {
			err = v.bindFromHost(root, name)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(v.coverPrivate(home), v.addDevices(), v.addProc())
}

// bindFromHost shows a part of the host's system at its own path, if the host has it.
func (v *view) bindFromHost(root, name string) error {
	if target, err := os.Readlink(name); err == nil {
		return os.Symlink(target, root+name)
	}
	if err := v.bind(name, name, readOnly); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.EACCES) {
		return err
	}
	return nil
}

// coverPrivate hides the places below /usr where people keep their own things.
func (v *view) coverPrivate(home string) error {
	private := []string{
		"/usr/src", "/usr/home", "/usr/local/src", "/usr/local/var",
		"/usr/etc/npmrc", "/usr/local/etc/npmrc",
	}
	// System accounts have homes such as /usr/sbin.
	if home = path.Clean(home); strings.HasPrefix(home, "/usr/") && strings.Count(home, "/") > 2 {
		private = append(private, home)
	}
	for _, name := range private {
		if info, err := os.Lstat(name); err == nil && info.Mode()&fs.ModeSymlink == 0 {
			cover, err := v.blank(info.IsDir(), name)
			if err != nil {
				return err
			}
			v.mounts = append(v.mounts, cover)
		}
	}
	return nil
}

// writable are the folders that the program can change in every sandbox.
var writable = []string{
	evidence.Home, evidence.TempDir, evidence.Workspace, evidence.PackageDir,
	"/dev/shm", "/var/tmp",
}

func isWritable(name string) bool {
	return slices.ContainsFunc(writable, func(folder string) bool { return evidence.Within(name, folder) })
}

// addWritable plans the writable folders that every sandbox has, and those that the caller adds.
func (v *view) addWritable(more []string) error {
	targets := slices.Clone(writable)
	for _, target := range more {
		// A mount of its own would keep files from being renamed into it.
		if isWritable(target) {
			v.files = append(v.files, File{Path: target, Mode: fs.ModeDir, Keep: true})
		} else {
			targets = append(targets, target)
		}
	}
	for _, target := range targets {
		folder, err := v.newFolder()
		if err == nil {
			err = v.bind(folder, target, 0)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *view) addDevices() error {
	// A read-only mount leaves a device usable, and keeps root from changing its mode.
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		err := v.bind("/dev/"+name, "/dev/"+name, unix.MOUNT_ATTR_RDONLY)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	fd, err := newFileSystem("devpts", unix.MOUNT_ATTR_NOEXEC, "ptmxmode=0666", "mode=0620", "max=64")
	v.mounts = append(v.mounts, detachedMount{fd: fd, target: "/dev/pts"})
	return err
}

// maskedInProc are the files of /proc that describe the host's kernel or its users.
var maskedInProc = []string{
	"cmdline", "keys", "key-users", "timer_list", "sched_debug",
	"vmallocinfo", "kpageflags", "kpagecount", "kpagecgroup",
}

// addProc plans a read-only /proc. Started by root, a program would otherwise
// pass the owner's checks on the host's settings there.
func (v *view) addProc() error {
	fd, err := newFileSystem("proc", readOnly|unix.MOUNT_ATTR_NOEXEC)
	if err != nil {
		return err
	}
	v.proc = []detachedMount{{fd: fd, target: "/proc"}}
	for _, name := range maskedInProc {
		if _, err := os.Stat("/proc/" + name); err != nil {
			continue
		}
		fd, err := detach("/dev/null", unix.MOUNT_ATTR_RDONLY)
		if err != nil {
			return err
		}
		v.proc = append(v.proc, detachedMount{fd: fd, target: "/proc/" + name})
	}
	return nil
}
