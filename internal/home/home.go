// Package home holds the files that SayDo keeps for a user, under $SAYDO_HOME or else in
// the usual folders: where they are, the user's own key, and the keys that the user trusts.
// Call [Open] first, or [Signer] if only a key is needed.
package home

import (
	"os"
	"path/filepath"

	"saydo/internal/problem"
)

// Folders are the two that hold one user's state.
type Folders struct {
	// Data holds what cannot be made again: keys, receipts and the registry.
	Data string
	// Cache holds installed packages.
	Cache string
}

// Open finds the user's folders and creates them, private, if they are missing.
func Open() (Folders, error) {
	folders, err := locate()
	if err == nil {
		err = folders.create()
	}
	if err != nil {
		return Folders{}, problem.Harnessf("no folder for SayDo's state: %w", err).
			WithHint("set SAYDO_HOME to a folder that you can write to")
	}
	return folders, nil
}

func (f Folders) create() error {
	if err := os.MkdirAll(f.Data, 0o700); err != nil {
		return err
	}
	return os.MkdirAll(f.Cache, 0o700)
}

func locate() (Folders, error) {
	if dir := os.Getenv("SAYDO_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Folders{Data: dir, Cache: filepath.Join(dir, "cache")}, err
	}
	data, err := os.UserConfigDir()
	if err != nil {
		return Folders{}, err
	}
	cache, err := os.UserCacheDir()
	return Folders{Data: filepath.Join(data, "saydo"), Cache: filepath.Join(cache, "saydo")}, err
}
