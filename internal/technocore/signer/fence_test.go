package signer

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestATestThatLeavesLoopbackIsStoppedAndFailsTheRun(t *testing.T) {
	if os.Getenv("STRAY") != "" {
		r := newRig(t)
		r.start(Config{KeyFile: r.config.KeyFile, URL: "https://instance.test"})
		r.call("say_signed", hello)
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run", t.Name())
	cmd.Env = append(os.Environ(), "STRAY=1", "HTTPS_PROXY=", "HTTP_PROXY=")
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "tried to reach instance.test") {
		t.Errorf("got %v: %s", err, out)
	}
}
