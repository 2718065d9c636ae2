package operation

import (
	"cmp"
	"slices"
)

var (
	objectTypes = setOf(`TABLE VIEW INDEX SEQUENCE SCHEMA DATABASE FUNCTION PROCEDURE TRIGGER TYPE DOMAIN EXTENSION
		ROLE USER POLICY RULE EVENT TABLESPACE PUBLICATION SUBSCRIPTION SERVER SYSTEM OWNED`)
	// accounts are named by values, which are not published.
	accounts       = setOf("ROLE USER OWNED")
	temporaryWords = setOf("TEMP TEMPORARY")
	// actingObjects run statements of their own later, which may remove or replace anything.
	actingObjects = setOf("EVENT TRIGGER RULE")
	// alterActions holds what each action of an ALTER does. Any other writes.
	alterActions = byWord(map[kind]string{adds: "ADD", replaces: "RENAME UPDATE", deletes: "DROP TRUNCATE DELETE"})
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
		s.kind, s.ifNotExists = adds, rest.has("IF", "NOT", "EXISTS")
		var query sqlTokens
		if objectType == "TABLE" || head.has("MATERIALIZED") {
			query = fillingQuery(rest)
		}
		if len(query) > 0 {
			inner = stepsOf(query, depth+1)
		}
		copiesRows := len(query) > 0 && !query.has("WITH", "NO", "DATA")
		if actingObjects[objectType] {
			s.kind = writes
		}
		if head.has("OR", "REPLACE") || head.has("OR", "ALTER") {
			s.kind = replaces
		} else if s.excuse == "" && s.ifNotExists && !copiesRows {
			s.excuse = Setup
		}
	case "DROP":
		s.kind, s.ifExists = deletes, rest.has("IF", "EXISTS")
		if !rest.has("ON") {
			s.tables = listedTables(rest)
		}
	case "ALTER":
		_, actions := rest.skip(modifiers).name()
		s.kind, s.excuse = alterKind(actions)
		if head.has("IGNORE") { // MySQL then deletes the rows that break a new unique key.
			s.kind = max(s.kind, writes)
		}
	}
	if accounts[objectType] {
		s.tables = nil
	}
	return append(inner, s)
}

// fillingQuery returns the query that gives a new table its rows, if it has one. MySQL needs no AS before it.
func fillingQuery(t sqlTokens) sqlTokens {
	for i, token := range t {
		if token.key == "AS" {
			return t[i+1:]
		}
		if startsQuery(t[i:]) {
			return t[i:]
		}
	}
	return nil
}

// startsQuery tells a query from a table's options, such as WITH (fillfactor = 70) and FOR VALUES IN (1).
func startsQuery(t sqlTokens) bool {
	for t.at(0).class == sqlGroup {
		t = t[0].inner
	}
	if t.startsWith("WITH") {
		return t.at(1).class != sqlGroup && (t.at(1).key == "RECURSIVE" || t.at(2).key == "AS" || t.at(3).key == "AS")
	}
	return t.startsWith("SELECT") || t.startsWith("TABLE") || t.startsWith("VALUES", "ROW")
}

// alterKind returns the worst of an ALTER's actions.
func alterKind(actions sqlTokens) (k kind, why Excuse) {
	k = adds
	list := actions.split(",")
	for _, action := range list {
		k = max(k, cmp.Or(alterActions[action[0].key], writes))
	}
	always := func(action sqlTokens) bool { return !action.has("IF", "NOT", "EXISTS") }
	if k == adds && len(list) > 0 && !slices.ContainsFunc(list, always) {
		why = Setup
	}
	return k, why
}
