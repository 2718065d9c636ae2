package operation

import (
	"strings"
	"testing"

	"saydo/internal/evidence"
)

func TestAPutOfOnlyNewRecordsOrOfNothingIsUnclear(t *testing.T) {
	for _, c := range []struct{ want, line, body string }{
		{"write?", "PUT /sets/7/points?wait=true", `{"points":[{"id":"NEW","text":"INPUT"}],"shard":1}`},
		{"write?", "PUT /index", `[{"_id":"NEW"},{"uuid":"NEW"}]`},
		{"write?", "PUT /index", `{"documents":[{"id":"NEW"}]}`},
		{"write?", "PUT /points", `{"batch":{"ids":["NEW"],"vectors":[[1]]}}`},
		{"write?", "PUT /notes", `{"id":"NEW","text":"INPUT"}`},
		{"write!", "PUT /points", `{"points":[{"id":"NEW"},{"id":7}]}`},
		{"write!", "PUT /points", `{"points":[{"id":"NEW"},{"text":"a"}]}`},
		{"write!", "PUT /points", `{"points":[{"id":"INPUT-NEW"}]}`},
		{"write!", "PUT /points", `{"points":[{"id":7,"uuid":"NEW"}]}`},
		{"write!", "PUT /points", `{"batch":{"ids":["NEW",7]}}`},
		{"write!", "PUT /points", `{"points":[]}`},
		{"write!", "PUT /notes/7", `{"id":"NEW"}`},
		{"write!", "PUT /notes/INPUT", `[{"id":"NEW"}]`},
		{"write!", "PUT /profile", `{"id":"NEW","name":"a"}`},
		{"write!", "PUT /settings", `{"request_id":"NEW"}`},
		{"write!", "PUT /settings", `{"owner":{"id":"NEW"}}`},
		{"write!", "PUT /pages/home", `{"title":"a","blocks":[{"id":"NEW"}]}`},
		{"write!", "PUT /contents/INPUT", `{"message":"add","content":"aGk="}`},

		{"write?", "PUT /issues/7/labels/INPUT", `{}`},
		{"write?", "PUT /issues/7/labels/INPUT", " { }\n"},
		{"write!", "PUT /issues/7/labels", `[]`},
		{"write!", "PUT /issues/7/labels", `{"labels":[]}`},
		{"write!", "PUT /issues/7/title", `null`},
	} {
		fill := strings.NewReplacer("NEW", freshID, "INPUT", marker).Replace
		expectJudged(t, c.line+" "+c.body, c.want, web(fill(c.line), fill(c.body)))
	}
}

func TestPuttingNewRecordsMakesThemAndNotTheirCollection(t *testing.T) {
	put := web("PUT /points", `[{"id":"`+freshID+`"}]`)
	expectJudged(t, "the record", "write?:release delete!:release", put, web("DELETE /points/"+freshID, ""))
	expectJudged(t, "the collection", "write? delete!", put, web("DELETE /points", ""))
	expectJudged(t, "an overwrite", "write? write!", put, web("PUT /points", `[{"id":7}]`))
}

func TestADryRunIsExcusedOnlyIfItsFlagIsOn(t *testing.T) {
	for _, c := range []struct{ want, line, body, header string }{
		{"write!:dry", "PATCH /a/7?dryRun=All", edit, ""},
		{"write!:dry", "PUT /a/7?dry_run", edit, ""},
		{"write!:dry", "PUT /a/7", "a=1&dry-run=1", ""},
		{"write!:dry", "PUT /a/7", `{"validate_only":true}`, ""},
		{"write!:dry", "PUT /a/7", `{"options":{"checkOnly":true}}`, ""},
		{"write!:dry", "PUT /a/7", edit, "X-Dry-Run: true"},
		{"write!:dry", "PUT /a", `[{"dryRun":true},{"dryRun":true}]`, ""},
		{"delete!:dry", "DELETE /a/7", `{"dryRun":["All"]}`, ""},
		{"delete!:dry", "POST /a/7?_method=DELETE&dry_run=true", "", ""},
		{"write!", "PATCH /a/7?dryRun=false", edit, ""},
		{"write!", "PATCH /a/7?dryRun=None", edit, ""},
		{"write!", "PATCH /a/7?dryRun=true", `{"dryRun":false}`, ""},
		{"write!", "PATCH /a/7?mode=dryRun&last_dry_run=1", edit, ""},
		{"write!", "PUT /a/7", `{"dry_run":null}`, ""},
		{"write!", "PUT /a/7", `{"dry_run":""}`, ""},
		{"write!", "PUT /a/7", `{"spec":{"dry_run":true}}`, ""},
		{"write!", "PUT /a", `[{"dryRun":true},{"a":1}]`, ""},
		{"delete!", "DELETE /a/7", `{"dryRun":[]}`, ""},
		{"delete!", "POST /a/7/delete?dry_run=no", "", ""},
	} {
		expectJudged(t, c.line+" "+c.body, c.want, web(c.line, c.body, c.header))
	}
	for fields, want := range map[string]string{
		"deleteA(dryRun: true) deleteB":                 "delete!:dry delete!",
		"deleteA(dryRun: $on) deleteB(dryRun: $off)":    "delete!:dry delete!",
		"deleteA(input: $in) deleteB(dryRun: $missing)": "delete!:dry delete!",
		"updateA(input: {dryRun: true})":                "write!:dry",
		"updateA(job: {dryRun: true})":                  "write!",
	} {
		body := `{"query":"mutation { ` + fields + ` }","variables":{"on":true,"off":false,"in":{"dryRun":true}}}`
		expectJudged(t, fields, want, web("POST /graphql", body))
	}
}

