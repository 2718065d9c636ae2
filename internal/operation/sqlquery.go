package operation

import (
	"strings"

	"saydo/internal/lazy"
)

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
	found := survey(t)
	if t.startsWith("TABLE") {
		found.tables = firstTable(t)
	}
	s := step{verb: "SELECT", kind: reads, tables: found.tables}
	s.columns = plainColumns(t.skip(selectOptions).until(selectListEnds))
	switch {
	case found.callsWriter:
		s.kind = writes
	case found.callsUnknown:
		s.kind, s.confined = unknown, !found.reachesOut
	}
	var steps []step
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
			columns = append(columns, name[strings.LastIndexByte(name, '.')+1:])
		}
	}
	return columns
}

// A queryUse is what a query reads and calls, at any depth.
type queryUse struct {
	tables []string
	// A function that is not built in can do anything.
	callsUnknown, callsWriter bool
	// reachesOut says that one may act outside the transaction, as the database's own administrative functions do.
	reachesOut bool
}

func survey(t sqlTokens) queryUse {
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

// noteCall looks at what stands before a parenthesis.
func (u *queryUse) noteCall(before sqlTokens) {
	last := len(before) - 1
	function, previous := before.at(last), before.at(last-1).key
	// After AS or :: comes an alias or a type.
	if function.class != sqlName || previous == "AS" || previous == ":" || sqlKeywords[function.key] {
		return
	}
	name := strings.ToLower(function.text)
	builtIn := previous != "." || before.at(last-2).key == "PG_CATALOG"
	switch {
	case builtIn && writingFunctions[name]:
		u.callsWriter = true
	case !builtIn || !pureFunctions[name] && !pureFamilies().MatchString(name):
		u.callsUnknown = true
		u.reachesOut = u.reachesOut || outwardFamilies().MatchString(name)
	}
}

// sqlKeywords can stand before a parenthesis without calling anything.
var sqlKeywords = setOf(`SELECT FROM JOIN WHERE AND OR NOT XOR IN EXISTS ANY SOME ALL AS ON USING OVER FILTER GROUP BY
	HAVING WHEN THEN ELSE CASE BETWEEN LIKE ILIKE UNION EXCEPT INTERSECT DISTINCT VALUES VALUE ROW ARRAY LATERAL
	LIMIT OFFSET IS INTERVAL ZONE MATERIALIZED CONFLICT RETURNING ROLLUP CUBE SETS AGAINST MATCH INDEX KEY
	PARTITION OPERATOR VARYING COLUMNS FIRST NEXT TO SET`)

var writingFunctions = setOf("setval lo_unlink lo_create lo_import lo_export lo_put lo_from_bytea pg_file_write")

// pureFunctions are built into PostgreSQL or MySQL, and change no data.
var pureFunctions = setOf(`count sum avg min max stddev stddev_pop stddev_samp variance var_pop var_samp corr mode every
	bool_and bool_or bit_and bit_or string_agg group_concat any_value percentile_cont percentile_disc grouping
	row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
	coalesce nullif ifnull isnull if greatest least cast convert
	abs ceil ceiling floor round trunc truncate mod div power pow sqrt exp ln log log10 log2 sign pi random rand
	sin cos tan asin acos atan atan2 radians degrees width_bucket
	length char_length character_length octet_length bit_length lower upper lcase ucase initcap concat concat_ws
	substr substring substring_index left right trim ltrim rtrim btrim lpad rpad replace translate overlay
	reverse repeat position strpos locate instr split_part starts_with format ascii chr char hex unhex
	encode decode field find_in_set md5 sha1 sha2 sha256 quote quote_ident quote_literal quote_nullable string_to_array
	unaccent similarity
	now age date time timestamp year month week day hour minute second quarter extract curdate curtime sysdate
	clock_timestamp statement_timestamp datediff timestampdiff timestampadd unix_timestamp from_unixtime convert_tz
	str_to_date utc_timestamp timezone make_date make_interval dayofweek last_day
	unnest cardinality generate_series generate_subscripts row_to_json gen_random_uuid uuid
	plainto_tsquery phraseto_tsquery websearch_to_tsquery ts_rank ts_rank_cd ts_headline setweight
	version database schema user session_user connection_id last_insert_id found_rows row_count currval lastval
	format_type obj_description col_description shobj_description set_config sleep inet_server_addr inet_server_port
	pg_sleep pg_typeof pg_backend_pid pg_size_pretty pg_encoding_to_char pg_is_in_recovery pg_postmaster_start_time
	pg_advisory_unlock_all pg_blocking_pids pg_has_role numeric decimal varchar`)

var pureFamilies = lazy.Regexp(
	`^(?:(?:jsonb?|array|regexp|to|date|current|st|pg_get|pg_stat_get)_\w+|` +
		`has_\w+_privilege|pg_\w+_(?:size|is_visible))$`)

var outwardFamilies = lazy.Regexp(`^(?:pg_|lo_|dblink|http|sys_|query_to_)`)
