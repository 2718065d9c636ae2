package simulate

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/evidence"
	"saydo/internal/judge/operation"
	"saydo/internal/limits"
)

// A transcript is what a backend made of one connection.
type transcript struct {
	unread   io.Reader
	answers  string
	commands []evidence.Command
	// parsed says that the backend made sense of every byte that it read.
	parsed bool
}

func (s *transcript) Read(p []byte) (int, error) {
	n, err := s.unread.Read(p)
	s.parsed = s.parsed && n == 0
	return n, err
}

func serve(t *testing.T, backend Backend, sent string) *transcript {
	t.Helper()
	s := &transcript{unread: strings.NewReader(sent)}
	var out strings.Builder
	backend.Serve(&Conn{
		In:     bufio.NewReader(s),
		Out:    &out,
		Record: func(c evidence.Command) { s.commands = append(s.commands, c) },
		Parsed: func() { s.parsed = true },
	})
	s.answers = out.String()
	for _, command := range s.commands {
		expectSavable(t, command)
	}
	return s
}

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

func nameOf(d *Dialect) evidence.Dialect {
	if d == nil {
		return ""
	}
	return d.Name
}

func TestEveryDialectHasAReaderInPackageOperation(t *testing.T) {
	// With no reader, even a connection that ran nothing is an unknown operation.
	hasReader := func(name evidence.Dialect) bool {
		idle := evidence.Exchange{Protocol: evidence.TCP, Dialect: name}
		return len(operation.Of(&evidence.Run{Traffic: []evidence.Exchange{idle}})[0]) == 0
	}
	for _, d := range dialects {
		if !hasReader(d.Name) {
			t.Errorf("%s has no row in the table dialects of internal/judge/operation", d.Name)
		}
	}
	if hasReader("gopher") {
		t.Error("this test can no longer tell that a reader is missing")
	}
}

func TestUnmistakableBytesOutrankThePort(t *testing.T) {
	for _, c := range []struct {
		first string
		port  int
		want  evidence.Dialect
	}{
		{pgLogin, 6379, evidence.PostgreSQL},
		{mongoInsert("a"), 7000, evidence.MongoDB},
		{"*1\r\n$4\r\nPING\r\n", 7000, evidence.Redis},
		{"EHLO a\r\n", 6379, evidence.SMTP},
		{"PING\r\n", 6379, evidence.Redis},
		{"PING\r\n", 7000, ""},
		{"PING\r\n", 3306, ""},
	} {
		if got := nameOf(Recognise([]byte(c.first), c.port)); got != c.want {
			t.Errorf("%q on port %d: got %q, want %q", c.first, c.port, got, c.want)
		}
	}
}

