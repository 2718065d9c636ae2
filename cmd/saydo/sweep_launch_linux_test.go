package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"saydo/internal/jobs/sweep"
	"saydo/internal/target/targettest"
)

func TestAnEntrysLaunchGoesFromDiscoverToTheServer(t *testing.T) {
	t.Parallel()
	usual := newPackageStandIn(t)
	var contacted atomic.Bool
	private := targettest.NewRegistry(t, func(*http.Request) bool { contacted.Store(true); return true })
	// It says nothing of what it lacks, so no guess would start it.
	const picky = `#!/usr/bin/env node
const { UNITS, ZONE } = process.env;
if (process.argv.slice(2).join() !== "--mode,q\"é\\{,}" || UNITS !== "si" || !ZONE || ZONE === "hunter2") process.exit(1);
require("./reverse.js");`
	private.PublishNPM("latest", map[string]string{
		"package.json": `{"name":"picky","version":"1.0.0","bin":"s.js"}`, "s.js": picky, "reverse.js": reversingServer,
	})
	mcp := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"servers":[{"server":{"packages":[{"registryType":"npm","identifier":"picky","version":"1.0.0",
			"registryBaseUrl":%q,"runtimeArguments":[{"type":"named","name":"-y"}],
			"packageArguments":[{"type":"named","name":"--mode","value":"q\"é\\{,}"}],
			"environmentVariables":[{"name":"UNITS","default":"si"},{"name":"ZONE","isRequired":true}]}]}}]}`, private.URL)
	}))
	defer mcp.Close()
	u := newSweeper(t, usual.URL)
	u.start("discover", "--from", "mcp", "--mcp-registry", mcp.URL, "-o", "list.txt").wait(0)

	var report sweep.Report
	u.start("sweep", "list.txt", "--json").decode(0, &report)
	if r := report.Servers[0]; r.Ending != sweep.NotInstalled || !strings.HasSuffix(r.Reason, "--allow-package-registry "+private.URL) || contacted.Load() {
		t.Errorf("contacted: %v; got %+v", contacted.Load(), r)
	}

	db := newCluster(t)
	worker := newSweeper(t, usual.URL)
	worker.env = append(worker.env, "ZONE=hunter2")
	worker.start("worker", "--database", db.url, "--allow-package-registry", private.URL)
	u.start("sweep", "list.txt", "--json", "--database", db.url, "--jobs", "0").decode(0, &report)
	want := "npm:picky@1.0.0 from " + private.Listener.Addr().String() + " conformant"
	if got := sweepStatuses(report); got != want || report.Servers[0].Launch.Env["UNITS"] != "si" {
		t.Errorf("got %s\n%+v", got, report.Servers)
	}
	if usual.wasAskedFor("picky")() {
		t.Error("the default registry was asked for another's package")
	}
}
