package netns

import (
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"saydo/internal/testenv"
)

// What the sockets catch is tested with their reader, in internal/sandbox/network.

func TestSortRefusesAnIncompleteSet(t *testing.T) {
	for count := range 10 {
		sockets, err := Sort(make([]*os.File, count))
		if families := map[int]int{5: 1, 8: 2}[count]; (err == nil) != (families > 0) || len(sockets.Families) != families {
			t.Errorf("%d files: got %d families, %v", count, len(sockets.Families), err)
		}
	}
}

// BenchmarkSetup needs CAP_SYS_ADMIN: run it under "unshare -Urn".
func BenchmarkSetup(b *testing.B) {
	runtime.LockOSThread() // For good, since the thread leaves its namespace.
	for b.Loop() {
		b.StopTimer()
		testenv.Require(b, "a network namespace", unix.Unshare(unix.CLONE_NEWNET))
		b.StartTimer()
		files, err := Setup()
		b.StopTimer()
		if err != nil {
			b.Fatal(err)
		}
		for _, file := range files {
			file.Close()
		}
		b.StartTimer()
	}
}
