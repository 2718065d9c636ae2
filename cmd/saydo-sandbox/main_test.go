package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"saydo/internal/testenv"
)

// What it does as init is tested in package sandbox.

func TestInitLinksNoJobQueueDatabaseOrMCPLibrary(t *testing.T) {
	list := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "list", "-deps", ".")
	list.Env = append(os.Environ(), "GOOS=linux")
	packages, err := list.Output()
	if err != nil || !strings.Contains(string(packages), "saydo/internal/sandbox/trace\n") {
		t.Fatalf("go list: %v\n%s", err, packages)
	}
	forbidden := []string{
		"github.com/riverqueue/",
		"github.com/jackc/",
		"github.com/lib/pq",
		"modernc.org/",
		"database/sql",
		"github.com/modelcontextprotocol/",
		"net/http",
	}
	for name := range strings.FieldsSeq(string(packages)) {
		for _, prefix := range forbidden {
			if strings.HasPrefix(name, prefix) {
				t.Errorf("init links %s", name)
			}
		}
	}
}
