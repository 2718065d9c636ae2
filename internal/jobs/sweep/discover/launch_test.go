package discover

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saydo/internal/jobs/sweep/roster"
)

// listed returns the lines that discover writes for some packages of the MCP registry, once a sweep has read them.
func listed(t *testing.T, sources []Source, packages ...string) (lines []string) {
	t.Helper()
	found := look(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/mcp") {
			registries(w, r)
			return
		}
		fmt.Fprintf(w, `{"servers":[{"server":{"packages":[%s]}}]}`, strings.Join(packages, ","))
	}, 0, sources...)
	servers, err := roster.Read("list", strings.NewReader(found.List()))
	if err != nil && len(found.Servers) > 0 {
		t.Fatal(err)
	}
	for _, s := range servers {
		lines = append(lines, s.String())
	}
	return lines
}

func TestAnEntrysLaunchIsCarriedIntoTheList(t *testing.T) {
	for members, want := range map[string]string{
		`"registryBaseUrl":"https://registry.npmjs.org/"`: "",
		`"registryBaseUrl":"https://npm.acme.test/a/"`:    `{"registry":"https://npm.acme.test/a"}`,
		`"runtimeArguments":[{"type":"named","name":"-y"},{"type":"named","name":"-p","value":"n"},{"type":"positional","value":"n-mcp"}]`: `{"runtime":["-y","-p","n","n-mcp"]}`,
		`"packageArguments":[{"type":"positional","value":"a # b"},{"type":"named","name":"--stdio"},
			{"type":"named","name":"--port","default":8080},{"type":"named","name":"--host"},
			{"type":"named","name":"--verbose","description":"More"},{"type":"named","name":"--ro","format":"boolean","default":"false"},
			{"type":"named","name":"--mode","choices":["x","y"],"isRequired":true}]`: `{"args":["a # b","--stdio","--port","8080","--mode","x"]}`,
		`"packageArguments":[{"type":"named","name":"--api-key","isRequired":true},{"type":"positional","valueHint":"extra"},
			{"type":"positional","valueHint":"folders","format":"filepath","default":"/Users/me","isRequired":true}]`: `{"args":["--api-key","{api-key}","/workspace"],"blanks":["api-key"]}`,
		`"environmentVariables":[{"name":"KEY","isRequired":true,"isSecret":true},{"name":"OPTIONAL"},{"name":"UNITS","default":"si"},
			{"name":"URL","value":"https://{region}.a.test/{token}/{other}","variables":{"region":{"default":"eu"},"token":{"isRequired":true}}},
			{"name":"UNSET","value":"{x}","variables":{"x":{}}}]`: `{"env":{"UNITS":"si","URL":"https://eu.a.test/{token}/{other}"},"needs":["KEY"],"blanks":["token"]}`,
	} {
		got := listed(t, []Source{MCP}, `{"registryType":"npm","identifier":"n","version":"1.0.0",`+members+`}`)
		if diff := cmp.Diff([]string{strings.TrimSpace("npm:n@1.0.0 " + want)}, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAPackageWhoseLaunchCannotBeKeptIsNotListedByItsNameAlone(t *testing.T) {
	for _, members := range []string{
		`"registryBaseUrl":["https://npm.acme.test"]`, `"registryBaseUrl":"file:///home"`, `"registryBaseUrl":"npm.acme.test"`,
		`"registryBaseUrl":"https://a.test/${NPM_TOKEN}"`, `"registryBaseUrl":"https://me:pw@a.test"`,
		`"registryBaseUrl":"https://registry.npmjs.org@a.test"`, `"environmentVariables":[{"name":"A=B","value":"c"}]`,
		`"packageArguments":[{"type":"positional","value":"` + strings.Repeat("x", 20000) + `"}]`,
		`"identifier":"n {\"args\":[\"smuggled\"]}"`,
	} {
		if got := listed(t, []Source{MCP}, `{"registryType":"npm","identifier":"n",`+members+`}`); got != nil {
			t.Errorf("%.80s gave %.80q", members, got)
		}
	}
}

func TestALaunchJoinsItsPackageAndANamesakeStaysApart(t *testing.T) {
	entries := []string{
		`{"registryType":"npm","identifier":"a","version":"2.0.0","packageArguments":[{"value":"one"}]}`,
		`{"registryType":"npm","identifier":"a","version":"2.0.0","packageArguments":[{"value":"two"}]}`,
		`{"registryType":"npm","identifier":"b","version":"1.0.0","registryBaseUrl":"https://npm.acme.test"}`,
	}
	one, two := `npm:a@2.0.0 {"args":["one"]}`, `npm:a@2.0.0 {"args":["two"]}`
	private := `npm:b@1.0.0 {"registry":"https://npm.acme.test"}`
	if diff := cmp.Diff([]string{"npm:@acme/notes@1.0.0", one, "npm:b@1.0.0", "npm:c@1.0.0", two, private},
		listed(t, []Source{NPM, MCP}, entries...)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{one, two, private, "npm:@acme/notes@1.0.0", "npm:b@1.0.0", "npm:c@1.0.0"},
		listed(t, []Source{MCP, NPM}, entries...)); diff != "" {
		t.Error(diff)
	}
}
