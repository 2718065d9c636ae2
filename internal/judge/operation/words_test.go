package operation

import (
	"testing"

	"saydo/internal/evidence"
)

// The vectors here come in pairs: one with a word of the named list, and a neighbour without.

func TestAListedWordChangesHowARequestIsJudged(t *testing.T) {
	sts := func(action string) evidence.Exchange {
		return with(web("POST /", "Action="+action), func(x *evidence.Exchange) { x.Host = "sts.amazonaws.com" })
	}
	aws := func(action string) evidence.Exchange { return web("POST /", "{}", "X-Amz-Target: DB."+action) }
	for _, c := range []struct {
		list, want string
		x          evidence.Exchange
	}{
		{"bareVerbs", "write?", web("POST /items/7/upsert", "")},
		{"bareVerbs", "unknown", web("POST /items/7/convert", "")},
		{"verbPhrases", "write!", web("POST /index/_update_by_query", "")},
		{"verbPhrases", "unknown", web("POST /index/_update_query", "")},
		{"awsVerbs", "write!", aws("UpdateItem")},
		{"awsVerbs", "unknown", aws("TranslateItem")},
		{"persistedMembers", "unknown", web("GET /graphql?documentId=a&variables={}", "")},
		{"persistedMembers", "read", web("GET /graphql?document=a&variables={}", "")},
		{"tokenActions", "unknown:token", sts("AssumeRole")},
		{"tokenActions", "unknown", sts("DecodeMessage")},
	} {
		expectJudged(t, c.list+": "+c.x.URL+" "+string(c.x.Body), c.want, c.x)
	}
}

func TestAnArgumentInAMemberForSearchesIsNotReadAsSQL(t *testing.T) {
	const body = `{"sql":"select a from t","query":"open"}` // "open" is one of the call's arguments.
	expectNamed(t, "SELECT t [a]; POST /query [query sql]", web("POST /query", body))
	expectNamed(t, "SELECT t [a]; SQL  []", web("POST /query", `{"sql":"select a from t","stmt":"open"}`))
}

func TestATransientIsReleasedOnlyAfterOneOfItsKindWasOpened(t *testing.T) {
	for _, name := range []string{"pit", "cursor", "lease", "session"} {
		end := web("DELETE /"+name, "")
		expectJudged(t, name, "unknown delete!:release", web("POST /"+name, ""), end)
		expectJudged(t, name+", not opened", "unknown delete!", web("POST /items", ""), end)
	}
}

func TestAListedWordChangesHowACommandIsJudged(t *testing.T) {
	const insert = "INSERT INTO t (id) VALUES (1) | "
	redis := func(script string) evidence.Exchange { return said(evidence.Redis, script) }
	mongo := func(script string) evidence.Exchange { return said(evidence.MongoDB, script) }
	postgres := func(script string) evidence.Exchange { return sql(evidence.PostgreSQL, script) }
	for _, c := range []struct {
		list, want string
		x          evidence.Exchange
	}{
		{"mongoKinds", "write? write!", mongo(`{"collMod":"a"} | {"renameCollection":"a"}`)},
		{"mongoKinds", "unknown", mongo(`{"compact":"a"}`)},
		{"mongoOperators", "write?", mongo(`{"update":"a","updates":[{"u":{"$inc":{"n":1}}}]}`)},
		{"mongoOperators", "write!", mongo(`{"update":"a","updates":[{"u":{"$mul":{"n":0}}}]}`)},
		{"sequenceWords", "write? write?", redis("INCR next_id | SET task:1 a")},
		{"sequenceWords", "write? write!", redis("INCR visits | SET task:1 a")},
		{"writingFunctions", "write!", postgres("SELECT lo_put(1, 0, 'a')")},
		{"writingFunctions", "unknown", postgres("SELECT lo_get(1)")},
		{"sqlVerbs", "write!", postgres("REVOKE ALL ON t FROM u")},
		{"sqlVerbs", "unknown", postgres("CLUSTER t")},
		{"alterActions", "write!", postgres("ALTER TABLE t RENAME TO u")},
		{"alterActions", "write?", postgres("ALTER TABLE t OWNER TO u")},
		{"trueWords", "delete!:refused", postgres("SET default_transaction_read_only = on | TRUNCATE t")},
		{"trueWords", "delete!", postgres("SET default_transaction_read_only = off | TRUNCATE t")},
		{"conditionEnds", "write delete!:release", postgres(insert + "DELETE FROM t WHERE id = 1 RETURNING a OR b")},
		{"conditionEnds", "write delete!", postgres(insert + "DELETE FROM t WHERE id = 1 AND a OR b")},
		{"assignmentEnds", "write?", postgres("UPDATE t SET read_at = now() WHERE a")},
		{"assignmentEnds", "write!", postgres("UPDATE t SET read_at = now() - a")},
	} {
		expectJudged(t, c.list, c.want, c.x)
	}
}

func TestAListedWordChangesWhatIsTakenForAName(t *testing.T) {
	expectNamed(t, "SCAN  []; GET a []", said(evidence.Redis, "SCAN a | GET a"))
	expectNamed(t, "HGET a [b]; LINDEX a []", said(evidence.Redis, "HGET a b | LINDEX a b"))
	expectNamed(t, "SELECT t [a]", sql(evidence.PostgreSQL, "SELECT NULL, a FROM ONLY t ORDER BY b, c"))
}
