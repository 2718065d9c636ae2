package network

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/evidence"
	"saydo/internal/limits"
)

// expectSavable checks that a command is the same after it was saved and loaded.
func expectSavable(t *testing.T, command evidence.Command) {
	t.Helper()
	var loaded evidence.Command
	saved, err := json.Marshal(command)
	if err == nil {
		err = json.Unmarshal(saved, &loaded)
	}
	if diff := cmp.Diff(command, loaded); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if command.Document != "" && !json.Valid([]byte(command.Document)) {
		t.Errorf("%q is not JSON", command.Document)
	}
}

const pgLogin = "\x00\x00\x00\x09\x00\x03\x00\x00\x00"

func pgMessage(kind, body string) string {
	return kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + body
}

func mongoMessage(op int, body string) string {
	return string(slices.Concat(int32Bytes(mongoHeader+len(body)), int32Bytes(1), int32Bytes(0), int32Bytes(op))) + body
}

// mongoInsert is an insert whose document comes first, in a sequence, and which ends in a checksum.
func mongoInsert(text string) string {
	sequence := "documents\x00" + string(bsonDocument(bsonString("title", text)))
	command := string(bsonDocument(bsonString("insert", "notes"), bsonTrue("ordered")))
	sections := "\x01" + string(int32Bytes(4+len(sequence))) + sequence + "\x00" + command
	if len(text) > limits.ParsedBytes {
		sections = "\x00" + command + "\x01" + string(int32Bytes(4+len(sequence))) + sequence
	}
	return mongoMessage(mongoOpMsg, "\x01\x00\x00\x00"+sections+"csum")
}

func TestADialectRecordsWhatWasRunAndOwnsUpToTheRest(t *testing.T) {
	type commands = []evidence.Command
	long := strings.Repeat("a", 2*limits.ParsedBytes)
	for name, c := range map[string]struct {
		port   int
		sent   string
		want   commands
		parsed bool
	}{
		"prepared and never run": {5432, pgLogin + pgMessage("P", "s\x00DROP TABLE t\x00\x00\x00"), nil, true},
		"an unknown portal":      {5432, pgLogin + pgMessage("E", "p\x00"), commands{{Incomplete: true}}, true},
		"a function call":        {5432, pgLogin + pgMessage("F", "1234"), commands{{Incomplete: true}}, true},
		"half a message":         {5432, pgLogin + "Q\x00\x00\x01\x00DROP", nil, false},
		"bytes after the end":    {5432, pgLogin + pgMessage("X", "") + "more", nil, false},
		"not UTF-8":              {5432, pgLogin + pgMessage("Q", "a\xff\x00"), commands{{SQL: "a\uFFFD"}}, true},
		"a long query": {
			5432, pgLogin + pgMessage("Q", long), commands{{SQL: long[:limits.ParsedBytes], Incomplete: true}}, true,
		},
		"inline Redis": {6379, "DEL \"a\"\r\n", commands{{Words: []string{"DEL", "a"}}}, true},
		"broken Redis": {6379, "*2\r\n$3\r\nDEL\r\nnonsense\r\n", nil, false},
		"half a mail":  {25, "HELO a\r\nDATA\r\nDear", commands{{Words: []string{"HELO"}}}, false},
		"a long line": {
			25, "HELO a\r\nDATA\r\n" + long + ".\r\nQUIT\r\n", commands{{Words: []string{"HELO"}}}, false,
		},
		"a legacy find": {
			27017, mongoMessage(mongoOpQuery, "\x00\x00\x00\x00a.b\x00"), commands{{Incomplete: true}}, true,
		},
		"a sequence": {
			27017, mongoInsert("a"),
			commands{{Document: `{"insert":"notes","ordered":true,"documents":[{"title":"a"}]}`}}, true,
		},
	} {
		seen, _ := replay(t, c.port, strings.NewReader(c.sent))
		if diff := cmp.Diff(c.want, seen[0].Commands); len(seen) != 1 || diff != "" || seen[0].Parsed != c.parsed {
			t.Errorf("%s: %d exchanges, parsed %v\n%.500s", name, len(seen), seen[0].Parsed, diff)
		}
		for _, command := range seen[0].Commands {
			expectSavable(t, command)
		}
	}
}

func TestTheStartOfALongMongoCommandIsKept(t *testing.T) {
	seen, _ := replay(t, 27017, strings.NewReader(mongoInsert(strings.Repeat("a", 2*limits.ParsedBytes))))
	if got := seen[0].Commands[0]; !got.Incomplete || !strings.HasPrefix(got.Document, `{"insert":"notes"`) {
		t.Errorf("got %.200v", got)
	}
}

func TestRepeatingAPreparedStatementCannotFillTheMemory(t *testing.T) {
	text := strings.Repeat("a", limits.ParsedBytes/2)
	runs := 2 * limits.CommandBytes / len(text)
	sent := pgLogin + pgMessage("P", "\x00"+text+"\x00") + pgMessage("B", "\x00\x00") +
		strings.Repeat(pgMessage("E", "\x00"), runs)
	seen, _ := replay(t, 5432, strings.NewReader(sent))
	if got := seen[0].Commands; len(got) > runs/2+1 || !got[len(got)-1].Incomplete {
		t.Errorf("kept %d of %d commands", len(got), runs)
	}
}

func TestARedisTransactionGetsAnAnswerForEachCommand(t *testing.T) {
	_, answers := replay(t, 6379, strings.NewReader("MULTI\r\nSET a b\r\nDEL a\r\nEXEC\r\n"))
	if want := "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n+OK\r\n:1\r\n"; string(answers) != want {
		t.Errorf("got %q, want %q", answers, want)
	}
}

func TestADriverFindsTheVersionAndNoOptionalTypes(t *testing.T) {
	for query, want := range map[string]string{
		"select pg_catalog.version()":       "PostgreSQL 16.0",
		"SELECT oid, typarray FROM pg_type": "SELECT 0",
	} {
		_, answers := replay(t, 5432, strings.NewReader(pgLogin+pgMessage("Q", query+"\x00")))
		if !strings.Contains(string(answers), want) {
			t.Errorf("%s: got %q", query, answers)
		}
	}
}
