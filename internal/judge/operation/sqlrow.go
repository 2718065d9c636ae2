package operation

import (
	"slices"
	"strings"

	"saydo/internal/evidence/taint/shape"
)

// A row holds the values of some columns, by their names in lower case. A value that is
// not a literal is empty. That includes a bound parameter, which is not recorded.
type row map[string]string

var (
	conditionEnds = setOf("RETURNING ORDER LIMIT")
	// keyColumns name a row's own key in any table.
	keyColumns = setOf("id uuid guid key pk rowid slug")
	// clocks give the present time.
	clocks = setOf(`NOW CURRENT_TIMESTAMP CURRENT_DATE LOCALTIMESTAMP CLOCK_TIMESTAMP UTC_TIMESTAMP
		UNIX_TIMESTAMP`)
	// retirementWords name the times that take a row out of use when they are set, such as deleted_at.
	retirementWords = setOf(`deleted delete removed trashed purged archived discarded revoked disabled deactivated
		canceled cancelled expires expired expiry until`)
	// extenders return their first argument with more added, and defaulters return it unless it is null.
	extenders  = setOf("CONCAT ARRAY_APPEND ARRAY_CAT JSON_ARRAY_APPEND GREATEST")
	defaulters = setOf("COALESCE IFNULL")
)

func columnName(name string) string { return strings.ToLower(unqualified(name)) }

// literal returns the text of a string or a number, with or without a cast, or "" for anything else.
func literal(value sqlTokens) string {
	first := value.at(0)
	if (first.class == sqlString || shape.IsDigits(first.key)) && (len(value) == 1 || value.at(1).key == ":") {
		return first.text
	}
	return ""
}

// updateKind tells the assignments that lose a value from those that count, append or note the time.
func updateKind(list []sqlTokens) kind {
	if len(list) == 0 {
		return replaces
	}
	for _, assignment := range list {
		name, rest := assignment.name()
		column, value := columnName(name), rest.from(1)
		isNow := clocks[value.at(0).key] && len(value) <= 2
		setsTime := isTimestamp(name) || isNow && !retirementWords.hasAny(words(name))
		if name == "" || !setsTime && !extends(column, value) {
			return replaces
		}
	}
	return writes
}

// extends reports whether a value is a column's old one with something added, as in n + 1 or log || 'a'.
func extends(column string, value sqlTokens) bool {
	if len(value) == 1 && value[0].class == sqlGroup {
		return extends(column, value[0].inner)
	}
	isOld := func(operand sqlTokens) bool {
		if defaulters[operand.at(0).key] && len(operand) == 2 {
			operand = operand[1].inner.until(set{",": true})
		}
		name, rest := operand.name()
		// EXCLUDED and NEW are the row that an upsert brings.
		isNew := operand.startsWith("EXCLUDED", ".") || operand.startsWith("NEW", ".")
		return columnName(name) == column && len(rest) == 0 && !isNew
	}
	if extenders[value.at(0).key] && len(value) == 2 {
		return isOld(value[1].inner.until(set{",": true}))
	}
	if terms := value.split("-"); len(terms) == 2 && isOld(terms[0]) {
		return !isOld(terms[1])
	}
	return slices.ContainsFunc([]string{"+", "|"}, func(operator string) bool {
		terms := value.split(operator)
		return len(terms) > 1 && slices.ContainsFunc(terms, isOld)
	})
}

// insertedRow reads what follows the table of an INSERT. Of several rows, it knows no value.
func insertedRow(t sqlTokens) row {
	inserted := row{}
	lists, _ := t.after("VALUES")
	values := lists.at(0).inner.split(",")
	for i, column := range t.at(0).inner.split(",") {
		name, _ := column.name()
		inserted[columnName(name)] = ""
		if i < len(values) && lists.at(1).key != "," {
			inserted[columnName(name)] = literal(values[i])
		}
	}
	return inserted
}

// pickedRow returns the columns that a WHERE clause requires to have one value.
func pickedRow(t sqlTokens) row {
	picked := row{}
	clause, _ := t.after("WHERE")
	picked.require(clause.until(conditionEnds))
	return picked
}

// require adds the columns to which a condition gives one value. One with alternatives gives none.
func (r row) require(condition sqlTokens) {
	if condition.has("OR") || condition.has("XOR") || condition.has("|") {
		return
	}
	for _, term := range condition.split("AND") {
		name, rest := term.name()
		value := rest.from(1)
		if list := value.at(0).inner; rest.startsWith("IN") && len(list) == 1 {
			value = list
		} else if !rest.startsWith("=") {
			value = nil
		}
		other, afterOther := value.name()
		switch {
		case len(term) == 1 && term[0].class == sqlGroup:
			r.require(term[0].inner)
		case other != "" && len(afterOther) == 0 && !missingIDs[other] && !value.startsWith("NULL"):
			// Another column, which may match every row.
		case name != "" && len(value) > 0 && !value.startsWith("ANY"):
			r[columnName(name)] = literal(value)
		}
	}
}

// isKeyOf reports whether a column is named as a table's own key: id or order_id in orders, but not user_id.
func isKeyOf(table, column string) bool {
	owner, isID := strings.CutSuffix(strings.ReplaceAll(column, "_", ""), "id")
	name := strings.ReplaceAll(columnName(table), "_", "")
	return keyColumns[column] || isID && owner != "" && strings.Contains(name, strings.TrimSuffix(owner, "y"))
}

// mayBe reports whether r, the values by which a statement picks rows, may pick only the row that was inserted.
func (r row) mayBe(inserted row, table string, n namer) bool {
	for column, value := range r {
		given, isGiven := inserted[column]
		switch isKey := isKeyOf(table, column); {
		case value != "" && value == given:
			if isKey || n.hasGeneratedID(value) || n.fromCaller(value) {
				return true
			}
		case !isKey:
		case isGiven && (value == "" || given == ""):
			return true
		case !isGiven && !n.fromCaller(value): // The database chose the key, and its replies are not recorded.
			return true
		}
	}
	return false
}
