package main

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"saydo/internal/technocore/standin"
)

// BenchmarkListTools times each server from its start to its list of tools, turn and turn about.
// It needs the official server, technocore-mcp, on the PATH.
func BenchmarkListTools(b *testing.B) {
	official, err := exec.LookPath("technocore-mcp")
	if err != nil {
		b.Skip("needs technocore-mcp on the PATH")
	}
	env := append(os.Environ(), "TECHNOCORE_KEY_FILE="+newKeyFile(b, ""), "TECHNOCORE_URL="+standin.New(b).URL)
	list := func(program string) time.Duration {
		cmd := exec.Command(program)
		cmd.Env = env
		start := time.Now()
		session, err := connect(b, cmd)
		if err != nil {
			b.Fatal(err)
		}
		defer session.Close()
		if listed, err := session.ListTools(b.Context(), nil); err != nil || len(listed.Tools) == 0 {
			b.Fatal(program, "listed no tools:", err)
		}
		return time.Since(start)
	}
	program := build(b, ".") // the test binary is larger, and starts differently
	list(program)
	list(official) // Python compiles its modules on the first run

	var ours, theirs time.Duration
	for b.Loop() {
		ours += list(program)
		theirs += list(official)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "signer-ms")
	b.ReportMetric(theirs.Seconds()*1000/float64(b.N), "official-ms")
	b.ReportMetric(float64(ours)/float64(theirs), "ratio")
}
