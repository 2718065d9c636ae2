package operation

// A transaction holds the changes that are not yet committed.
type transaction struct {
	pending []*Operation
	// savepoints holds how many changes were pending at each.
	savepoints map[string]int
}

func (t *transaction) hold(o *Operation) { t.pending = append(t.pending, o) }

func (t *transaction) commit() { *t = transaction{} }

func (t *transaction) rollBack() {
	t.undoFrom(0)
	t.savepoints = nil
}

func (t *transaction) save(name string) {
	if t.savepoints == nil {
		t.savepoints = map[string]int{}
	}
	t.savepoints[name] = len(t.pending)
}

// rollBackTo undoes everything for a savepoint that was never set, as the error would.
func (t *transaction) rollBackTo(name string) { t.undoFrom(min(t.savepoints[name], len(t.pending))) }

func (t *transaction) undoFrom(first int) {
	for _, o := range t.pending[first:] {
		o.excuse(RolledBack)
	}
	t.pending = t.pending[:first]
}
