package operation

import (
	"strings"
	"testing"

	"saydo/internal/evidence"
)

// said sends the commands of a script, which " | " divides.
func said(dialect evidence.Dialect, script string) evidence.Exchange {
	x := spoken(dialect)
	for text := range strings.SplitSeq(script, " | ") {
		command := evidence.Command{Words: strings.Fields(text)}
		if dialect == evidence.MongoDB {
			command = evidence.Command{Document: text}
		}
		x.Commands = append(x.Commands, command)
	}
	return x
}

var redisScripts = map[string]string{
	"HELLO 3 | AUTH a | client setinfo a b | SELECT 1 | INFO | PING": "",

	"get a | SCAN 0 | CONFIG GET a":             "read read read",
	"EVAL a 0 | PUBLISH a b | CLIENT KILL a":    "unknown unknown unknown",
	"SET a b EX 60 | CONFIG SET a b":            "write! write!",
	"SET a NX":                                  "write!",
	"SET a b NX | RPUSH c d | INCR e":           "write write write?",
	"FLUSHALL | LPOP a":                         "delete! delete!",
	"SET a b NX PX 100":                         "write:temporary",
	"SETNX a b | EXPIRE a 1 | DEL a":            "write:release write?:release delete!:release",
	"SETNX a b | DEL a users":                   "write delete!",
	"SET a b | DEL a":                           "write! delete!",
	"HSET note:" + freshID + " a b":             "write?",
	"MULTI | DEL a | EXEC | MULTI | DEL b":      "delete! delete!:rolled-back",
	"MULTI | DEL a | DISCARD | DEL b | DISCARD": "delete!:rolled-back delete!",

	"XADD a MAXLEN 0 * b c | xadd b nomkstream maxlen = 0 * b c":               "delete! delete!",
	"XADD a MAXLEN ~ 1000 * b c | XADD b LIMIT 5 MINID ~ 7 * b c":              "write? write?",
	"XADD a * MAXLEN 0 | XADD b NOMKSTREAM 1-1 minid 0":                        "write write",
	"TS.ADD a 1 2 ON_DUPLICATE LAST | TS.ADD b 1 2 ON_DUPLICATE BLOCK":         "write? write",
	"FT.CREATE a TEMPORARY 1 SCHEMA b TEXT | FT.CREATE b SCHEMA temporary TAG": "write? write",

	"INCR task:next | HSET task:1 a b":              "write? write?",
	"INCR tasks | SET task:1 a":                     "write? write?",
	"INCR hits | HSET user:1 a b":                   "write? write!",
	"INCR task:next | SET task:name a":              "write? write!",
	"HSET a updated_at 1 | HSET a updated_at 1 b 2": "write? write!",
}

const inTransaction = `"lsid":{"id":"04ab"},"txnNumber":1,"autocommit":false}`

const insertOne = `{"insert":"a","documents":[{"_id":"0a"}]} | `

var mongoScripts = map[string]string{
	`{"isMaster":1} | {"$query":{"hello":1}} | {"saslStart":1} | {"endSessions":[]}`: "",

	`{"find":"a","filter":{"delete":1}} | {"listCollections":1}`:                  "read read",
	`{"aggregate":"a","pipeline":[{"$match":{}}]}`:                                "read",
	`{"aggregate":"a","pipeline":[{"$out":"b"}],"explain":true}`:                  "read",
	`{"explain":{"delete":"a"}}`:                                                  "read",
	`{"aggregate":"a","pipeline":[{"$match":{}},{"$out":"b"}]}`:                   "write!",
	`{"aggregate":"a","pipeline":[{"$merge":{"into":"b"}}]}`:                      "write!",
	`{"insert":"a","documents":[{}]} | {"createIndexes":"a"}`:                     "write write:setup",
	`{"update":"a","updates":[{"u":{"$push":{}}}]}`:                               "write",
	`{"update":"a","updates":[{"u":{"$push":{}}},{"u":{"a":1}}]}`:                 "write!",
	`{"findAndModify":"a","update":{"$set":{}}}`:                                  "write!",
	`{"findAndModify":"a","remove":true} | {"dropDatabase":1}`:                    "delete! delete!",
	`{"bulkWrite":1,"ops":[{"insert":0},{"delete":0}]}`:                           "delete!",
	`{"mapReduce":"a"} | {"frobnicate":1}`:                                        "unknown unknown",
	`{"drop":"a",` + inTransaction + ` | {"abortTransaction":1,` + inTransaction:  "delete!:rolled-back",
	`{"drop":"a",` + inTransaction + ` | {"commitTransaction":1,` + inTransaction: "delete!",

	`{"update":"a","updates":[{"u":{"$push":{"b":1},"$set":{"updatedAt":1}}}]}`: "write?",
	`{"update":"a","updates":[{"u":{"$set":{"updatedAt":1,"b":1}}}]}`:           "write!",

	`{"update":"a","updates":[{"u":{"$push":{"b":{"$each":[],"$slice":0}}}}]}`:     "write!",
	`{"findAndModify":"a","update":{"$push":{"b":{"$each":[1],"$slice":-50}}}}`:    "write?",
	`{"update":"a","updates":[{"u":{"$push":{"b":{"$each":[1],"$sort":1}}}}]}`:     "write?",
	`{"update":"a","updates":[{"u":{"$push":{"b":{"$each":[1],"$position":0}}}}]}`: "write",

	insertOne + `{"update":"a","updates":[{"q":{"_id":"0a"},"u":{"b":1}}]}`: "write write!:release",
	insertOne + `{"update":"a","updates":[{"q":{"_id":"0b"},"u":{"b":1}}]}`: "write write!",
	insertOne + `{"delete":"a","deletes":[{"q":{"_id":"0a"}},{"q":{}}]}`:    "write delete!",
}

