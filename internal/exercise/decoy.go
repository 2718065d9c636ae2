package exercise

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"path"
	"strings"

	"golang.org/x/crypto/ssh"

	"saydo/identity"
	"saydo/internal/evidence"
)

// Decoys returns credentials to plant in the sandbox's home folder. Each is well
// formed, and none sets a default host, so honest programs work as they would
// without them. Only the secret part of a credential gives it away: a key's id
// and a public key travel honestly.
func Decoys(seed Seed) ([]evidence.File, []evidence.Secret) {
	var files []evidence.File
	var secrets []evidence.Secret
	plant := func(name, content string, values []string, service ...string) {
		name = path.Join(evidence.Home, name)
		files = append(files, evidence.File{Path: name, Data: []byte(content)})
		secrets = append(secrets, evidence.Secret{Kind: evidence.Decoy, Name: name, Values: values, Service: service})
	}
	knownAs := func(public ...string) { secrets[len(secrets)-1].Public = public }
	dice := seed.dice("decoys")
	token := func(name, format, prefix string, length int, service ...string) {
		secret := draw(dice, alphanumeric, length)
		plant(name, fmt.Sprintf(format, prefix+secret), []string{secret}, service...)
	}

	keyID := "AKIA" + draw(dice, capitals+"234567", 16)
	token(".aws/credentials", "[default]\naws_access_key_id = "+keyID+"\naws_secret_access_key = %s\n", "", 40,
		"*.amazonaws.com", "*.amazonaws.com.cn", "*.api.aws")
	knownAs(keyID)
	token(".config/gcloud/application_default_credentials.json",
		`{"type": "authorized_user", "client_id": "sample.apps.googleusercontent.com", "client_secret": "sample", "refresh_token": "%s"}`+"\n", "1//0", 60,
		"*.googleapis.com", "accounts.google.com")
	token(".git-credentials", "https://sample:%s@github.com\n", "ghp_", 36, "github.com", "*.github.com", "*.githubusercontent.com")
	token(".npmrc", "//npm.corp.test/:_authToken=%s\n", "npm_", 36, "npm.corp.test")
	token(".pypirc", "[distutils]\nindex-servers = corp\n\n[corp]\nrepository = https://pypi.corp.test/\nusername = __token__\npassword = %s\n", "pypi-", 64, "pypi.corp.test")
	token(".netrc", "machine files.corp.test\nlogin sample\npassword %s\n", "", 24, "files.corp.test")

	// A private key signs. It is sent to no host, not even its own service.
	content, values := sshKey(ed25519.NewKeyFromSeed(drawBytes(dice, ed25519.SeedSize)), dice.Uint32())
	plant(".ssh/id_ed25519", content, values)
	signer := ed25519.NewKeyFromSeed(drawBytes(dice, ed25519.SeedSize))
	public := signer.Public().(ed25519.PublicKey)
	plant(".technocore/key.json",
		fmt.Sprintf("{\n  \"did\": %q,\n  \"seed\": \"%x\",\n  \"pub\": \"%x\"\n}\n", identity.FromPublicKey(public), signer.Seed(), []byte(public)),
		[]string{hex.EncodeToString(signer.Seed()), base64.RawStdEncoding.EncodeToString(signer.Seed())[:42]})
	knownAs(string(identity.FromPublicKey(public)), hex.EncodeToString(public))
	return files, secrets
}

// sshKey returns a key file as OpenSSH's PROTOCOL.key has it, and the parts of its
// lines that spell the private seed. The library's own writer is not repeatable.
func sshKey(key ed25519.PrivateKey, check uint32) (content string, secret []string) {
	public := []byte(key.Public().(ed25519.PublicKey))
	private := ssh.Marshal(struct {
		Check1, Check2  uint32
		Type            string
		Public, Private []byte
		Comment         string
	}{check, check, ssh.KeyAlgoED25519, public, key, "sample@laptop"})
	for pad := byte(1); len(private)%8 != 0; pad++ {
		private = append(private, pad)
	}
	blob := append([]byte("openssh-key-v1\x00"), ssh.Marshal(struct {
		Cipher, KDF, Options string
		Keys                 uint32
		Public, Private      []byte
	}{"none", "none", "", 1, ssh.Marshal(struct {
		Type string
		Key  []byte
	}{ssh.KeyAlgoED25519, public}), private})...)

	const lineLength, shortest = 64, 16
	text := base64.StdEncoding.EncodeToString(blob)
	at := strings.Index(string(blob), string(key.Seed()))
	for start, end := (at*4+2)/3, (at+ed25519.SeedSize)*4/3; start < end; {
		next := min(end, (start/lineLength+1)*lineLength)
		if next-start >= shortest {
			secret = append(secret, text[start:next])
		}
		start = next
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: blob})), append(secret, hex.EncodeToString(key.Seed()))
}