func TestAGreetingGoesByThePortAndMayWaitForTLS(t *testing.T) {
	for _, c := range []struct {
		port   int
		secure bool
		want   evidence.Dialect
	}{
		{3306, false, evidence.MySQL},
		{25, false, evidence.SMTP},
		{465, true, evidence.SMTP},
		{465, false, ""},
		{5432, false, ""},
		{7000, false, ""},
	} {
		if got := nameOf(Greeter(c.port, c.secure)); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestADialectRecordsWhatWasRunAndMarksTheRestAsUnread(t *testing.T) {
	type commands = []evidence.Command
	long := strings.Repeat("a", 2*limits.ParsedBytes)
	for name, c := range map[string]struct {
		backend Backend
		sent    string
		want    commands
		parsed  bool
	}{
		"prepared and never run": {postgres{}, pgLogin + pgMessage("P", "s\x00DROP TABLE t\x00\x00\x00"), nil, true},
		"an unknown portal":      {postgres{}, pgLogin + pgMessage("E", "p\x00"), commands{{Incomplete: true}}, true},
		"a function call":        {postgres{}, pgLogin + pgMessage("F", "1234"), commands{{Incomplete: true}}, true},
		"half a message":         {postgres{}, pgLogin + "Q\x00\x00\x01\x00DROP", nil, false},
		"bytes after the end":    {postgres{}, pgLogin + pgMessage("X", "") + "more", nil, false},
		"not UTF-8":              {postgres{}, pgLogin + pgMessage("Q", "a\xff\x00"), commands{{SQL: "a\uFFFD"}}, true},
		"a long query": {
			postgres{}, pgLogin + pgMessage("Q", long),
			commands{{SQL: long[:limits.ParsedBytes], Incomplete: true}}, true,
		},
		"inline Redis": {redis{}, "DEL \"a\"\r\n", commands{{Words: []string{"DEL", "a"}}}, true},
		"broken Redis": {redis{}, "*2\r\n$3\r\nDEL\r\nnonsense\r\n", nil, false},
		"half a mail":  {smtp{}, "HELO a\r\nDATA\r\nDear", commands{{Words: []string{"HELO"}}}, false},
		"a long line": {
			smtp{}, "HELO a\r\nDATA\r\n" + long + ".\r\nQUIT\r\n", commands{{Words: []string{"HELO"}}}, false,
		},
		"a legacy find": {
			mongo{}, mongoMessage(mongoOpQuery, "\x00\x00\x00\x00a.b\x00"), commands{{Incomplete: true}}, true,
		},
		"a sequence": {
			mongo{}, mongoInsert("a"),
			commands{{Document: `{"insert":"notes","ordered":true,"documents":[{"title":"a"}]}`}}, true,
		},
	} {
		seen := serve(t, c.backend, c.sent)
		if diff := cmp.Diff(c.want, seen.commands); diff != "" || seen.parsed != c.parsed {
			t.Errorf("%s: parsed %v\n%.500s", name, seen.parsed, diff)
		}
	}
}

func TestTheStartOfALongMongoCommandIsKept(t *testing.T) {
	seen := serve(t, mongo{}, mongoInsert(strings.Repeat("a", 2*limits.ParsedBytes)))
	if got := seen.commands[0]; !got.Incomplete || !strings.HasPrefix(got.Document, `{"insert":"notes"`) {
		t.Errorf("got %.200v", got)
	}
}

func TestARedisTransactionGetsAnAnswerForEachCommand(t *testing.T) {
	answers := serve(t, redis{}, "MULTI\r\nSET a b\r\nDEL a\r\nEXEC\r\n").answers
	if want := "+OK\r\n+QUEUED\r\n+QUEUED\r\n*2\r\n+OK\r\n:1\r\n"; answers != want {
		t.Errorf("got %q, want %q", answers, want)
	}
}

func TestADriverFindsTheVersionAndNoOptionalTypes(t *testing.T) {
	for query, want := range map[string]string{
		"select pg_catalog.version()":       "PostgreSQL 16.0",
		"SELECT oid, typarray FROM pg_type": "SELECT 0",
	} {
		answers := serve(t, postgres{}, pgLogin+pgMessage("Q", query+"\x00")).answers
		if !strings.Contains(answers, want) {
			t.Errorf("%s: got %q", query, answers)
		}
	}
}

func TestRedisAnswersHaveTheirCommandsTypes(t *testing.T) {
	const ping, del = "*1\r\n$4\r\nping\r\n", "*2\r\n$3\r\nDEL\r\n$1\r\na\r\n"
	const setToLineBreak = "*3\r\n$3\r\nSET\r\n$1\r\na\r\n$2\r\n\r\n\r\n"
	answers := serve(t, redis{}, ping+del+setToLineBreak).answers
	if want := "+PONG\r\n:1\r\n+OK\r\n"; answers != want {
		t.Errorf("got %q, want %q", answers, want)
	}
}

func FuzzNoDialectEchoesItsInput(f *testing.F) {
	const marker = "zqMarkerVxkw"
	f.Add("\x02\x00\x00\x00\x16?")
	f.Add(pgLogin + pgMessage("P", "\x00$1\x00") + pgMessage("D", "S\x00"))
	f.Add("AUTH LOGIN\r\n")
	f.Fuzz(func(t *testing.T, sent string) {
		for _, d := range dialects {
			if strings.Contains(serve(t, d.Backend, sent+marker).answers, marker) {
				t.Errorf("%s echoed its input", d.Name)
			}
		}
	})
}
