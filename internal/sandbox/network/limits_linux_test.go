package network

import (
	"io"
	"strings"
	"syscall"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

func TestALargeUploadIsAnsweredAndOpaque(t *testing.T) {
	if !isolated(t) {
		return
	}
	w := seal(t, Config{})
	status, _ := fetch(w.client(), "PUT", "https://api.test/", strings.Repeat("x", limits.ExchangeBytes+1))
	if x := w.one(); status != 200 || len(x.Body) != limits.ExchangeBytes || x.Opaque == "" {
		t.Errorf("got %d, with %d bytes kept and opaque %q", status, len(x.Body), x.Opaque)
	}
}

func TestOnlyConnectionsHeldOpenCountTowardsTheLimit(t *testing.T) {
	if !isolated(t) {
		return
	}
	w := seal(t, Config{})
	for range 3 * limits.Connections {
		w.send("tcp", "203.0.113.7:80", get)
	}
	if seen := w.seen(evidence.HTTP); len(seen) != 3*limits.Connections {
		t.Fatalf("got %d requests", len(seen))
	}
	for range limits.Connections {
		w.dial("tcp", "203.0.113.7:80")
	}
	must(io.ReadAll(w.dial("tcp", "203.0.113.8:80")))
	if x := w.one(); x.Host != "203.0.113.8" || x.Opaque == "" {
		t.Errorf("got %+v", x)
	}
	if _, gaps := w.Close(); len(gaps) != 1 {
		t.Errorf("got gaps %v", gaps)
	}
}

func TestDatagramsThatTheKernelDroppedAreAGap(t *testing.T) {
	if !isolated(t) {
		return
	}
	w := seal(t, Config{})
	conn := w.dial("udp", "203.0.113.7:9")
	queue := w.entrance.(*capture).sockets.Families[0].Datagrams
	if err := syscall.SetsockoptInt(int(queue.Fd()), syscall.SOL_SOCKET, syscall.SO_RCVBUF, 1); err != nil {
		t.Fatal(err)
	}
	w.record.mu.Lock() // Holds up the reader.
	for range 10 {
		must(conn.Write(make([]byte, 8000)))
	}
	w.record.mu.Unlock()
	if _, gaps := w.Close(); len(gaps) != 2 {
		t.Errorf("got gaps %v", gaps)
	}
}
