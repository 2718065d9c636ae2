package target

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"iter"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/home"
)

// A host knows the folders of this machine that a server must not see whole.
// Its paths are free of symbolic links.
type host struct {
	homes []string
	state []string
}

func thisHost(current home.Folders) host {
	var h host
	add := func(list *[]string, dir string, more ...string) {
		if filepath.IsAbs(dir) {
			*list = append(*list, realPath(filepath.Join(dir, filepath.Join(more...))))
		}
	}
	home, _ := os.UserHomeDir()
	add(&h.homes, home)
	if u, err := user.Current(); err == nil {
		add(&h.homes, u.HomeDir)
	}
	config, _ := os.UserConfigDir()
	cache, _ := os.UserCacheDir()
	add(&h.state, current.Data)
	add(&h.state, current.Cache)
	add(&h.state, config, "saydo")
	add(&h.state, cache, "saydo")
	return h
}

// holdsHome reports whether dir is the home folder or above it.
func (h host) holdsHome(dir string) bool {
	return filepath.Dir(dir) == dir || slices.ContainsFunc(h.homes, func(home string) bool { return within(dir, home) })
}

// personal reports whether dir holds the user's or the machine's things at large, and not one project.
func (h host) personal(dir string) bool {
	for _, home := range h.homes {
		for _, name := range []string{".local", ".local/share", ".config", ".cache", "Library", "AppData"} {
			if dir == filepath.Join(home, name) {
				return true
			}
		}
	}
	return h.holdsHome(dir) || h.secret(dir) || slices.Contains([]string{"/etc", "/var", "/run", "/dev"}, dir) || withinAny([]string{"/proc", "/sys"}, dir)
}

// mixed reports whether dir is where unrelated files collect, so that a
// script there says nothing about its neighbours.
func (h host) mixed(dir string) bool {
	if slices.Contains(h.homes, filepath.Dir(dir)) && slices.Contains([]string{"Desktop", "Documents", "Downloads"}, filepath.Base(dir)) {
		return true
	}
	return h.personal(dir) || slices.Contains([]string{"/tmp", "/var/tmp", realPath(os.TempDir())}, dir)
}

// systemDirs are what the sandbox supplies by itself.
var systemDirs = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"}

func isSystem(path string) bool { return withinAny(systemDirs, path) }

// within reports whether path is dir or below it. Both are clean and absolute.
func within(dir, path string) bool {
	const sep = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, sep)+sep)
}

func withinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

// below returns the part of path that is under dir, with forward slashes.
func below(dir, path string) string {
	return strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, dir)), "/")
}

// upward yields dir and then each folder above it.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}

// realPath resolves the symbolic links in as much of path as exists.
func realPath(path string) string {
	for dir := range upward(path) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(resolved, below(dir, path))
		}
	}
	return path
}

// abs returns the host path that a word of the command stands for.
func (r *resolver) abs(word string) string {
	if (word == "~" || strings.HasPrefix(word, "~/")) && len(r.host.homes) > 0 {
		return filepath.Join(r.host.homes[0], word[1:])
	}
	if filepath.IsAbs(word) {
		return filepath.Clean(word)
	}
	return filepath.Join(r.spec.Dir, word)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// matches returns the paths under dir that fit a pattern. Unlike with
// [filepath.Glob], dir itself is no pattern.
func matches(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, name := range names {
		names[i] = filepath.Join(dir, name)
	}
	return names
}

// readInside returns the start of a regular file, or nothing if it is missing or
// its name leads out of dir.
func readInside(dir, name string, most int64) []byte {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	// Opening a named pipe would block.
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := root.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, most))
	return data
}

func digestFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil)), nil
}

// shortHash names a cache entry after text that is unfit for a file name.
func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// RemoveTree deletes dir even where an install script took permissions away.
func RemoveTree(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
