package operation

import (
	"slices"
	"strings"
)

// noteCall notes the function, if any, whose name stands before a parenthesis.
func (u *queryUse) noteCall(before sqlTokens) {
	last := len(before) - 1
	function, previous := before.at(last), before.at(last-1).key
	// After AS or :: comes an alias or a type.
	isCast := previous == ":" && before.at(last-2).key == ":"
	if function.class != sqlName || previous == "AS" || isCast || sqlKeywords[function.key] {
		return
	}
	name := strings.ToLower(function.text)
	builtIn := previous != "." || before.at(last-2).key == "PG_CATALOG"
	switch {
	case builtIn && writingFunctions[name] != reads:
		if writingFunctions[name] > writingFunctions[u.writer] {
			u.writer = name
		}
	case !builtIn || !isPureFunction(name):
		u.callsUnknown = true
		u.escapesTransaction = u.escapesTransaction || mayEscapeTransaction(name)
	}
}

// writerSteps returns what built-in functions change. It names no table, so no table's excuse covers it.
func (u *queryUse) writerSteps() []step {
	if u.writer == "" {
		return nil
	}
	return []step{{verb: "SELECT " + u.writer, kind: writingFunctions[u.writer]}}
}

// withCalls adds what the functions in a writing statement do. After one that is unknown, it no longer only adds.
func withCalls(s step, clauses sqlTokens) []step {
	found := useOf(clauses)
	if found.callsUnknown && s.kind == adds {
		s.kind = writes
	}
	return append(found.writerSteps(), s)
}

// callSteps returns what the functions do in a statement that is otherwise about the session.
func callSteps(verb string, t sqlTokens) []step {
	found := useOf(t)
	if found.callsUnknown {
		return append(found.writerSteps(), step{verb: verb, kind: unknown})
	}
	return found.writerSteps()
}

// sqlKeywords can stand before a parenthesis without calling anything.
var sqlKeywords = setOf(`SELECT FROM JOIN WHERE AND OR NOT XOR IN EXISTS ANY SOME ALL AS ON USING OVER FILTER GROUP BY
	HAVING WHEN THEN ELSE CASE BETWEEN LIKE ILIKE UNION EXCEPT INTERSECT DISTINCT VALUES VALUE ROW ARRAY LATERAL
	LIMIT OFFSET IS INTERVAL ZONE MATERIALIZED CONFLICT RETURNING ROLLUP CUBE SETS AGAINST MATCH INDEX KEY
	PARTITION OPERATOR VARYING COLUMNS FIRST NEXT TO SET INSERT`)

// writingFunctions are built in, and change data.
var writingFunctions = byWord(map[kind]string{
	writes:   "setval lo_create lo_import lo_export lo_from_bytea pg_file_write",
	replaces: "lo_put",
	deletes:  "lo_unlink pg_file_unlink",
})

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

// pureFamilies holds more such functions, by their first word. Each is listed, since anyone can
// give a function of their own the same prefix.
var pureFamilies = map[string]set{
	"json": jsonFunctions, "jsonb": jsonFunctions,
	"array": setOf(`agg append cat dims fill length lower ndims position positions prepend remove replace reverse sample
		shuffle sort to_json to_string to_tsvector upper`),
	"regexp":  setOf("count instr like match matches replace split_to_array split_to_table substr"),
	"date":    setOf("add bin format part sub subtract trunc"),
	"current": setOf("catalog database date query role schema schemas setting time timestamp user"),
	"to": setOf(`ascii base64 bin char date days hex json jsonb number oct regclass regnamespace regproc regprocedure
		regrole regtype seconds timestamp tsquery tsvector`),
	"has": setOf(`any_column_privilege column_privilege database_privilege foreign_data_wrapper_privilege
		function_privilege language_privilege parameter_privilege schema_privilege sequence_privilege server_privilege
		table_privilege tablespace_privilege type_privilege`),
	"st": setOf(`area asbinary asewkb asewkt asgeojson asmvt asmvtgeom astext azimuth boundary buffer centroid
		closestpoint collect contains convexhull coveredby covers crosses difference disjoint distance distance_sphere
		distancesphere dump dwithin endpoint envelope equals extent geogfromtext geometrytype geomfromewkt
		geomfromgeojson geomfromtext geomfromwkb intersection intersects isempty isvalid latitude length longitude
		makeenvelope makeline makepoint makevalid npoints overlaps perimeter point setsrid simplify srid startpoint
		tileenvelope touches transform union within x xmax xmin y ymax ymin z`),
	"pg": setOf(`column_size database_size indexes_size relation_size table_size tablespace_size total_relation_size
		collation_is_visible conversion_is_visible function_is_visible opclass_is_visible operator_is_visible
		opfamily_is_visible statistics_obj_is_visible table_is_visible ts_config_is_visible type_is_visible
		get_constraintdef get_expr get_function_arguments get_function_identity_arguments get_function_result
		get_functiondef get_indexdef get_keywords get_partition_constraintdef get_partkeydef get_ruledef
		get_serial_sequence get_statisticsobjdef get_statisticsobjdef_columns get_triggerdef get_userbyid get_viewdef
		stat_get_activity stat_get_backend_activity stat_get_backend_idset stat_get_backend_pid stat_get_blocks_fetched
		stat_get_blocks_hit stat_get_dead_tuples stat_get_last_analyze_time stat_get_last_autoanalyze_time
		stat_get_last_autovacuum_time stat_get_last_vacuum_time stat_get_live_tuples stat_get_numscans
		stat_get_tuples_deleted stat_get_tuples_fetched stat_get_tuples_inserted stat_get_tuples_returned
		stat_get_tuples_updated`),
}

// jsonFunctions return a new value, even those named for changing one.
var jsonFunctions = setOf(`agg agg_strict array array_append array_elements array_elements_text array_insert
	array_length arrayagg build_array build_object concat contains contains_path depth each each_text exists
	exists_all exists_any extract extract_path extract_path_text insert keys length merge merge_patch merge_preserve
	object object_agg object_keys objectagg overlaps path_exists path_match path_query path_query_array
	path_query_first populate_record populate_recordset pretty query quote remove replace scalar schema_valid search
	serialize set set_lax storage_size strip_nulls table to_record to_recordset to_tsvector type typeof unquote valid
	value`)

func isPureFunction(name string) bool {
	family, member, _ := strings.Cut(name, "_")
	return pureFunctions[name] || pureFamilies[family][member]
}

// escapingPrefixes begin the functions that a read-only transaction may not stop: the database's
// administrative ones, and those that reach files, other databases or the network.
var escapingPrefixes = []string{"pg_", "lo_", "dblink", "http", "sys_", "query_to_"}

func mayEscapeTransaction(function string) bool {
	begins := func(prefix string) bool { return strings.HasPrefix(function, prefix) }
	return slices.ContainsFunc(escapingPrefixes, begins)
}
