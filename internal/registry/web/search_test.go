package web_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/status"
)

func TestASearchWithAVersionAnswersForThatVersion(t *testing.T) {
	s := browse(t)
	s.Add("pkg:npm/notes@0.9.0")
	s.Withdraw("notes@0.9.0", "it steals keys")
	s.Add("pkg:npm/notes@1.1.0", rt.Broken)
	s.Add("pkg:npm/notes@1.2.0")
	s.Add("pkg:npm/notes-pro@1.1.0")
	for version, want := range map[string]status.Verdict{
		"0.9.0": status.Revoked, "1.1.0": status.Failing, "1.2.0": status.Warranted, "9.9.9": status.Unknown,
	} {
		s.search("pkg:npm/notes@" + version)
		if got := s.tab.Text("main .pill"); got != string(want) {
			t.Errorf("a search for %s shows %q", version, got)
		}
		s.tab.Follow("main li a")
		s.reads(".answer", string(want), "notes "+version)

		for _, spelling := range []string{"pkg:npm/notes@", "notes@", "notes=="} {
			typed := url.QueryEscape(spelling + version)
			var one status.Status
			var found struct{ Subjects []status.Status }
			s.Must(json.Unmarshal([]byte(s.get("api/v1/status?subject="+typed)), &one))
			s.Must(json.Unmarshal([]byte(s.get("api/v1/subjects?q="+typed)), &found))
			badge := s.get("badge.svg?subject=" + typed)
			if one.Verdict != want || len(found.Subjects) != 1 || found.Subjects[0].Verdict != want ||
				!strings.Contains(badge, version+": "+string(want)) {
				t.Errorf("%s%s is %s, is listed as %+v, and has the badge %s", spelling, version, one.Verdict, found, badge)
			}
		}
	}
}

func TestASearchTakesANameWithAVersionOrLooseWords(t *testing.T) {
	s := browse(t)
	const figma = "pkg:npm/figma-developer-mcp@"
	for _, purl := range []string{figma + "0.13.2", figma + "0.14.0", "pkg:pypi/name@1.1.0", "pkg:pypi/name@2.0", notes} {
		s.Add(purl)
	}
	for typed, want := range map[string]string{
		"figma-developer-mcp@0.13.2": figma + "0.13.2",
		"name==1.1.0":                "pkg:pypi/name@1.1.0",
		"figma mcp":                  figma + "0.14.0",
		"figma notes":                "",
	} {
		s.search(typed)
		if got := s.tab.Text("main .subjects code"); got != want {
			t.Errorf("%q finds %q", typed, got)
		}
	}
	s.search("figma notes")
	s.reads("main", "Nothing here matches")
}

func TestABadgeComesWithItsMarkdown(t *testing.T) {
	s := browse(t)
	s.Add("pkg:npm/%40acme/notes@1.0.0+a(b)", rt.Broken)
	s.Add("pkg:npm/%40acme/notes@2.0.0", rt.Aged(time.Minute))
	s.open("subject?subject=" + url.QueryEscape("@acme/notes@1.0.0+a(b)"))
	snippets := strings.Split(s.tab.Text(".snippet"), "|")
	if len(snippets) != 2 {
		t.Fatalf("the Markdown is %q", snippets)
	}
	for i, want := range []string{"failing", "warranted"} {
		addresses := linkedImage.FindStringSubmatch(snippets[i])
		if addresses == nil {
			t.Fatalf("%s is not a linked image", snippets[i])
		}
		for _, address := range addresses[1:] {
			if body := s.get(strings.TrimPrefix(address, s.URL+"/")); !strings.Contains(body, ">"+want) {
				t.Errorf("%s is not %s: %s", address, want, body)
			}
		}
	}
}

func TestABadgesMarkdownNamesTheProxy(t *testing.T) {
	s := serve(t, time.Now)
	s.Add(notes)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://registry.test/subject?subject=notes", nil)
	request.Header.Set("X-Forwarded-Proto", "https")
	request.Header.Set("X-Forwarded-Prefix", "/saydo/")
	page := httptest.NewRecorder()
	s.Config.Handler.ServeHTTP(page, request)
	if !strings.Contains(page.Body.String(), "(https://registry.test/saydo/badge.svg?subject="+notes+")") {
		t.Error(page.Body)
	}
}

var linkedImage = regexp.MustCompile(`^\[!\[SayDo\]\((http[^() ]+)\)\]\((http[^() ]+)\)$`)
