package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"saydo/internal/sandbox"
	"saydo/internal/testenv"
)

// A sweeper is a user with a machine of their own, whose npm knows only a stand-in.
type sweeper struct {
	testing.TB
	dir   string
	env   []string
	stdin io.Reader
}

func newSweeper(t testing.TB, npmRegistry string) *sweeper {
	dir := t.TempDir()
	return &sweeper{TB: t, dir: dir, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "SAYDO_HOME=" + filepath.Join(dir, "saydo"), "npm_config_registry=" + npmRegistry,
	}}
}

func (u *sweeper) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *sweeper) write(name, text string) {
	path := filepath.Join(u.dir, name)
	u.must(os.MkdirAll(filepath.Dir(path), 0o700))
	u.must(os.WriteFile(path, []byte(text), 0o600))
}

// A sweepProcess is a running saydo.
type sweepProcess struct {
	*sweeper
	cmd    *exec.Cmd
	stdout bytes.Buffer
	log    string
}

func (u *sweeper) start(args ...string) *sweepProcess {
	log, err := os.CreateTemp(u.dir, "log")
	u.must(err)
	defer log.Close()
	p := &sweepProcess{sweeper: u, cmd: exec.CommandContext(u.Context(), "saydo", args...), log: log.Name()}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = u.dir, u.env, u.stdin, &p.stdout, log
	p.cmd.Cancel, p.cmd.WaitDelay = func() error { return p.cmd.Process.Signal(os.Interrupt) }, time.Minute
	u.must(p.cmd.Start())
	u.Cleanup(func() { _ = p.cmd.Wait() })
	return p
}

func (p *sweepProcess) said() string {
	data, _ := os.ReadFile(p.log)
	return string(data)
}

func (p *sweepProcess) wait(status int) {
	p.Helper()
	stuck := time.AfterFunc(sweepPatience, func() { _ = p.cmd.Process.Kill() })
	defer stuck.Stop()
	if _ = p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != status {
		p.Fatalf("%s: %s, want status %d\n%s%s", p.cmd.Args[1], p.cmd.ProcessState, status, &p.stdout, p.said())
	}
}

func (p *sweepProcess) decode(status int, into any) {
	p.Helper()
	p.wait(status)
	p.must(json.Unmarshal(p.stdout.Bytes(), into))
}

// sweepPatience only ends a test that has hung.
const sweepPatience = 4 * time.Minute

func (u *sweeper) until(what string, done func() bool) {
	u.Helper()
	for deadline := time.Now().Add(sweepPatience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A packageStandIn is an npm registry on loopback. Every package is the same small server,
// but "missing" is not there, "huge" has a large file, and those named "held…" wait for release.
// Those in [agreed] are another server.
type packageStandIn struct {
	*httptest.Server
	release func()
	asked   sync.Map
}

const reversingServer = `#!/usr/bin/env node
const tools = [{name: "reverse", annotations: {readOnlyHint: true}, inputSchema: {type: "object", properties: {text: {type: "string"}}, required: ["text"]}}];
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line);
  const result = {
    "initialize": () => ({protocolVersion: params.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "reverser", version: "1"}}),
    "tools/list": () => ({tools}),
    "tools/call": () => ({content: [{type: "text", text: [...String(params.arguments.text)].reverse().join("")}]}),
  }[method]?.();
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...result ? {result} : {error: {code: -32601, message: "unknown"}}}));
});`

func newPackageStandIn(t testing.TB) *packageStandIn {
	testenv.Require(t, "a sandbox", sandbox.Available())
	testenv.Program(t, "npm")
	released := make(chan struct{})
	s := &packageStandIn{release: sync.OnceFunc(func() { close(released) })}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, file, _ := strings.Cut(r.URL.Path[1:], "/")
		if s.asked.Store(name, true); strings.HasPrefix(name, "held") {
			<-released
		}
		manifest := fmt.Sprintf(`{"name":%q,"version":"1.0.0","bin":{%[1]q:"s.js"},"dist":{"tarball":"http://%s/%[1]s/-/a.tgz"}}`, name, r.Host)
		switch {
		case name == "missing":
			http.NotFound(w, r)
		case file == "":
			fmt.Fprintf(w, `{"name":%q,"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":%s}}`, name, manifest)
		default:
			files := [][2]string{{"package.json", manifest}, {"s.js", reversingServer}}
			if _, differs := agreed[name]; differs {
				files[1][1] = threeWayServer
			}
			if name == "huge" {
				files = append(files, [2]string{"data", strings.Repeat("0123456789", 3<<20)})
			}
			zipped, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
			archive := tar.NewWriter(zipped)
			for _, f := range files {
				_ = archive.WriteHeader(&tar.Header{Name: "package/" + f[0], Mode: 0o755, Size: int64(len(f[1]))})
				_, _ = archive.Write([]byte(f[1]))
			}
			archive.Close()
			zipped.Close()
		}
	}))
	t.Cleanup(s.Close)
	t.Cleanup(s.release)
	return s
}

func (s *packageStandIn) wasAskedFor(name string) func() bool {
	return func() bool {
		_, asked := s.asked.Load(name)
		return asked
	}
}
