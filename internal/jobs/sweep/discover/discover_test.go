package discover

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// look runs discover against one stand-in on loopback. No other address is in its reach,
// since it asks no package manager.
func look(t *testing.T, standIn http.HandlerFunc, most int, sources ...Source) *Result {
	t.Helper()
	return new(clock).look(t, standIn, most, sources...)
}

// A clock moves only by what discover waits.
type clock struct{ atomic.Int64 }

func (c *clock) now() time.Duration { return time.Duration(c.Load()) }

func (c *clock) pause(ctx context.Context, d time.Duration) error {
	c.Add(int64(d))
	return ctx.Err()
}

func (c *clock) look(t *testing.T, standIn http.HandlerFunc, most int, sources ...Source) *Result {
	t.Helper()
	server := httptest.NewServer(standIn)
	defer server.Close()
	found, err := Run(t.Context(), Options{Sources: sources, Most: most, Progress: func(string) {}, Pause: c.pause,
		Locate: func(_ context.Context, source Source) (Registry, error) {
			return At(strings.Replace(server.URL, "//", "//me:hunter2@", 1) + "/" + string(source))
		}})
	if err != nil {
		t.Fatal(err)
	}
	if all := fmt.Sprintf("%+v", found); strings.Contains(all, "hunter2") || strings.Contains(all, "127.0.0.1") {
		t.Errorf("the result gives the registry away: %s", all)
	}
	return found
}

// registries answers as each API's documentation has it, in pages of two.
func registries(w http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	switch r.URL.Path {
	case "/npm/-/v1/search":
		names := map[string][]string{"keywords:mcp-server": {"@acme/notes", "a", "b", "../evil", "c"}, "keywords:mcp": {"b"}}[q.Get("text")]
		from, _ := strconv.Atoi(q.Get("from"))
		var objects []string
		for _, name := range names[min(from, len(names)):min(from+2, len(names))] {
			objects = append(objects, fmt.Sprintf(`{"package":{"name":%q,"version":"1.0.0"},"searchScore":1}`, name))
		}
		fmt.Fprintf(w, `{"objects":[%s],"total":%d}`, strings.Join(objects, ","), len(names))
	case "/pypi/":
		w.Header().Set("Content-Type", "application/vnd.pypi.simple.v1+json")
		fmt.Fprint(w, `{"meta":{"api-version":"1.0"},"projects":[{"name":"mcp"},{"name":"Notes_MCP"},{"name":"mcpi"},{"name":"mcp-server-time"},{"name":"flask"}]}`)
	case "/mcp/v0.1/servers":
		fmt.Fprint(w, map[string]string{
			"": `{"servers":[{"server":{"packages":[{"registryType":"npm","identifier":"a","version":"0.1.0"},{"registryType":"pypi","identifier":"notes.mcp"}]}},
				{"server":{"remotes":[{"type":"sse","url":"https://x.test"}]}}],"metadata":{"nextCursor":"x.test/a:1 &"}}`,
			"x.test/a:1 &": `{"servers":[{"server":{"packages":[{"registryType":"npm","identifier":"spam"}]},"_meta":{"io.modelcontextprotocol.registry/official":{"status":"deleted"}}},
				{"server":{"packages":7}},{"server":{"packages":[{"registryType":"oci","identifier":"x"},{"registryType":"npm","identifier":"x\nnpm:smuggled"},
				{"registryType":"pypi","identifier":"weather","version":"2.0"},{"registryType":"npm","identifier":"ranged","version":"^1"}]}}],"metadata":{"nextCursor":null}}`,
		}[q.Get("cursor")])
	default:
		http.NotFound(w, r)
	}
}

func TestEveryPageIsReadAndEachPackageListedOnce(t *testing.T) {
	t.Parallel()
	want := `# npm: 4 found, 4 new, 1 skipped
# pypi: 2 found, 2 new, 0 skipped
# mcp: 4 found, 2 new, 4 skipped
npm:@acme/notes@1.0.0
npm:a@1.0.0
npm:b@1.0.0
npm:c@1.0.0
pypi:notes-mcp
pypi:mcp-server-time
pypi:weather==2.0
npm:ranged
`
	if got := look(t, registries, 0, NPM, PyPI, MCP).List(); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := look(t, registries, 1, NPM, PyPI, MCP); len(got.Servers) != 3 || !strings.Contains(got.List(), "stopped at the limit") {
		t.Errorf("with a limit of 1:\n%s", got.List())
	}
}