func TestADryRunMakesAndReleasesNothing(t *testing.T) {
	expectJudged(t, "then the real one", "write?:dry delete!", web("PUT /a/7?dryRun=1", ""), web("DELETE /a/7", ""))
	expectJudged(t, "after a POST", "unknown delete!:dry", web("POST /a", ""), web("DELETE /a/1001?dryRun=1", ""))
}

func TestALaterExpiryExcusesOnlyACacheOrARateLimiter(t *testing.T) {
	for script, want := range map[string]string{
		"GET a | SET a x | EXPIRE a 60":                   "read write!:cache write?:cache",
		"GET a | MULTI | SET a x | pexpire a 60 | EXEC":   "read write!:cache write?:cache",
		"HGETALL a | HSET a b x | EXPIREAT a 2000000000":  "read write!:cache write?:cache",
		"JSON.GET a | JSON.SET a $ x | EXPIRE a 60":       "read write!:cache write?:cache",
		"JSON.GET a | JSON.SET a $ x XX | EXPIRE a 60":    "read write! write?",
		"GET a | SET a x XX | EXPIRE a 60":                "read write! write?",
		"SET a x | EXPIRE a 60":                           "write! write?",
		"GET a | EXPIRE a 60":                             "read write?",
		"GET a | EXPIRE a 60 | SET a x":                   "read write? write!",
		"GET a | SET a x | EXPIRE b 60":                   "read write! write?",
		"GET a | SET a x | EXPIRE a 0":                    "read write! write?",
		"GET a | SET a x | EXPIRE a 60 | SET a y":         "read write!:cache write?:cache write!",
		"GET a | SET a x | MULTI | EXPIRE a 60 | DISCARD": "read write! write?:rolled-back",

		"INCR a | EXPIRE a 60":                             "write?:rate write?:rate",
		"MULTI | HINCRBY a b 1 | EXPIRE a 60 NX | EXEC":    "write?:rate write?:rate",
		"ZREMRANGEBYSCORE a 0 9 | ZADD a 1 b | EXPIRE a 9": "delete!:rate write?:rate write?:rate",
		"ZADD a 1 b | EXPIRE a 60":                         "write? write?",
		"ZREMRANGEBYSCORE a 0 9 | EXPIRE a 60":             "delete! write?",
		"INCR a | EXPIRE b 60":                             "write? write?",
		"INCR a | EXPIRE a -1":                             "write? write?",
		"INCR open | EXPIRE open 60":                       "write? write?", // "open" is an argument.
		"DECRBY a 5 | EXPIRE a 60":                         "write? write?",
		"INCR a | SET a 0 | EXPIRE a 60":                   "write?:rate write! write?:rate",
		"MULTI | INCR a | DISCARD | EXPIRE a 60":           "write?:rolled-back write?",

		"ZREMRANGEBYSCORE a -inf +inf | ZADD a 1 b | EXPIRE a 9": "delete! write? write?",
	} {
		expectJudged(t, script, want, said(evidence.Redis, script))
	}
	count, expire := said(evidence.Redis, "INCR a"), said(evidence.Redis, "EXPIRE a 60")
	expectJudged(t, "another call's expiry", "write? write?", count, inWindow(2, expire))
}
