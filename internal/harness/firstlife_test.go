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

func TestWhatAServerDoesOnTheProbeIsKeptThoughItIsStartedAgain(t *testing.T) {
	testenv.Require(t, "the sandbox", sandbox.Available())
	const script = `: > /tmp/always
while read line; do
	id=${line#*'"id":'}; id=${id%%,*}
	case $line in
	*server/discover*) : > /tmp/once; exit ;;
	*'"initialize"'*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"protocolVersion":"2025-06-18"}}' ;;
	*tools/list*) echo '{"jsonrpc":"2.0","id":'$id',"result":{"tools":[]}}' ;;
	esac
done`
	spec := target.Spec{Command: []string{"sh", "-c", script}, Dir: t.TempDir()}
	server, err := target.Resolve(t.Context(), spec, target.Options{Home: state.Home{Data: t.TempDir(), Cache: t.TempDir()}})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	setup, err := NewSetup(server, exercise.NewSeed())
	if err != nil {
		t.Fatal(err)
	}
	run, err := Execute(t.Context(), setup, declaration.Plan{}, evidence.Primary)
	if err != nil || run.StartFailure != "" {
		t.Fatal(err, run)
	}
	writes := map[string]int{}
	for _, e := range run.Files {
		writes[e.Path]++
	}
	if writes["/tmp/once"] != 1 || writes["/tmp/always"] != 1 {
		t.Errorf("the writes are %v, want each once", writes)
	}
}
