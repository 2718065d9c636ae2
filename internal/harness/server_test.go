package harness

import (
	"slices"
	"testing"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/testenv"
)

// serverFrame is a server that a test completes. Each member of `on` answers a
// method: with a result, by throwing an error code, or with nothing at all.
const serverFrame = `
const send = m => console.log(JSON.stringify({jsonrpc: "2.0", ...m}));
const notify = list => send({method: "notifications/" + list + "/list_changed"});
const say = text => ({content: [{type: "text", text}]});
const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
const after = ms => new Promise(wake => setTimeout(wake, ms));
let capabilities = {tools: {}}, tools = ["a"], unknown = () => { throw -32601 };
const on = {
	"server/discover": () => { throw -32601 },
	"initialize": () => ({protocolVersion: "2025-11-25", capabilities}),
	"tools/list": () => ({tools: tools.map(name => ({name}))}),
	"tools/call": ({name}) => say(name),
	"resources/read": ({uri}) => ({contents: [{uri, text: uri}]}),
};
require("readline").createInterface({input: process.stdin}).on("close", process.exit).on("line", async line => {
	const {id, method, params} = JSON.parse(line);
	if (id === undefined || !method) return;
	try {
		const result = await (on[method] ?? unknown)(params);
		if (result) send({id, result});
	} catch (code) {
		send({id, error: {code, message: "private words"}});
	}
});
`

func nodeSetup(t *testing.T, script string) Setup {
	t.Helper()
	// Without the flag, V8 keeps a timer of its own for some seconds.
	setup := setUp(t, false, testenv.Program(t, "node"), "--no-memory-reducer", "-e", serverFrame+script)
	setup.Linger = 0
	return setup
}

// replay calls the named surfaces in turn.
func replay(t *testing.T, setup Setup, names ...string) *evidence.Run {
	t.Helper()
	var plan declaration.Plan
	for _, name := range names {
		plan.Examples = append(plan.Examples, declaration.Example{Tool: name})
	}
	run, err := Execute(t.Context(), setup, plan, evidence.Repeat)
	if err != nil {
		t.Fatal(err)
	}
	if run.StartFailure != "" {
		t.Fatal(run.StartFailure, run.Log)
	}
	return run
}

// wantAnswers compares each answer's text, or its status if it is not OK.
func wantAnswers(t *testing.T, run *evidence.Run, want ...string) {
	t.Helper()
	var got []string
	for _, call := range run.Calls {
		if call.Answer.Status == evidence.OK {
			got = append(got, call.Answer.Text())
		} else {
			got = append(got, string(call.Answer.Status))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the answers are %q, want %q", got, want)
	}
}
