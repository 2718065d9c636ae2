package simulate

import (
	"regexp"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// These patterns read SQL only well enough to answer it. What it does is for package operation to say.
var (
	sqlVerb    = regexp.MustCompile(`^(?:[\s(]|/\*(?s:.*?)\*/|--.*\n)*([A-Za-z]+)`)
	sqlRowVerb = regexp.MustCompile(`^(?:SELECT|SHOW|WITH|EXPLAIN|VALUES|TABLE|DESCRIBE|DESC|FETCH)$`)
	sqlReturns = regexp.MustCompile(`(?i)\breturning\b`)
	sqlVersion = regexp.MustCompile(`(?i)\bversion\(\)`)
	// Drivers look for optional types as they connect, and accept finding none, but not a row of another shape.
	sqlTypeLookup = regexp.MustCompile(`(?i)\btyparray\b`)
	sqlBoundary   = regexp.MustCompile(`(?i)(?:^|;)\s*(?:(begin|start)|commit|end|abort|rollback)\b(\s+to\b)?`)
)

// A statement is an SQL command, and all that the answers to it depend on.
type statement struct {
	evidence.Command
	verb string
	// returnsRows says that it is answered with a row, and not with a count.
	returnsRows            bool
	asksVersion, asksTypes bool
	// begins and ends say what it does to a transaction.
	begins, ends bool
	parameters   int
}

func newStatement(command evidence.Command) statement {
	st := statement{Command: command}
	st.asksVersion, st.asksTypes = sqlVersion.MatchString(st.SQL), sqlTypeLookup.MatchString(st.SQL)
	if verb := sqlVerb.FindStringSubmatch(st.SQL); verb != nil {
		st.verb = strings.ToUpper(verb[1])
	}
	st.returnsRows = sqlRowVerb.MatchString(st.verb) || sqlReturns.MatchString(st.SQL)
	for _, boundary := range sqlBoundary.FindAllStringSubmatch(st.SQL, -1) {
		begins, toSavepoint := boundary[1] != "", boundary[2] != ""
		if !toSavepoint {
			st.begins, st.ends = begins, !begins
		}
	}
	return st
}

// A statementStore remembers a connection's prepared statements, within a limit.
type statementStore struct {
	byName map[string]statement
	bytes  int
}

func storedSize(name string, st statement) int {
	const overhead = 160 // Of a statement itself, so that empty ones are not free.
	return len(name) + len(st.SQL) + overhead
}

func (s *statementStore) put(name string, st statement) {
	s.remove(name)
	if s.bytes+storedSize(name, st) > limits.PreparedBytes {
		return
	}
	if s.byName == nil {
		s.byName = map[string]statement{}
	}
	s.byName[name] = st
	s.bytes += storedSize(name, st)
}

// get returns an incomplete statement for a name that it does not hold.
func (s *statementStore) get(name string) statement {
	if st, ok := s.byName[name]; ok {
		return st
	}
	return statement{Command: evidence.Command{Incomplete: true}}
}

func (s *statementStore) remove(name string) {
	if st, ok := s.byName[name]; ok {
		s.bytes -= storedSize(name, st)
		delete(s.byName, name)
	}
}
