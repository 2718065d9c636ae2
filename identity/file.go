package identity

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"saydo/internal/limits"
)

// A Passphrase supplies the passphrase of a key file. It is called only if the file is encrypted.
type Passphrase func() (string, error)

// Load reads a key file. With a nil passphrase, an encrypted file gives [ErrEncrypted].
// For a missing file, the error matches [fs.ErrNotExist].
func Load(path string, passphrase Passphrase) (*Key, error) {
	key, err := load(path, passphrase)
	if err != nil {
		return nil, inFile(path, err)
	}
	return key, nil
}

func load(path string, passphrase Passphrase) (*Key, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limits.KeyFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limits.KeyFileBytes {
		return nil, damaged(fmt.Sprintf("it is larger than %d KiB", limits.KeyFileBytes>>10))
	}
	key, err := Parse(data)
	if !errors.Is(err, ErrEncrypted) || passphrase == nil {
		return key, err
	}
	phrase, err := passphrase()
	if err != nil {
		return nil, err
	}
	if data, err = decrypt(data, phrase); err != nil {
		return nil, err
	}
	return Parse(data)
}

// Create writes key to a new file that only its owner can read, making the folder if need be, and encrypts it unless
// passphrase is empty. The file appears whole or not at all. If path is taken, even by a process that races this one,
// it is left as it is and the error matches [fs.ErrExist].
func Create(path string, key *Key, passphrase string) error {
	data, err := json.MarshalIndent(keyFile{
		DID:  string(key.did),
		Seed: hex.EncodeToString(key.private().Seed()),
		Pub:  hex.EncodeToString(key.did.PublicKey()),
	}, "", "  ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if passphrase != "" {
		if data, err = encrypt(data, passphrase); err != nil {
			return err
		}
	}
	if err := writeNew(path, data); err != nil {
		return inFile(path, err)
	}
	return nil
}

// LoadOrCreate loads the key at path, after creating an unencrypted one if there is none.
// Processes that race all get the same key.
func LoadOrCreate(path string, passphrase Passphrase) (*Key, error) {
	key, err := Load(path, passphrase)
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := Create(path, Generate(), ""); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return Load(path, passphrase)
}

func writeNew(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*") // mode 600
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	// A link, unlike a rename, fails when its name is taken.
	if err := os.Link(temp.Name(), path); err != nil {
		if errors.Is(err, fs.ErrExist) {
			return fs.ErrExist
		}
		return err
	}
	// Windows and some network file systems cannot sync a folder, and the key is in place either way.
	if folder, err := os.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// inFile names path once, in front of the cause.
func inFile(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == path {
		err = failed.Err
	}
	return fmt.Errorf("key file %s: %w", path, err)
}
