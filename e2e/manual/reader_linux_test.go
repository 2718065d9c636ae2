package manual

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/target"
	"saydo/internal/target/targettest"
	"saydo/internal/testenv"
)

// A reader follows one page. They have a home folder of their own, with a copy of the example server
// and a client's config that starts it.
type reader struct {
	t         *testing.T
	home, dir string
	env       []string
}

func newReader(t *testing.T, bin string) *reader {
	home := t.TempDir()
	t.Cleanup(func() { target.RemoveTree(home) })
	dir := filepath.Join(home, "notes")
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "docs", "example"))))
	config := fmt.Sprintf(`{"mcpServers": {"notes": {"command": "node", "args": [%q],
		"env": {"NOTES_API_KEY": "nk_4f8a1c9e7b2d6035a1e8"}}}}`, filepath.Join(dir, "server.js"))
	must(t, os.Mkdir(filepath.Join(home, ".cursor"), 0o755))
	must(t, os.WriteFile(filepath.Join(home, ".cursor", "mcp.json"), []byte(config), 0o600))
	return &reader{t, home, dir, []string{
		"HOME=" + home,
		"PATH=" + bin + ":" + os.Getenv("PATH"),
		"npm_config_registry=" + standInForNPM(t),
		"npm_config_update_notifier=false",
	}}
}

// standInForNPM returns the address of a registry that has the example server under every name.
func standInForNPM(t *testing.T) string {
	const version = "4.1.1" // the one that the pages ask for
	source := string(read(t, "docs/example/server.js"))
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isArchive := strings.CutSuffix(r.URL.Path[1:], "/-/server.tgz")
		manifest := fmt.Sprintf(`"name":%q,"version":%q,"bin":{"server":"server.js"}`, name, version)
		if isArchive {
			_, _ = w.Write(targettest.Tarball(map[string]string{"package.json": "{" + manifest + "}", "server.js": source}))
			return
		}
		fmt.Fprintf(w, `{"name":%q,"dist-tags":{"latest":%q},"versions":{%[2]q:{%s,"dist":{"tarball":%q}}}}`,
			name, version, manifest, "http://"+r.Host+"/"+name+"/-/server.tgz")
	}))
	t.Cleanup(registry.Close)
	return registry.URL
}

func (r *reader) shell(command string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

// run returns what a command prints. The page ends if its exit status is another.
func (r *reader) run(command string, status int) string {
	r.t.Helper()
	if server, ok := strings.CutSuffix(command, "&"); ok {
		return r.serve(server)
	}
	cmd := r.shell(command)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		r.t.Fatalf("%s\nwant exit status %d, got %v:\n%s", command, status, err, out)
	}
	return string(out)
}

// serve starts a server, and returns the first line that it prints, which says that it is up.
func (r *reader) serve(command string) string {
	r.t.Helper()
	cmd := r.shell("exec " + command + " 2>&1")
	out, err := cmd.StdoutPipe()
	must(r.t, err)
	must(r.t, cmd.Start())
	r.t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has ended it by then.
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		r.t.Fatalf("%s printed %q: %v", command, line, err)
	}
	return line
}
