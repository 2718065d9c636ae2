package main

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
)

// A file is one member of a package.
type file struct {
	name string
	mode fs.FileMode
	data []byte
}

const (
	plain    fs.FileMode = 0o644
	runnable fs.FileMode = 0o755
	folder               = fs.ModeDir | 0o755
)

func readFile(dir, name string, mode fs.FileMode) (file, error) {
	data, err := os.ReadFile(filepath.Join(dir, name))
	return file{name, mode, data}, err
}

// under returns the files as they are named in a folder.
func under(dir string, files ...file) (moved []file) {
	for _, f := range files {
		moved = append(moved, file{path.Join(dir, f.name), f.mode, f.data})
	}
	return moved
}

// writeTarball writes a .tar.gz of files that belong to root, each with a prefix to its name.
func (r *release) writeTarball(w io.Writer, prefix string, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		header := &tar.Header{
			Name: prefix + f.name, Mode: int64(f.mode.Perm()), Size: int64(len(f.data)),
			ModTime: r.modified, Uname: "root", Gname: "root",
		}
		if f.mode.IsDir() {
			header.Typeflag, header.Name = tar.TypeDir, header.Name+"/"
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}
