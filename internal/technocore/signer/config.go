package signer

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"saydo/identity"
	"saydo/internal/problem"
	"saydo/internal/technocore"
)

// The environment variables that the owner sets.
const (
	EnvKeyFile    = "TECHNOCORE_KEY_FILE"
	EnvPassphrase = "TECHNOCORE_KEY_PASSPHRASE"
	EnvURL        = "TECHNOCORE_URL"
	EnvRooms      = "TECHNOCORE_ALLOWED_ROOMS"
)

const publicURL = "https://technocore.chat"

// Config is the owner's choice of key, instance and policy. No tool can change it.
type Config struct {
	KeyFile string
	URL     string
	Rooms   Policy
}

// ConfigFromEnv reads the environment.
func ConfigFromEnv() (Config, error) {
	keyFile, err := KeyFile()
	if err != nil {
		return Config{}, err
	}
	config := Config{KeyFile: keyFile, URL: cmp.Or(strings.TrimSpace(os.Getenv(EnvURL)), publicURL)}
	if list, set := os.LookupEnv(EnvRooms); set {
		config.Rooms, err = ParsePolicy(list)
	}
	return config, err
}

// KeyFile returns the absolute path of the key.
func KeyFile() (string, error) {
	name := cmp.Or(strings.TrimSpace(os.Getenv(EnvKeyFile)), "~/.technocore/key.json")
	if identity.IsPasted(name) {
		return "", problem.Inputf("%s holds a key, where the name of its file belongs", EnvKeyFile).
			WithHint("save it in a file, and name that")
	}
	// A client's configuration file passes through no shell, so "~" arrives as typed.
	if rest, ok := strings.CutPrefix(filepath.ToSlash(name), "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", problem.Inputf("cannot find the home folder: %w", err).
				WithHint("set %s to an absolute path", EnvKeyFile)
		}
		name = filepath.Join(home, rest)
	}
	return filepath.Abs(name)
}

// A Policy lists the rooms that may be written, with * for any run of characters.
// The nil Policy allows every room, and an empty one allows none.
type Policy []string

// ParsePolicy reads patterns separated by commas or spaces. Its result is never nil, so that a list left empty by
// mistake closes every room instead of opening them.
func ParsePolicy(list string) (Policy, error) {
	policy := Policy{}
	isSeparator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	for pattern := range strings.FieldsFuncSeq(strings.ToLower(list), isSeparator) {
		if _, err := technocore.ParseRoom(strings.ReplaceAll(pattern, "*", "x")); err != nil {
			return nil, problem.Inputf("entry %d of %s: %w", len(policy)+1, EnvRooms, err).
				WithHint("separate names with commas, as in lobby,d-team-*")
		}
		policy = append(policy, pattern)
	}
	return policy, nil
}

// Allows reports whether room may be written.
func (p Policy) Allows(room technocore.Room) bool {
	return p == nil || slices.ContainsFunc(p, func(pattern string) bool {
		matched, _ := path.Match(pattern, string(room)) // ParsePolicy lets no malformed pattern through
		return matched
	})
}
