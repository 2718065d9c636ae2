package declare

import (
	"slices"
	"strings"
	"testing"
)

func TestDraftedPathsAreAsTightAsWillHoldNextTime(t *testing.T) {
	for seen, want := range map[string]string{
		"/home/agent/.app/ /home/agent/.app/state.json":               "${HOME}/.app/state.json",
		"/home/agent/.app/":                                           "${HOME}/.app",
		"/home/agent/.app/logs/2026-01-02.log /home/agent/.app/logs/": "${HOME}/.app/logs",
		"/tmp/tmpk3x/part":                                            "${TMPDIR}",
		"/workspace/o/a /workspace/o/b /workspace/o/c /workspace/o/d": "${WORKSPACE}/o",
		"/home/agent/a /home/agent/b /home/agent/c /home/agent/d":     "${HOME}/a ${HOME}/b ${HOME}/c ${HOME}/d",
		"/workspace/notes.sqlite3":                                    "${WORKSPACE}/notes.sqlite3",
	} {
		paths := map[string]bool{}
		for p := range strings.FieldsSeq(seen) {
			paths[p] = true
		}
		if got := trees(paths); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %s", seen, got, want)
		}
	}
}
