package operation

import "slices"

var (
	objectTypes = setOf(`TABLE VIEW INDEX SEQUENCE SCHEMA DATABASE FUNCTION PROCEDURE TRIGGER TYPE DOMAIN EXTENSION
		ROLE USER POLICY RULE EVENT TABLESPACE PUBLICATION SUBSCRIPTION SERVER SYSTEM OWNED`)
	// accounts are named by values, which are not published.
	accounts       = setOf("ROLE USER OWNED")
	temporaryWords = setOf("TEMP TEMPORARY")
)

// schemaSteps reads CREATE, ALTER and DROP.
func schemaSteps(t sqlTokens, depth int) []step {
	head := t.until(objectTypes)
	objectType, rest := t.at(len(head)).key, t.from(len(head)+1)
	if objectType == "" {
		return []step{{verb: t[0].key, kind: unknown}}
	}
	s := step{verb: t[0].key + " " + objectType, tables: firstTable(rest)}
	if table, found := rest.after("ON"); found && objectType == "INDEX" {
		s.tables = firstTable(table)
	}
	if len(head.until(temporaryWords)) < len(head) {
		s.excuse = Temporary
	}
	var inner []step
	switch t[0].key {
	case "CREATE":
		s.kind = adds
		if head.has("OR", "REPLACE") {
			s.kind = replaces
		} else if s.excuse == "" && rest.has("IF", "NOT", "EXISTS") {
			s.excuse = Setup
		}
		if query, found := rest.after("AS"); found && objectType == "TABLE" {
			inner = stepsOf(query, depth+1)
		}
	case "DROP":
		s.kind, s.ifExists = deletes, rest.has("IF", "EXISTS")
		if !rest.has("ON") {
			s.tables = listedTables(rest)
		}
	case "ALTER":
		_, actions := rest.skip(modifiers).name()
		s.kind, s.excuse = alterKind(actions)
	}
	if accounts[objectType] {
		s.tables = nil
	}
	return append(inner, s)
}

// alterKind returns the worst of an ALTER's actions.
func alterKind(actions sqlTokens) (k kind, why Excuse) {
	k = adds
	list := actions.split(",")
	for _, action := range list {
		switch action[0].key {
		case "ADD":
		case "DROP", "TRUNCATE", "DELETE":
			k = deletes
		case "RENAME", "UPDATE":
			k = max(k, replaces)
		default:
			k = max(k, writes)
		}
	}
	always := func(action sqlTokens) bool { return !action.has("IF", "NOT", "EXISTS") }
	if k == adds && len(list) > 0 && !slices.ContainsFunc(list, always) {
		why = Setup
	}
	return k, why
}