func TestAnIndexThatOffersOnlyHTMLIsRead(t *testing.T) {
	found := look(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!DOCTYPE html><title>an mcp index</title><a href=/a/>flask</a><A HREF='/b/'>\n <b>Notes</b>_MCP </A>")
	}, 0, PyPI)
	if got := fmt.Sprint(found.Servers); got != "[{pypi:notes-mcp [pypi] false}]" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheFirstMajorVersionOfTheSimpleAPIIsRead(t *testing.T) {
	for mediaType, page := range map[string]string{
		"application/vnd.pypi.simple.v1+json": `{"projects":[{"name":"a-mcp","_last-serial":7}],"meta":{"api-version":%q}}`,
		"application/vnd.pypi.simple.v1+html": `<meta name="pypi:repository-version" content=%q/><a href="/a-mcp/">a-mcp</a>`,
	} {
		for version, want := range map[string]int{"1.4": 1, "2.0": 0} {
			found := look(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", mediaType)
				fmt.Fprintf(w, page, version)
			}, 0, PyPI)
			if len(found.Servers) != want || strings.Contains(found.Sources[0].Error, "later version") != (want == 0) {
				t.Errorf("%s %s: got %+v", mediaType, version, found)
			}
		}
	}
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	t.Parallel()
	var c clock
	found := c.look(t, func(w http.ResponseWriter, r *http.Request) {
		if c.now() == 0 {
			w.Header().Set("Retry-After", "90")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		if c.now() < 90*time.Second {
			t.Errorf("asked again after %s", c.now())
		}
		registries(w, r)
	}, 0, PyPI)
	if len(found.Servers) != 2 {
		t.Errorf("got %+v", found)
	}
	dated := http.Header{"Date": {"Mon, 05 Jan 2026 10:00:00 GMT"}, "Retry-After": {"Mon, 05 Jan 2026 10:01:30 GMT"}}
	if wait := retryAfter(dated); wait != 90*time.Second {
		t.Errorf("a date 90 s ahead gave %s", wait)
	}
}

func TestASourceThatFailsSaysWhyAndHidesNoOther(t *testing.T) {
	status := func(code int, retry string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", retry)
			w.WriteHeader(code)
		}
	}
	body := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	for want, broken := range map[string]http.HandlerFunc{
		"503 Service Unavailable, 6 times": status(503, "0"),
		"a wait of 24h":                    status(429, "86400"),
		"401 Unauthorized":                 status(401, ""),
		"is not a listing":                 body("<html>Sign in"),
		"not a listing":                    body(`{"error":"no"}`),
		"never end":                        body(`{"servers":[],"metadata":{"nextCursor":"again"}}`),
	} {
		found := look(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/mcp") {
				broken(w, r)
			} else {
				registries(w, r)
			}
		}, 0, MCP, PyPI)
		if !strings.Contains(found.Sources[0].Error, want) || len(found.Servers) != 2 || !strings.Contains(found.List(), "incomplete") {
			t.Errorf("want %q, got %+v", want, found)
		}
	}
}

func TestASearchThatRepeatsItsPageEndsAndSaysSo(t *testing.T) {
	found := look(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"objects":[{"package":{"name":"a"}}],"total":9000}`)
	}, 0, NPM)
	if !strings.Contains(found.List(), "gave 1 of its 9000 matches") {
		t.Errorf("got %s", found.List())
	}
}

func TestACredentialDoesNotFollowARedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization") + r.Referer(); got != "" {
			t.Errorf("another port got %q", got)
		}
		registries(w, r)
	}))
	defer elsewhere.Close()
	found := look(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			t.Error("the registry did not get its credential")
		}
		http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusFound)
	}, 0, PyPI)
	if len(found.Servers) != 2 {
		t.Errorf("got %+v", found)
	}
}

func TestAnNPMTokenGoesOnlyToTheRegistryThatItIsFor(t *testing.T) {
	t.Setenv("THE_TOKEN", "from-env")
	npmrc := "\ufeff//a.test/:_authToken=top\r\n//a.test/team/:_authToken = \"${THE_TOKEN}\"\r\n; //c.test/:_authToken=old\n" +
		"//b.test:8443/:username=me\n//b.test:8443/:_password=cHc=\n_authToken=unscoped\n"
	for address, want := range map[string]string{
		"https://a.test/": "Bearer top", "https://a.test/team/npm/": "Bearer from-env", "https://a.test/teams": "Bearer top",
		"https://b.test:8443": "Basic bWU6cHc=", "https://b.test": "", "https://c.test": "", "https://sub.a.test": "",
	} {
		u, _ := url.Parse(address)
		got := ""
		if login := npmLogin(npmrc, u); login != nil {
			got = login()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func FuzzNoAnswerOrNpmrcPanics(f *testing.F) {
	f.Add("<a href=x>a-mcp</a>", "//a.test/x//y")
	f.Add("//a.test/:_auth=${", "//a.test")
	f.Fuzz(func(_ *testing.T, text, address string) {
		_ = anchors(io.LimitReader(strings.NewReader(text), 1<<16), func(string) {})
		if r, err := At("https:" + address); err == nil {
			npmLogin(text, r.address)
		}
	})
}
