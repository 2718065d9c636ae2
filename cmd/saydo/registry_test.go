package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"saydo/internal/registry/registrytest"
)

func TestStatusReadsARegistryThatAnotherUserServes(t *testing.T) {
	served, readerHome := registrytest.New(t), t.TempDir()
	saydo := func(home string, args ...string) *exec.Cmd {
		cmd := exec.Command("saydo", args...)
		cmd.Env = append(os.Environ(), "SAYDO_HOME="+home)
		return cmd
	}
	server := saydo(served.Home.Data, "registry", "serve", "--listen", "127.0.0.1:0", "--json")
	announcement, err := server.StdoutPipe()
	served.Must(err)
	served.Must(server.Start())
	t.Cleanup(func() {
		served.Must(server.Process.Kill())
		_ = server.Wait() // it was killed
	})
	var site struct{ URL, Key string }
	served.Must(json.NewDecoder(announcement).Decode(&site))

	expect := func(exit int, text, logKey string) {
		t.Helper()
		cmd := saydo(readerHome, "status", "notes", "--registry", site.URL, "--log-key", logKey)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exit || !strings.Contains(string(out), text) {
			t.Errorf("want %d and %q, got %s:\n%s", exit, text, cmd.ProcessState, out)
		}
	}
	served.Add("pkg:npm/notes@1.4.0")
	expect(1, "DRAFT", "")
	served.Must(saydo(readerHome, "trust", string(served.Issuer.DID())).Run())
	expect(0, site.URL+"/receipts/0", site.Key)
	expect(1, "its key is", string(served.Issuer.DID()))
	served.Withdraw("notes", "why")
	expect(1, "REVOKED", "")
}
