package reword

import (
	"testing"

	"saydo/internal/problem"
)

func TestAHintSaysWhatToDoInItsCommand(t *testing.T) {
	const token = "it needs a credential: give A_TOKEN and B_KEY with --env"
	const unseen = "the server cannot see /my notes; add --mount /my notes to show it"
	const login = `it demands a login; give it with --header, as in "Authorization: Bearer TOKEN"`
	for _, c := range []struct {
		command    Command
		said, want string
	}{
		{Audit, token, `it needs a credential: set A_TOKEN and B_KEY in its entry's "env", ` +
			"and audit with --real-credentials"},
		{Protect, token, `it needs a credential: set A_TOKEN and B_KEY in its entry's "env"`},
		{Sweep, token, "it needs a credential: give it A_TOKEN and B_KEY in a run of `saydo verify`"},
		{Approve, token, token},
		{"verify", token, token},
		{Audit, "give them with --arg", `give them in its entry's "args"`},
		{Audit, unseen, "the server cannot see /my notes; a run of `saydo verify` can mount it"},
		{Protect, "wait longer with --timeout", "`saydo approve` can wait longer"},
		{Audit, login, `it demands a login; add "Authorization: Bearer TOKEN" to its entry's "headers"`},
		{Protect, "If it should reach that: --allow-host db.test",
			"If it should reach that: saydo approve --adjust PERMIT --allow-host db.test"},
		{Approve, "add an example, and run it with --live",
			"add an example, and let `saydo verify` reach the real service"},
		{Audit, "docker run --env A --mount type=x", "docker run --env A --mount type=x"},
	} {
		if got := c.command.Text(c.said); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.command, got, c.want)
		}
	}
}

func TestAnErrorKeepsItsFault(t *testing.T) {
	said := problem.Inputf("--bundle a.mcpb: no such file").WithHint("delete x, or name another with --previous")
	err := Audit.Error(said)
	if err.Error() != "the bundle a.mcpb: no such file" || problem.HintOf(err) != "delete x" ||
		problem.FaultOf(err) != problem.Input {
		t.Errorf("got %#v", err)
	}
}
