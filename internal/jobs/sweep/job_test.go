package sweep

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"saydo/internal/home"
)

func runJob(t *testing.T, server string) Attempt {
	in, orders := io.Pipe()
	defer orders.Close()
	go func() {
		_ = json.NewEncoder(orders).Encode(jobRequest{Server: server, Home: home.Folders{Data: t.TempDir(), Cache: t.TempDir()}, Dir: t.TempDir(), Disk: 1 << 20})
	}()
	var out strings.Builder
	var a jobUpdate
	if err := RunJob(t.Context(), in, &out); err != nil || json.Unmarshal([]byte(out.String()), &a) != nil {
		t.Fatal(err, out.String())
	}
	return a.Attempt
}

func TestAnInstallIsEndedOnceItOutgrowsTheDisk(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "npm"), []byte("#!/bin/sh\nhead -c 2000000 /dev/zero > large\nexec sleep 3600\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":/usr/bin:/bin")
	if a := runJob(t, "npm:endless@1.0.0"); a.Ending != TooLarge {
		t.Errorf("got %+v", a)
	}
}

func TestAJobFromTheDatabaseCannotNameACommand(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for _, server := range []string{"node server.js", "npm:./folder", "npm:a --registry=x"} {
		if a := runJob(t, server); a.Ending != NotInstalled || !strings.HasPrefix(a.Reason, "the job's server") {
			t.Errorf("%s: got %+v", server, a)
		}
	}
}
