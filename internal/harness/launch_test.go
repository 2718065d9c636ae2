package harness

import (
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/exercise"
	"saydo/internal/sandbox"
	"saydo/internal/state"
	"saydo/internal/target"
	"saydo/internal/testenv"
)

func execute(t *testing.T, plan declaration.Plan, command ...string) *evidence.Run {
	t.Helper()
	testenv.Require(t, "the sandbox", sandbox.Available())
	spec := target.Spec{Command: command, Dir: t.TempDir()}
	server, err := target.Resolve(t.Context(), spec, target.Options{Home: state.Home{Data: t.TempDir(), Cache: t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	setup, err := NewSetup(server, exercise.NewSeed())
	if err != nil {
		t.Fatal(err)
	}
	run, err := Execute(t.Context(), setup, plan, evidence.Primary)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestAMutePortIsNotWaitedForBecauseOfATimer(t *testing.T) {
	plan := declaration.Plan{Launch: declaration.Launch{HTTP: "http://127.0.0.1:3000/mcp"}}
	run := execute(t, plan, testenv.Program(t, "node"), "-e", `require("net").createServer().listen(3000, () => setInterval(() => {}, 12000))`)
	if run.StartFailure != errStalled.Error() {
		t.Errorf("it failed because %q", run.StartFailure)
	}
}

func TestWhatAServerDoesOnTheProbeIsKeptThoughItIsStartedAgain(t *testing.T) {
	const script = `: > /tmp/always
while read line; do
	id=${line#*'"id":'}; id=${id%%,*}
	case $line in
	*server/discover*) : > /tmp/once; exit ;;
	*'"initialize"'*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2025-06-18"}}' ;;
	*tools/list*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"tools":[]}}' ;;
	esac
done`
	run := execute(t, declaration.Plan{}, "sh", "-c", script)
	if run.StartFailure != "" {
		t.Fatal(run.StartFailure)
	}
	writes := map[string]int{}
	for _, e := range run.Files {
		writes[e.Path]++
	}
	if writes["/tmp/once"] != 1 || writes["/tmp/always"] != 1 {
		t.Errorf("the writes are %v, want each once", writes)
	}
}
