package operation

import (
	"saydo/internal/evidence"
)

// A callMemory holds what was done in one call, or in one window outside any call.
// To change or remove something that the same call made earns the excuse [Release].
type callMemory struct {
	namer
	// made holds the operations that made each thing, and those that changed it since.
	made map[place][]*Operation
	// inserted holds the rows that were added to each SQL table.
	inserted map[place][]row
	// counted holds the words in the names of the Redis counters that were advanced, and
	// opened the sessions, locks and scrolls that were begun.
	counted, opened map[place]bool
	// lookedUp holds the Redis keys that were asked for, as a cache's are before it is filled.
	lookedUp map[place]bool
	// awaitingExpiry holds the writes to each Redis key that an expiry would excuse.
	awaitingExpiry map[place]keyWrites
	// hostsWithInput holds the hosts that were sent the caller's input,
	// and domainsWithInput their registrable domains.
	hostsWithInput, domainsWithInput set
}

type memoryKey struct {
	inCall bool
	// index is the call's, or else the window's.
	index int
}

// A place is a path, key, table or id at one host.
type place struct{ host, name string }

func (r *runReader) memoryOf(x *evidence.Exchange) *callMemory {
	key := memoryKey{index: x.Window}
	if x.Window >= 0 && x.Window < len(r.run.Windows) {
		if call, ok := r.run.CallAt(x.Window); ok && call < len(r.run.Calls) {
			key = memoryKey{inCall: true, index: call}
		}
	}
	if r.memories[key] == nil {
		s := &callMemory{
			namer:            namer{inputs: r.inputs},
			made:             map[place][]*Operation{},
			inserted:         map[place][]row{},
			counted:          map[place]bool{},
			opened:           map[place]bool{},
			lookedUp:         map[place]bool{},
			awaitingExpiry:   map[place]keyWrites{},
			hostsWithInput:   set{},
			domainsWithInput: set{},
		}
		if key.inCall {
			s.arguments = r.inputs.argumentsOf(r.run.Calls[key.index])
		}
		r.memories[key] = s
	}
	return r.memories[key]
}

// create notes that an operation made a thing.
func (s *callMemory) create(thing place, o *Operation) { s.made[thing] = append(s.made[thing], o) }

// excuseIfOwn excuses an operation if the call made the thing that it changes, and reports whether it did.
// Removing the thing excuses its making too, since nothing is left.
func (s *callMemory) excuseIfOwn(thing place, o *Operation, removes bool) bool {
	history, own := s.made[thing]
	if !own {
		return false
	}
	o.excuse(Release)
	if removes {
		for _, earlier := range history {
			earlier.excuse(Release)
		}
		s.made[thing] = nil
	}
	return true
}
