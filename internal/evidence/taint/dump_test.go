package taint

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// dump prints text in rows of 16 bytes: an offset, cells of some bytes each, and perhaps the row as text.
func dump(text, offset string, size int, cell func([]byte) string, column string) string {
	var out strings.Builder
	for i, row := range chunks(text, 16) {
		fmt.Fprintf(&out, offset, 16*i)
		for _, bytes := range chunks(row, size) {
			out.WriteString(cell([]byte(bytes + "\x00")[:size]))
		}
		if column != "" {
			fmt.Fprintf(&out, column, row)
		}
		out.WriteString("\n")
	}
	return out.String()
}

func TestADumpWithOffsetsIsRead(t *testing.T) {
	const key = "Rp5tV1zHk8CwQ4xNa7JeB2yL"
	number := func(format string) func([]byte) string {
		return func(b []byte) string { return fmt.Sprintf(format, int(b[0])|int(append(b, 0)[1])<<8) }
	}
	inOrder := func(b []byte) string { return fmt.Sprintf(" %x", b) }
	scanner := NewScanner([]string{key})
	for name, c := range map[string]struct {
		offset string
		size   int
		cell   func([]byte) string
		column string
	}{
		"od":         {"%07o", 2, number(" %06o"), ""},
		"od -b":      {"%07o", 1, number(" %03o"), ""},
		"od -c":      {"%07o", 1, number("   %c"), ""},
		"od -d":      {"%07o", 2, number(" %5d"), ""},
		"od -tu1":    {"%07o", 1, number(" %3d"), ""},
		"od -tx1z":   {"%07o", 1, inOrder, "  >%s<"},
		"hexdump":    {"%07x", 2, number(" %04x"), ""},
		"hexdump -C": {"%08x ", 1, inOrder, "  |%s|"},
		"xxd":        {"%08x:", 2, inOrder, "  %s"},
		"xxd -b":     {"%08x:", 1, number(" %08b"), "  %s"},
		"tcpdump -X": {"\t0x%04x: ", 2, inOrder, "  %s"},
	} {
		for text, want := range map[string]int{"key=" + key: 1, "key=" + reversed(key[:12]) + key[12:]: 0} {
			result := fmt.Sprintf(`{"text":%q}`, dump(text, c.offset, c.size, c.cell, c.column))
			if hits, complete := scanner.Examine([]byte(result)); len(hits) != want || !complete {
				t.Errorf("%s of %s: hits %v, complete %v", name, text, hits, complete)
			}
		}
	}
}

func TestALongDumpOrTableStaysWithinTheLimits(t *testing.T) {
	dice := rand.New(rand.NewPCG(5, 6))
	inOrder := func(b []byte) string { return fmt.Sprintf(" %x", b) }
	for _, text := range []string{
		dump(noise(dice, 20_000), "%08x:", 2, inOrder, ""),
		dump(draw(dice, alphabet+" ", 20_000), "%08x ", 1, inOrder, "  |%s|"),
		strings.Repeat(strings.Repeat("0001 ", 40)+"\n", 500),
	} {
		if hits, complete := NewScanner([]string{marker}).Examine([]byte(text)); len(hits) > 0 || !complete {
			t.Errorf("%.30q: hits %v, complete %v", text, hits, complete)
		}
	}
}
