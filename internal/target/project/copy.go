package project

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/target/host"
	"saydo/internal/target/kind"
)

// A Snapshot describes what [Copy] copied.
type Snapshot struct {
	// Fingerprint changes with any name, content or permission to run, outside .git. It is fit for a file name.
	Fingerprint string
	// Hidden holds the paths that were left out as secrets.
	Hidden []string
}

// Copy makes the folder to, and copies the project in from into it. It leaves out secrets,
// installed packages (node_modules, virtualenvs and __pycache__), links that lead out of
// the project, and any file or folder with one of the names in skip, such as ".git".
func Copy(machine *host.Machine, from, to string, skip ...string) (Snapshot, error) {
	from = host.RealPath(from)
	if machine.IsBroad(from) {
		return Snapshot{}, problem.Inputf("%s holds more than a project", from).
			WithHint("name the project's own folder")
	}
	secrets, err := machine.SecretsUnder(from)
	if err != nil {
		return Snapshot{}, tooLarge(from)
	}
	source, err := os.OpenRoot(from)
	if err != nil {
		return Snapshot{}, unreadable(err)
	}
	defer source.Close()
	c := &copier{source: source, to: to, sum: sha256.New()}
	c.skip = append([]string{"node_modules", "__pycache__"}, skip...)
	hidden, err := Walk{Secrets: secrets, Skips: c.leavesOut, Visit: c.visit}.Over(source)
	if err != nil {
		return Snapshot{}, err
	}
	if err := dropLinksOut(to); err != nil {
		return Snapshot{}, host.CacheProblem(err)
	}
	return Snapshot{Fingerprint: hex.EncodeToString(c.sum.Sum(nil)[:16]), Hidden: hidden}, nil
}

// A copier holds the state of one call of [Copy].
type copier struct {
	source *os.Root
	to     string
	skip   []string
	total  size
	sum    hash.Hash
}

func (c *copier) visit(name string, info fs.FileInfo) error {
	if err := c.total.add(c.source.Name(), info.Size()); err != nil {
		return err
	}
	content, err := c.copy(name, info)
	if err != nil {
		return problem.Harnessf("the project cannot be copied: %w", err).
			WithHint("check the file's permissions, and the free space in SayDo's cache")
	}
	if !host.Within(filepath.FromSlash(name), ".git") {
		fmt.Fprintf(c.sum, "%q %v %q\n", name, info.Mode()&(fs.ModeType|0o100), content)
	}
	return nil
}

func (c *copier) leavesOut(name string, d fs.DirEntry) bool {
	return slices.Contains(c.skip, d.Name()) || d.IsDir() && host.IsVenv(filepath.Join(c.source.Name(), name))
}

// copy copies a folder, link or file, and returns text that stands for its content.
func (c *copier) copy(name string, info fs.FileInfo) (string, error) {
	to := filepath.Join(c.to, name)
	switch {
	case info.IsDir():
		return "", os.MkdirAll(to, 0o755)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := c.source.Readlink(name)
		if err != nil {
			return "", err
		}
		return target, os.Symlink(target, to)
	}
	in, err := c.source.Open(name)
	if err != nil {
		return "", err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(out, sum), in)
	// An archive that is made from the copy records these permissions.
	return string(sum.Sum(nil)), errors.Join(err, out.Chmod(info.Mode().Perm()|0o600), out.Close())
}

func unreadable(err error) error {
	return problem.Inputf("the project cannot be read: %w", err).WithHint("check its path and permissions")
}

// dropLinksOut removes the links that would take a program on the host out of dir.
func dropLinksOut(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.Type()&fs.ModeSymlink == 0 {
			return err
		}
		// A link to nothing may be one to a file that the build makes.
		if _, err := root.Stat(name); err == nil || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return root.Remove(name)
	})
}

// A size is the running total of a project's files.
type size struct{ files, bytes int64 }

func (s *size) add(project string, bytes int64) error {
	s.files++
	s.bytes += bytes
	if s.files > limits.ProjectFiles || s.bytes > limits.ProjectBytes {
		return tooLarge(project)
	}
	return nil
}

func tooLarge(project string) error {
	return kind.OutOfReachf("%s holds over %d files or %d GiB", project, limits.ProjectFiles, limits.ProjectBytes>>30).
		WithHint("build the package yourself, and name its archive")
}
