package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"saydo/internal/sandbox"
	"saydo/internal/target"
	"saydo/internal/testenv"
	"saydo/internal/version"
)

// This is the one test with the real programs. They share Go's cache with the other tests, so it only links them.
func TestEachPackageInstallsOfflineAndGivesASaydoThatContains(t *testing.T) {
	testenv.Require(t, "a sandbox", sandbox.Available())
	for _, program := range []string{"npm", "python3", "dpkg-deb"} {
		testenv.Program(t, program)
	}
	t.Parallel()
	server, err := os.ReadFile(filepath.Join(testenv.Root(), "internal", "jobs", "action", "testdata", "server.js"))
	must(t, err)
	u := newUser(t)
	t.Cleanup(func() { target.RemoveTree(u.dir) })
	build := exec.CommandContext(t.Context(), filepath.Join(testenv.Root(), "packaging", "build"), "the packages")
	build.Dir = u.dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for bin, install := range map[string]string{
		"node_modules/.bin": "echo {} >package.json; npm install --ignore-scripts ./the*/*.tgz",
		"venv/bin":          "python3 -m venv --without-pip venv; python3 -m pip --python venv/bin/python install the*/*.whl",
		"deb/usr/bin":       "dpkg-deb -x the*/*.deb deb; test -s deb/usr/share/bash-completion/completions/saydo",
	} {
		u.sh(install)
		u.expect(bin+"/saydo --version; "+bin+"/saydo doctor", "saydo version "+version.Version, "the lean program")
		u.expect(bin+"/technocore-signer-mcp --version; test -x "+bin+"/technocore-signer-keygen", version.Version)
	}

	t.Run("a protected server outlasts the installation", func(t *testing.T) {
		testenv.Require(t, "Landlock", sandbox.CanConfine())
		u := &user{t, u.dir, u.env}
		dir := t.TempDir() // Below the user's folder, the node_modules there would be the server's code.
		must(t, os.WriteFile(filepath.Join(dir, "server.js"), server, 0o644))
		config := `{"mcpServers": {"reverser": {"command": "node", "args": ["` + dir + `/server.js", "honest"]}}}`
		must(t, os.WriteFile(filepath.Join(dir, ".mcp.json"), []byte(config), 0o644))
		const kept = ".config/saydo/bin/saydo"
		u.expect(`cd `+dir+`; ~/node_modules/.bin/saydo protect .mcp.json; cat .mcp.json`, `"`+filepath.Join(u.dir, kept)+`"`)
		u.expect(`rm `+kept+`; venv/bin/saydo protect `+dir+`/.mcp.json`, "renewed the copy")
		u.expect(`rm -r node_modules venv; `+kept+` doctor`, "the lean program")
		const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
			`"capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
		u.expect(`echo '`+initialize+`' | `+kept+` run .config/saydo/protect/*.permit.json`, `"serverInfo"`)
	})
}
