package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"saydo/internal/jobs/sweep/discover"
	"saydo/internal/testenv"
)

func TestDiscoverAsksTheRegistriesThatThePackageManagersUse(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "npm")
	testenv.Require(t, "pip", exec.Command("python3", "-c", "import pip").Run())
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path + " " + r.Header.Get("Authorization") {
		case "/npm/-/v1/search Bearer hunter2":
			fmt.Fprint(w, `{"objects":[{"package":{"name":"notes","version":"1.0.0"}}],"total":1}`)
		case "/pip/simple/ Basic bWU6cHc=":
			fmt.Fprint(w, `{"projects":[{"name":"from-pip-mcp"}]}`)
		case "/uv/simple/ ":
			fmt.Fprint(w, `{"projects":[{"name":"from-uv-mcp"}]}`)
		case "/mcp/v0.1/servers ":
			fmt.Fprint(w, `{"servers":[{"server":{"packages":[{"registryType":"npm","identifier":"notes"}]}}]}`)
		case "/away/v0.1/servers ":
			w.WriteHeader(http.StatusNotFound)
		default:
			t.Errorf("an unexpected request: %s %s", r.Method, r.URL)
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer standIn.Close()
	// Variables outrank every file of this machine's, and the stand-in is also the proxy for any other host.
	u := newSweeper(t, standIn.URL+"/npm/")
	u.env = append(u.env, "PIP_INDEX_URL="+strings.Replace(standIn.URL, "//", "//me:pw@", 1)+"/pip/simple",
		"HTTP_PROXY="+standIn.URL, "HTTPS_PROXY="+standIn.URL)
	u.write(".npmrc", strings.TrimPrefix(standIn.URL, "http:")+"/npm/:_authToken=hunter2\n")
	list := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(u.dir, name))
		return string(data)
	}

	u.start("discover", "-o", "list.txt", "--mcp-registry", standIn.URL+"/mcp").wait(0)
	whole := list("list.txt")
	if !strings.HasSuffix(whole, "# mcp: 1 found, 0 new, 0 skipped\nnpm:notes@1.0.0\npypi:from-pip-mcp\n") {
		t.Errorf("got\n%s", whole)
	}

	u.write(".config/uv/uv.toml", fmt.Sprintf("[[index]]\nurl = '%s/uv/simple'\ndefault = true\n", standIn.URL))
	run := u.start("discover", "-o", "list.txt", "--from", "mcp,pypi", "--json", "--mcp-registry", standIn.URL+"/away")
	var found discover.Result
	run.decode(4, &found)
	if list("list.txt") != whole || !strings.HasSuffix(list("list.txt.partial"), "\npypi:from-uv-mcp\n") || !strings.Contains(found.Sources[0].Error, "404") {
		t.Errorf("after a failure: %+v\n%s", found, list("list.txt.partial"))
	}
}
