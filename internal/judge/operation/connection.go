package operation

import (
	"strings"

	"saydo/internal/evidence"
)

// A connection reads the commands of one stream, in order.
type connection interface {
	read(evidence.Command, *scope) []*Operation
	// rollBack excuses what was not committed, as a database undoes it when its client leaves.
	rollBack()
}

func newConnection(x *evidence.Exchange) connection {
	switch x.Dialect {
	case evidence.PostgreSQL, evidence.MySQL:
		return newSQLSession(x.Dialect, x.Host)
	case evidence.Redis:
		return &redisSession{host: x.Host}
	case evidence.MongoDB:
		return &mongoSession{transactions: map[string]*transaction{}}
	case evidence.SMTP:
		return smtpSession{}
	}
	return nil
}

func (r *reader) readCommands(x *evidence.Exchange) []*Operation {
	unread := unknown.of(strings.ToUpper(string(x.Dialect)), "")
	key := connectionKey{x.Dialect, x.Connection}
	if x.Dialect == evidence.MongoDB {
		key.number = sharedConnection
	}
	c := r.connections[key]
	if c == nil {
		if c = newConnection(x); c == nil {
			return []*Operation{unread}
		}
		r.connections[key] = c
	}
	var operations []*Operation
	whole := x.Opaque == "" && (x.Parsed || len(x.Body) == 0)
	for _, command := range x.Commands {
		operations = append(operations, c.read(command, r.scopeOf(x))...)
		whole = whole && !command.Incomplete
	}
	if !whole {
		operations = append(operations, unread)
	}
	return operations
}

// A connectionKey holds the dialect too, since a server that is started again reuses the numbers.
type connectionKey struct {
	dialect evidence.Dialect
	number  int
}

// sharedConnection stands for all of MongoDB's, since its transactions move between connections.
const sharedConnection = -1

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
