package taint

import "sync"

// blankParts remembers short data in which a scanner met nothing. A server sends the same
// host and headers with every request, and decoding them costs far more than a look-up.
type blankParts struct {
	mu    sync.RWMutex
	parts map[string]bool
}

const (
	longestBlank = 256
	mostBlanks   = 512
)

func (b *blankParts) has(data []byte) bool {
	if len(data) > longestBlank {
		return false
	}
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.parts[string(data)]
}

func (b *blankParts) add(data []byte) {
	if len(data) > longestBlank {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.parts == nil || len(b.parts) == mostBlanks {
		b.parts = map[string]bool{} // What is still being sent soon comes back.
	}
	b.parts[string(data)] = true
}
