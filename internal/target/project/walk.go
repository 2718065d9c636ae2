package project

import (
	"io/fs"
	"os"
	"slices"
)

// A Walk visits what a server may be given of one of the user's folders.
type Walk struct {
	// Secrets are those that host.Machine.SecretsUnder found there.
	Secrets []string
	// Skips reports whether to leave out something else, and all below it.
	Skips func(name string, d fs.DirEntry) bool
	// Visit gets each name, with slashes and in order, beginning with ".". Its error ends the walk.
	Visit func(name string, info fs.FileInfo) error
}

// Over walks a folder, and follows no link. It returns the secrets that it came to and left out.
func (w Walk) Over(root *os.Root) (hidden []string, err error) {
	err = fs.WalkDir(root.FS(), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return unreadable(err)
		}
		skipped := name != "." && w.Skips(name, d)
		if _, isSecret := slices.BinarySearch(w.Secrets, name); isSecret && !skipped {
			hidden, skipped = append(hidden, name), true
		}
		switch {
		case skipped && d.IsDir():
			return fs.SkipDir
		case skipped:
			return nil
		}
		info, err := d.Info()
		if err != nil {
			return unreadable(err)
		}
		return w.Visit(name, info)
	})
	return hidden, err
}
