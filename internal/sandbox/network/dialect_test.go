package network

import (
	"encoding/binary"
	"strings"
	"testing"

	"saydo/internal/limits"
)

const pgLogin = "\x00\x00\x00\x09\x00\x03\x00\x00\x00"

func pgMessage(kind, body string) string {
	return kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + body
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

func TestAStreamIsParsedOnlyIfItsDialectUnderstoodEveryByte(t *testing.T) {
	query := pgLogin + pgMessage("Q", "SELECT 1\x00")
	for sent, parsed := range map[string]bool{
		query:                               true,
		query + "Q\x00\x00\x01\x00DROP":     false,
		query + pgMessage("X", "") + "more": false,
	} {
		seen, _ := replay(t, 5432, strings.NewReader(sent))
		if len(seen) != 1 || seen[0].Parsed != parsed || string(seen[0].Body) != sent || len(seen[0].Commands) != 1 {
			t.Errorf("%q: got %+v", sent, seen)
		}
	}
}
