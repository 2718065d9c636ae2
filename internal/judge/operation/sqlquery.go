package operation

var (
	selectListEnds = setOf("FROM INTO WHERE UNION")
	selectOptions  = setOf("SELECT DISTINCT ALL")
	fromListEnds   = setOf("WHERE GROUP HAVING ORDER LIMIT WINDOW UNION EXCEPT INTERSECT FOR SELECT RETURNING")
	tablePrefixes  = setOf("ONLY LATERAL")
	// In the arguments of these functions, FROM names no table.
	fromFunctions = setOf("EXTRACT SUBSTRING TRIM OVERLAY")
	tableOptions  = setOf("TEMP TEMPORARY UNLOGGED GLOBAL LOCAL")
	sqlConstants  = setOf("NULL TRUE FALSE")
)

// querySteps reads a SELECT. One that names no table and calls only what is known, such as a driver's ping, is no step.
func querySteps(t sqlTokens) []step {
	found := useOf(t)
	if t.startsWith("TABLE") {
		found.tables = firstTable(t)
	}
	s := step{verb: "SELECT", kind: reads, tables: found.tables}
	s.columns = plainColumns(t.skip(selectOptions).until(selectListEnds))
	if found.callsUnknown {
		s.kind, s.confined = unknown, !found.escapesTransaction
	}
	steps := found.writerSteps()
	if len(s.tables) > 0 || s.kind != reads {
		steps = append(steps, s)
	}
	if into, has := t.after("INTO"); has && !into.startsWith("@") {
		steps = append(steps, intoStep(into))
	}
	return steps
}

// intoStep reads the new table or file that a SELECT fills.
func intoStep(into sqlTokens) step {
	s := step{verb: "SELECT INTO", kind: adds}
	if !into.startsWith("OUTFILE") && !into.startsWith("DUMPFILE") {
		s.tables = firstTable(into.skip(tableOptions))
	}
	if temporaryWords[into.at(0).key] || temporaryWords[into.at(1).key] {
		s.excuse = Temporary
	}
	return s
}

// plainColumns returns the items of a list that are a column and nothing more, with or without an alias.
func plainColumns(list sqlTokens) []string {
	var columns []string
	for _, item := range list.split(",") {
		name, rest := item.name()
		if name != "" && !sqlConstants[item[0].key] && (len(rest) == 0 || rest.startsWith("AS")) {
			columns = append(columns, unqualified(name))
		}
	}
	return columns
}

// A queryUse is what a query reads and calls, at any depth.
type queryUse struct {
	tables []string
	// callsUnknown says that it calls a function that is not known, which can do anything.
	callsUnknown bool
	// writer is the built-in function that makes the worst change, if any does.
	writer string
	// escapesTransaction says that such a function may act outside the transaction.
	escapesTransaction bool
}

func useOf(t sqlTokens) queryUse {
	var use queryUse
	use.add(t, true)
	return use
}

func (u *queryUse) add(t sqlTokens, fromNamesTables bool) {
	inFromList := false
	for i, token := range t {
		switch {
		case token.class == sqlGroup:
			u.noteCall(t[:i])
			u.add(token.inner, !fromFunctions[t.at(i-1).key])
		case fromListEnds[token.key]:
			inFromList = false
		case token.key == "FROM" && fromNamesTables && t.at(i-1).key != "DISTINCT",
			token.key == "JOIN", token.key == "," && inFromList:
			inFromList = true
			if table, rest := t[i+1:].skip(tablePrefixes).name(); table != "" && rest.at(0).class != sqlGroup {
				u.tables = append(u.tables, table)
			}
		}
	}
}
