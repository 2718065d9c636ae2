package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"saydo/internal/jobs/sweep"
	"saydo/internal/target/targettest"
)

func TestAnEntrysLaunchGoesFromDiscoverToTheServer(t *testing.T) {
	t.Parallel()
	usual := newPackageStandIn(t)
	private := targettest.NewRegistry(t, func(*http.Request) bool { return true })
	// It says nothing of what it lacks, so no guess would start it.
	const picky = `#!/usr/bin/env node
const { UNITS, ZONE } = process.env;
if (process.argv.slice(2).join() !== "--mode,quiet" || UNITS !== "si" || !ZONE || ZONE === "hunter2") process.exit(1);
require("./reverse.js");`
	private.PublishNPM("latest", map[string]string{
		"package.json": `{"name":"picky","version":"1.0.0","bin":"s.js"}`, "s.js": picky, "reverse.js": reversingServer,
	})
	mcp := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"servers":[{"server":{"packages":[{"registryType":"npm","identifier":"picky","version":"1.0.0",
			"registryBaseUrl":%q,"runtimeArguments":[{"type":"named","name":"-y"}],
			"packageArguments":[{"type":"named","name":"--mode","value":"quiet"}],
			"environmentVariables":[{"name":"UNITS","default":"si"},{"name":"ZONE","isRequired":true}]}]}}]}`, private.URL)
	}))
	defer mcp.Close()
	u := newSweeper(t, usual.URL)
	u.env = append(u.env, "ZONE=hunter2")
	u.start("discover", "--from", "mcp", "--mcp-registry", mcp.URL, "-o", "list.txt").wait(0)

	var report sweep.Report
	u.start("sweep", "list.txt", "--json").decode(0, &report)
	want := "npm:picky@1.0.0 from " + private.Listener.Addr().String() + " conformant"
	if got := sweepStatuses(report); got != want || report.Servers[0].Launch.Env["UNITS"] != "si" {
		t.Errorf("got %s\n%+v", got, report.Servers)
	}
	if usual.wasAskedFor("picky")() {
		t.Error("the default registry was asked for another's package")
	}
}