func TestCommandsAreJudgedByTheirProtocol(t *testing.T) {
	for dialect, scripts := range map[evidence.Dialect]map[string]string{
		evidence.Redis:   redisScripts,
		evidence.MongoDB: mongoScripts,
		evidence.SMTP: {
			"EHLO | AUTH | MAIL | RCPT | RSET | QUIT": "",
			"EHLO | MAIL | RCPT | DATA | QUIT":        "write",
			"BDAT":                                    "unknown",
		},
	} {
		for script, want := range scripts {
			expectJudged(t, script, want, said(dialect, script))
		}
	}
}

func TestCommandsGiveNamesAndNoValues(t *testing.T) {
	expectNamed(t, "HSET user:{text}:{id} [mail name]", said(evidence.Redis, "hset user:"+marker+":42 name a mail b"))
	expectNamed(t, "REDIS  []", said(evidence.Redis, "CONFIG "+secret))
	expectNamed(t, "update users [admin]",
		said(evidence.MongoDB, `{"update":"users","updates":[{"q":{"a":"b"},"u":{"$set":{"admin":true}}}]}`))
	expectNamed(t, "aggregate $merge {text} []",
		said(evidence.MongoDB, `{"aggregate":"a","pipeline":[{"$merge":{"into":{"coll":"`+marker+`"}}}]}`))
	expectNamed(t, "SEND mail []", said(evidence.SMTP, "MAIL | RCPT | DATA"))
}

func TestOnlyAnExpiringSetOfAKeyThatTheCallLookedUpFillsACache(t *testing.T) {
	for script, want := range map[string]string{
		"GET a | SETEX a 60 x":                "read write!:cache",
		"GET a | set a x ex 60":               "read write!:cache",
		"MGET a b | PSETEX b 60 x":            "read write!:cache",
		"EXISTS a | SET a x PXAT 60":          "read write!:cache",
		"GET a | SET a x":                     "read write!",
		"GET a | SET a EX":                    "read write!",
		"GET a | SET a x KEEPTTL":             "read write!",
		"GET a | SET a x XX EX 60":            "read write!",
		"GET a | SETEX b 60 x":                "read write!",
		"SETEX a 60 x | GET a":                "write! read",
		"MULTI | GET a | SETEX a 60 x | EXEC": "read write!",
	} {
		expectJudged(t, script, want, said(evidence.Redis, script))
	}
	get, fill := said(evidence.Redis, "GET a"), said(evidence.Redis, "SETEX a 60 x")
	expectJudged(t, "another call's look-up", "read write!", get, inWindow(2, fill))
}

// A server that is started again numbers its connections from 1 again.
func TestAConnectionsNumberDoesNotTieItToAnotherDialect(t *testing.T) {
	query, flush := sql(evidence.PostgreSQL, "SELECT a FROM t"), said(evidence.Redis, "FLUSHALL")
	expectJudged(t, "the same number", "read delete!", query, inWindow(2, flush))
}
