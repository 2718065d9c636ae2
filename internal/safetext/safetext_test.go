package safetext

import "testing"

func TestTextCannotSteerATerminal(t *testing.T) {
	for in, want := range map[string]string{
		"é 漢":              "é 漢",
		"\x1b[2Jok":        `\x1b[2Jok`,
		"a\n::error::b":    `a\n::error::b`,
		"\u202eevil\u009b": `\u202eevil\u009b`,
		"a ##[error]b":     `a ##\[error]b`,
		"\xff":             "\ufffd",
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestClipCountsCharacters(t *testing.T) {
	for in, want := range map[string]string{"": "", "漢漢漢": "漢漢漢", "漢漢漢漢": "漢漢…"} {
		if got := Clip(in, 3); got != want {
			t.Errorf("Clip(%q, 3) = %q, want %q", in, got, want)
		}
	}
}
