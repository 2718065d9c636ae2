package operation

import "strings"

var (
	// settingScopes can stand before the name of a setting.
	settingScopes = setOf("SET SESSION LOCAL @ .")
	// serverSettings make MySQL's SET change more than the session.
	serverSettings = setOf("GLOBAL PERSIST PERSIST_ONLY PASSWORD")
	trueWords      = setOf("TRUE ON YES 1")
)

func settingValue(token sqlToken) string { return strings.ToUpper(token.text) }

// set follows a SET. It is a step only if it reaches beyond the session.
func (s *sqlReader) set(t sqlTokens) []step {
	if t.skip(settingScopes).startsWith("TRANSACTION") && !t.has("SESSION") {
		s.readOnly = accessMode(t, s.readOnly)
		return nil
	}
	if t.has("TRANSACTION") && t.has("SESSION") {
		s.setDefault(accessMode(t, s.defaultReadOnly))
		return nil
	}
	for _, assignment := range t.split(",") {
		name := assignment.skip(settingScopes).at(0).key
		on := trueWords[settingValue(assignment[len(assignment)-1])]
		switch {
		case assignment.has("@", name) && !assignment.has("@", "@", name): // A variable of the client's own.
		case s.isMySQL() && serverSettings[name]:
			return []step{{verb: "SET " + name, kind: replaces}}
		case name == "STATEMENT" || name == "DEFAULT":
			return unknownSQL()
		case name == "AUTOCOMMIT" && s.isMySQL():
			if on && s.manual {
				s.end(true)
			}
			s.manual = !on
		case name == "TRANSACTION_READ_ONLY" && !s.isMySQL():
			s.readOnly = on
		case name == "DEFAULT_TRANSACTION_READ_ONLY", name == "TRANSACTION_READ_ONLY", name == "TX_READ_ONLY":
			s.setDefault(on)
		}
	}
	return callSteps("SET", t)
}

// setDefault sets the mode of later transactions. In PostgreSQL the statement is itself inside one.
func (s *sqlReader) setDefault(readOnly bool) {
	s.defaultReadOnly = readOnly
	if s.isMySQL() && !s.explicit {
		s.readOnly = readOnly
	}
}
