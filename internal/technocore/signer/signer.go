// Package signer gives an agent a did:key identity on technocore-chat, as MCP tools from which only signatures leave.
// Call [ConfigFromEnv], [New], and then [Signer.Server].
//
// Three files stand beside the key: the sidecar, with the last nonce for each room (key.json.nonces); the journal of
// everything ever signed (key.json.journal); and a lock that makes the key's writers take turns (key.json.lock).
package signer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"time"

	"saydo/identity"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/technocore"
)

// A Signer holds one key, and writes to one instance.
type Signer struct {
	config  Config
	client  *technocore.Client
	now     func() time.Time
	backoff time.Duration // the pause before the first read-back; later ones are longer

	mu     sync.Mutex
	loaded *identity.Key
}

// New returns a signer. It reads the key when a tool first needs it: a passphrase takes a second to check, and a key
// made after the start then works with no restart.
func New(config Config) (*Signer, error) {
	client, err := technocore.NewClient(config.URL, limits.SignerRequest)
	if err != nil {
		return nil, problem.Inputf("%s: %w", EnvURL, err).WithHint("for example, %s=%s", EnvURL, publicURL)
	}
	return &Signer{config: config, client: client, now: time.Now, backoff: 250 * time.Millisecond}, nil
}

// Warning returns what the owner should be told at start-up about the key file, or "". It does not open the file.
func (s *Signer) Warning() string {
	info, err := os.Stat(s.config.KeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		return s.explain(err).Error()
	}
	// Go reports mode 666 for any writable file on Windows, whatever its access list says.
	if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o044 != 0 {
		return fmt.Sprintf("other users can read the key file; run: chmod 600 %q", s.config.KeyFile)
	}
	return ""
}

func (s *Signer) key() (*identity.Key, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loaded == nil {
		key, err := identity.Load(s.config.KeyFile, func() (string, error) { return os.Getenv(EnvPassphrase), nil })
		if err != nil {
			return nil, s.explain(err)
		}
		s.loaded = key
	}
	return s.loaded, nil
}

// explain says what to do about a key that cannot be loaded. It addresses the owner, since a model that tried to
// repair the key would read it.
func (s *Signer) explain(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no key at %s. "+
			"The owner can run technocore-signer-keygen to make one, or set %s to an existing one",
			s.config.KeyFile, EnvKeyFile)
	case errors.Is(err, identity.ErrEncrypted), errors.Is(err, identity.ErrPassphrase):
		return fmt.Errorf("%w. The owner must put the passphrase in %s, "+
			"in this server's configuration and not in the conversation", err, EnvPassphrase)
	case errors.Is(err, identity.ErrDamaged):
		return fmt.Errorf("%w. The owner can restore it from a backup, "+
			"or move it aside and run technocore-signer-keygen for a new identity", err)
	}
	return fmt.Errorf("%w. The owner should check %s and the file's permissions", err, EnvKeyFile)
}

var errHoldsKey = errors.New("refused: the arguments hold the private key, and nothing was signed or sent. " +
	"Tell the owner that the key has reached this conversation and should be replaced")

// keyFor returns the key, unless it appears in one of the texts that the caller is about to sign or send.
func (s *Signer) keyFor(texts ...string) (*identity.Key, error) {
	key, err := s.key()
	if err != nil {
		return nil, err
	}
	for _, text := range texts {
		if key.AppearsIn(text) {
			return nil, errHoldsKey
		}
	}
	return key, nil
}

// admit returns the key and the room for a write of texts, if the owner's policy allows it.
func (s *Signer) admit(name string, texts ...string) (*identity.Key, technocore.Room, error) {
	key, err := s.keyFor(append(texts, name)...)
	if err != nil {
		return nil, "", err
	}
	room, err := technocore.ParseRoom(name)
	if err != nil {
		return nil, "", err
	}
	if !s.config.Rooms.Allows(room) {
		return nil, "", fmt.Errorf("refused: the owner has not listed %s in %s; "+
			"whoami shows the rooms that may be written", room, EnvRooms)
	}
	return key, room, nil
}
