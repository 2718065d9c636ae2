package main

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"saydo/identity"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"technocore-signer-keygen": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// opens FILE PASSPHRASE checks that the last command printed the key's DID, and not the key.
			"opens": func(ts *testscript.TestScript, _ bool, args []string) {
				key, err := identity.Load(ts.MkAbs(args[0]), func() (string, error) { return args[1], nil })
				ts.Check(err)
				if out := ts.ReadFile("stdout") + ts.ReadFile("stderr"); !strings.Contains(out, string(key.DID())) || key.AppearsIn(out) {
					ts.Fatalf("printed: %s", out)
				}
			},
		},
	})
}
