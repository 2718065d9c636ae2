package client

import (
	"crypto/sha256"
	"maps"
	"net/http"
	"slices"
	"sync"
)

// A headerReporter gives the host the headers of every response, redirects included.
// Most are the same each time, so each is given only once.
type headerReporter struct {
	next  http.RoundTripper
	host  Host
	heard sync.Map
}

// RoundTrip implements [http.RoundTripper].
func (w *headerReporter) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := w.next.RoundTrip(req)
	if err == nil {
		w.overhear(http.Header{"Status": {resp.Status}})
		w.overhear(resp.Header)
	}
	return resp, err
}

func (w *headerReporter) overhear(header http.Header) {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			line := name + ": " + value
			if _, heard := w.heard.LoadOrStore(sha256.Sum256([]byte(line)), true); !heard {
				lines = append(lines, line)
			}
		}
	}
	if lines != nil {
		w.host.Overhear(message{Result: encode(map[string][]string{"headers": lines})}.encode())
	}
}
