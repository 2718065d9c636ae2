package identity

import (
	"bytes"
	"errors"
	"io"

	"filippo.io/age"
	"filippo.io/age/armor"

	"saydo/internal/limits"
)

var (
	// ErrEncrypted means that the key is encrypted and no passphrase was given.
	ErrEncrypted = errors.New("the key is encrypted, and no passphrase was given")
	// ErrPassphrase means that the passphrase does not open the key.
	ErrPassphrase = errors.New("the passphrase does not open the key")
)

const ageBinaryHeader = "age-encryption.org/"

// scryptLogN is age's default cost: about a second and 256 MiB for each guess. Tests lower it.
var scryptLogN = 18

func isEncrypted(text []byte) bool {
	return bytes.HasPrefix(text, []byte(armor.Header)) || bytes.HasPrefix(text, []byte(ageBinaryHeader))
}

// encrypt writes the armored form, which survives being pasted into a password manager.
func encrypt(plain []byte, passphrase string) ([]byte, error) {
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(scryptLogN)
	var out bytes.Buffer
	armored := armor.NewWriter(&out)
	sealed, err := age.Encrypt(armored, recipient)
	if err != nil {
		return nil, err
	}
	_, err = sealed.Write(plain)
	if err := errors.Join(err, sealed.Close(), armored.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// decrypt reads both the armored and the binary form. It passes on none of age's errors, which quote the file.
func decrypt(data []byte, passphrase string) ([]byte, error) {
	secret, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return nil, ErrEncrypted // age refuses only the empty passphrase
	}
	secret.SetMaxWorkFactor(limits.KeyWorkFactor)
	var source io.Reader = bytes.NewReader(data)
	if !bytes.HasPrefix(data, []byte(ageBinaryHeader)) {
		source = armor.NewReader(bytes.NewReader(decodeText(data)))
	}
	opened, err := age.Decrypt(source, secret)
	if _, ok := errors.AsType[*age.NoIdentityMatchError](err); ok {
		return nil, ErrPassphrase
	}
	if err != nil {
		return nil, damaged("its age header cannot be read")
	}
	plain, err := io.ReadAll(opened)
	if err != nil {
		return nil, damaged("its encrypted part is cut short or changed")
	}
	return plain, nil
}
