// Package state says where SayDo keeps its files: under $SAYDO_HOME, or else in
// the user's usual folders.
package state

import (
	"os"
	"path/filepath"

	"saydo/internal/problem"
)

// A Home is the pair of folders that hold one user's state.
type Home struct {
	// Data holds what cannot be made again: keys, receipts and the registry.
	Data string
	// Cache holds installed packages.
	Cache string
}

// Open finds the user's folders and creates them, private, if they are missing.
func Open() (Home, error) {
	home, err := locate()
	for _, dir := range []string{home.Data, home.Cache} {
		if err == nil {
			err = os.MkdirAll(dir, 0o700)
		}
	}
	if err != nil {
		return Home{}, problem.Harnessf("no folder for SayDo's state: %w", err).
			WithHint("set SAYDO_HOME to a folder that you can write to")
	}
	return home, nil
}

func locate() (Home, error) {
	if dir := os.Getenv("SAYDO_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Home{Data: dir, Cache: filepath.Join(dir, "cache")}, err
	}
	data, err := os.UserConfigDir()
	if err != nil {
		return Home{}, err
	}
	cache, err := os.UserCacheDir()
	return Home{Data: filepath.Join(data, "saydo"), Cache: filepath.Join(cache, "saydo")}, err
}
