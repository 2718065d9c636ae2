package operation

import (
	"slices"
	"strconv"
	"strings"
)

// A cache or a rate limiter often writes a key with one command, and makes it expire with another.

var (
	// redisExpirers give a key an expiry.
	redisExpirers = setOf("EXPIRE PEXPIRE EXPIREAT PEXPIREAT")
	// redisFills store a value that a cache may hold.
	redisFills = setOf("SET SETEX PSETEX HSET HMSET JSON.SET")
	// windowStarts are the scores from which a rate limiter drops its oldest entries.
	windowStarts = setOf("0 -inf")
)

// An expiringUse is what a write would be for, if its key is then made to expire.
type expiringUse int

const (
	noUse expiringUse = iota
	fillsCache
	counts
	// A sliding window is a sorted set that is both added to and trimmed.
	addsToWindow
	trimsWindow
)

// keyWrites holds the writes of one call to one key.
type keyWrites map[expiringUse][]*Operation

func (s *redisReader) useOf(command, key string, rest []string, in *callMemory) expiringUse {
	switch {
	case redisFills[command]:
		// Replies are not recorded, so the look-up is taken to have missed. With XX, only a hit is overwritten.
		if in.lookedUp[place{s.host, key}] && !slices.Contains(setOptions(command, rest), "XX") {
			return fillsCache
		}
	case in.isArgument(key): // A limiter names its own keys.
	case redisCounters[command]:
		return counts
	case command == "ZADD":
		return addsToWindow
	case command == "ZREMRANGEBYSCORE" && len(rest) == 2:
		if windowStarts[strings.ToLower(rest[0])] && !strings.Contains(strings.ToLower(rest[1]), "inf") {
			return trimsWindow
		}
	}
	return noUse
}

// noteExpiry remembers a write that an expiry would excuse. Given the expiry, it excuses those writes and it.
func (s *redisReader) noteExpiry(command, key string, rest []string, o *Operation, in *callMemory) {
	at := place{s.host, key}
	if use := s.useOf(command, key, rest, in); use != noUse {
		if in.awaitingExpiry[at] == nil {
			in.awaitingExpiry[at] = keyWrites{}
		}
		s.onceRun(func() { in.awaitingExpiry[at][use] = append(in.awaitingExpiry[at][use], o) })
	}
	if redisExpirers[command] && len(rest) > 0 {
		// A time that is not positive deletes the key at once.
		if time, err := strconv.ParseInt(rest[0], 10, 64); err == nil && time > 0 {
			s.onceRun(func() { in.awaitingExpiry[at].expire(o) })
		}
	}
}

// onceRun does something now, or when the transaction that is being queued is executed.
func (s *redisReader) onceRun(do func()) {
	if s.queuing {
		s.atExec = append(s.atExec, do)
	} else {
		do()
	}
}

func (w keyWrites) expire(expiry *Operation) {
	_, added := w[addsToWindow]
	_, trimmed := w[trimsWindow]
	isWindow := added && trimmed
	for use := fillsCache; use <= trimsWindow; use++ {
		writes, used := w[use]
		if !used || use >= addsToWindow && !isWindow {
			continue
		}
		why := RateLimit
		if use == fillsCache {
			why = Cache
		}
		for _, o := range append(writes, expiry) {
			o.excuse(why)
		}
		w[use] = nil // Each write is visited once, however many expiries follow.
	}
}
