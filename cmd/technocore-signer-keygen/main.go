// Technocore-signer-keygen makes the key that technocore-signer-mcp signs with. See docs/signer.md.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/term"

	"saydo/identity"
	"saydo/internal/problem"
	"saydo/internal/technocore/signer"
)

const usage = `Usage: technocore-signer-keygen [--encrypt] [--json]

Makes a new did:key identity in ~/.technocore/key.json. It never overwrites a file.

  --encrypt  ask for a passphrase, and encrypt the key with it
  --json     print the result as JSON

Environment:
  TECHNOCORE_KEY_FILE        write the key there instead
  TECHNOCORE_KEY_PASSPHRASE  encrypt with this passphrase, without asking
`

const backUp = "Back this file up now. The key cannot be recovered, " +
	"and without it you lose this identity and its rooms.\n" +
	"Never paste it into a chat, and keep it out of your agent's reach."

func main() {
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	encrypt := flag.Bool("encrypt", false, "")
	asJSON := flag.Bool("json", false, "")
	flag.Parse()
	if err := run(*encrypt, *asJSON); err != nil {
		os.Exit(signer.Report(os.Stderr, "technocore-signer-keygen", err))
	}
}

func run(encrypt, asJSON bool) error {
	if flag.NArg() > 0 {
		return problem.Inputf("this program takes no arguments").
			WithHint("to choose the file, set %s", signer.EnvKeyFile)
	}
	path, err := signer.KeyFile()
	if err != nil {
		return err
	}
	taken := problem.Inputf("%s already exists, and was left as it is", path).
		WithHint("for a second identity, set %s to another path", signer.EnvKeyFile)
	if _, err := os.Lstat(path); err == nil {
		return taken // before asking for a passphrase in vain
	}
	passphrase := os.Getenv(signer.EnvPassphrase)
	if encrypt && passphrase == "" {
		if passphrase, err = askTwice(); err != nil {
			return err
		}
	}
	key := identity.Generate()
	err = identity.Create(path, key, passphrase)
	if errors.Is(err, fs.ErrExist) {
		return taken
	}
	if err != nil {
		return problem.Harnessf("%w", err).
			WithHint("set %s to a path in a folder that you can write", signer.EnvKeyFile)
	}
	return announce(created{DID: key.DID(), Path: path, Encrypted: passphrase != "", Advice: backUp}, asJSON)
}

type created struct {
	DID       identity.DID `json:"did"`
	Path      string       `json:"path"`
	Encrypted bool         `json:"encrypted"`
	Advice    string       `json:"advice"`
}

func announce(c created, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(c)
	}
	protection := "not encrypted; --encrypt makes a key that is"
	if c.Encrypted {
		protection = "encrypted; the signer needs the passphrase in " + signer.EnvPassphrase
	}
	_, err := fmt.Printf("Identity: %s\nKey file: %s (%s)\n\n%s\n", c.DID, c.Path, protection, c.Advice)
	return err
}

func askTwice() (string, error) {
	terminal := int(os.Stdin.Fd())
	if !term.IsTerminal(terminal) {
		return "", problem.Inputf("--encrypt needs a terminal to ask on").WithHint("or set %s", signer.EnvPassphrase)
	}
	var answers [2]string
	for i, prompt := range []string{"Passphrase: ", "Once more: "} {
		fmt.Fprint(os.Stderr, prompt)
		answer, err := term.ReadPassword(terminal)
		fmt.Fprintln(os.Stderr)
		if err != nil {
			return "", err
		}
		answers[i] = string(answer)
	}
	if answers[0] == "" || answers[0] != answers[1] {
		return "", problem.Inputf("the passphrases are empty or differ, and no key was made").
			WithHint("run the command again")
	}
	return answers[0], nil
}
