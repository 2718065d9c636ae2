package host

import (
	"slices"
	"strings"
	"testing"

	"saydo/internal/evidence"
)

func TestWithinAgreesWithTheEvidence(t *testing.T) {
	paths := []string{"/", "/a", "/a/b", "/ab", "/a/b/c"}
	for _, path := range paths {
		for _, dir := range paths {
			if got := Within(path, dir); got != evidence.Within(path, dir) {
				t.Errorf("Within(%q, %q) is %v", path, dir, got)
			}
		}
	}
}

func TestFilesAreSecretByTheirNames(t *testing.T) {
	for name := range strings.FieldsSeq(`.env.local .NPMRC id_rsa id_ed25519_work.bak .zsh_history token.json
		client_secret_42.json app-secrets.yaml tls.key .git/config .cursor/mcp.json secrets/db credentials`) {
		if !hasSecretName("/project/"+name, false) {
			t.Errorf("%s would be shown", name)
		}
	}
	for name := range strings.FieldsSeq(`id_rsa.pub credentials.py secrets/index.js config tokens.css history
		package.json`) {
		if hasSecretName("/project/"+name, false) {
			t.Errorf("%s would be hidden", name)
		}
	}
}

func FuzzShebang(f *testing.F) {
	f.Add("#!/usr/bin/env -S a b\n'''exec' '/a b' \"$0\"")
	f.Fuzz(func(t *testing.T, text string) {
		if words := ParseShebang([]byte(text)); slices.Contains(words, "") {
			t.Errorf("%q has an empty word", words)
		}
	})
}
