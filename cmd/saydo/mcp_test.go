package main

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"reflect"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/declaration"
)

var rebind = flag.Bool("rebind", false, "bind saydo.declaration.json to the tools as they are now")

// testdata/mcp.txtar verifies the declaration, where there is a sandbox.
func TestOwnDeclarationIsBoundToTheToolsServed(t *testing.T) {
	const path = "saydo.declaration.json"
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	document, err := declaration.Load(path)
	check(err)
	t.Setenv("SAYDO_HOME", t.TempDir())
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: exec.Command("saydo", "mcp")}, nil)
	check(err)
	var served []declaration.BoundTool
	for tool, err := range session.Tools(t.Context(), nil) {
		check(err)
		raw, err := json.Marshal(tool)
		check(err)
		digest, err := declaration.DigestTool(raw)
		check(err)
		served = append(served, declaration.BoundTool{Name: tool.Name, Digest: digest})
	}
	check(session.Close())
	if *rebind {
		document.Binding.Tools = served
		data, err := declaration.Encode(&document.Declaration)
		check(err)
		check(os.WriteFile(path, data, 0o644))
	}
	if !reflect.DeepEqual(document.Binding.Tools, served) {
		t.Error("a tool's definition has changed; if that is meant, run this test with -rebind")
	}
}

func TestASignalStopsTheMCPServerInTheMiddleOfACheck(t *testing.T) {
	t.Parallel()
	npm := newPackageStandIn(t)
	u := newSweeper(t, npm.URL)
	stdin, requests, err := os.Pipe()
	u.must(err)
	defer stdin.Close()
	defer requests.Close()
	u.stdin = stdin
	server := u.start("mcp")
	_, err = requests.WriteString(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"check_now","arguments":{"registry":"npm","name":"held"}}}
`)
	u.must(err)
	u.until("the install has begun", npm.wasAskedFor("held"))
	u.must(server.cmd.Process.Signal(os.Interrupt))
	server.wait(0)
}
