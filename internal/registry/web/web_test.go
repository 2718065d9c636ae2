package web_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"saydo/identity"
	"saydo/internal/limits"
	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/status"
	"saydo/internal/registry/web"
	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

const notes = "pkg:npm/notes@1.4.0"

type site struct {
	*rt.Rig
	*httptest.Server
}

func serve(t *testing.T, now func() time.Time) site { return serveRig(t, rt.New(t), now) }

func serveRig(t *testing.T, r *rt.Rig, now func() time.Time) site {
	server := httptest.NewServer(web.Site{
		Registry: r.Registry, Now: now, Hosts: []string{"registry.test"}, Failed: func(err error) { t.Error(err) },
		Trusted: func() ([]identity.DID, error) { return r.Trusted(), nil },
	}.Handler())
	t.Cleanup(server.Close)
	return site{r, server}
}

func (s site) ask(method, host, path string, want int) (string, http.Header) {
	s.T.Helper()
	request, err := http.NewRequestWithContext(s.T.Context(), method, s.URL+"/"+path, nil)
	s.Must(err)
	request.Host = host
	response, err := s.Client().Do(request)
	s.Must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	s.Must(err)
	if response.StatusCode != want {
		s.T.Errorf("%s /%s gave %d, want %d: %s", method, path, response.StatusCode, want, body)
	}
	if !strings.Contains(response.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
		s.T.Errorf("/%s has no policy", path)
	}
	return string(body), response.Header
}

func (s site) get(path string) string {
	s.T.Helper()
	body, _ := s.ask(http.MethodGet, "", path, http.StatusOK)
	return body
}

func TestTheAPIAnswersAndAReceiptDownloadsIntact(t *testing.T) {
	s := serve(t, time.Now)
	ack := s.Add(notes)
	var got status.Status
	s.Must(json.Unmarshal([]byte(s.get("api/v1/status?subject=notes")), &got))
	r, err := receipt.Verify(receipt.Files{Receipt: []byte(s.get("receipts/0/receipt")), Anchor: []byte(s.get("receipts/0/anchor"))})
	s.Must(err)
	if got.Verdict != status.Warranted || got.Receipt.Head != r.Head || s.get("api/v1/checkpoint") != ack.Checkpoint {
		t.Errorf("got %+v", got)
	}
	if !strings.Contains(s.get("api/v1/events"), r.Head) || !strings.Contains(s.get("api/v1/subjects?q=NOT"), r.Head) ||
		strings.Contains(s.get("api/v1/subjects?q=%25"), r.Head) {
		t.Error("the listings are wrong")
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	s := serve(t, time.Now)
	s.Add(notes)
	s.Withdraw(notes, "why")
	for want, paths := range map[int][]string{
		http.StatusBadRequest: {"api/v1/status", "badge.svg?subject=pkg:npm", "receipts/-1", "api/v1/events?from=x", "api/v1/proof/inclusion?index=0&size=9999999999999999999"},
		http.StatusNotFound: {
			"receipts/1", "receipts/9/anchor", "receipts/0/key", "subject?subject=other", "registry.db",
			"api/v1/proof/inclusion?index=2", "api/v1/proof/inclusion", "api/v1/proof/consistency?from=0", "api/v1/proof/consistency?from=1&to=3",
		},
	} {
		for _, path := range paths {
			s.ask(http.MethodGet, "", path, want)
		}
	}
	s.ask(http.MethodPost, "", "api/v1/events", http.StatusMethodNotAllowed)
	s.ask(http.MethodGet, "elsewhere.test", "", http.StatusMisdirectedRequest)
	for _, host := range []string{"Registry.test:443", "localhost:1", "[::1]"} {
		s.ask(http.MethodGet, host, "", http.StatusOK)
	}
}

func TestABadgeIsCachedNoLongerThanItsClaim(t *testing.T) {
	for left, want := range map[time.Duration][2]string{
		rt.Day:           {"max-age=300,", "warranted until"},
		42 * time.Second: {"max-age=42,", "warranted until"},
		0:                {"max-age=300,", "expired"},
	} {
		ran := time.Now()
		s := serve(t, func() time.Time { return ran.Add(limits.ClaimLifetime - left) })
		s.Add(notes, func(c *receipt.Content) { c.GeneratedAt = ran })
		body, header := s.ask(http.MethodGet, "", "badge.svg?subject="+notes, http.StatusOK)
		if !strings.HasPrefix(header.Get("Cache-Control"), want[0]) || !strings.Contains(body, ">"+want[1]) {
			t.Errorf("with %s left: %s\n%s", left, header.Get("Cache-Control"), body)
		}
	}
}

func TestAStrangersAccusationIsMarkedAsSuch(t *testing.T) {
	s := serve(t, time.Now)
	s.AddBy(nil, notes, rt.Broken)
	for _, path := range []string{"", "badge.svg?subject=notes"} {
		if body := s.get(path); !strings.Contains(body, "untrusted issuer") {
			t.Errorf("got %s", body)
		}
	}
}

func TestEveryLinkWorksAndOthersTextStaysText(t *testing.T) {
	const hostile = "\"'><script>alert(1)</script>&x=#\u202e"
	s := serve(t, time.Now)
	purl := "pkg:generic/" + url.QueryEscape(hostile) + "@" + url.QueryEscape(hostile)
	s.Add(notes, func(c *receipt.Content) {
		*c = reporttest.Saying(hostile)
		c.Subject.PURL = purl
	})
	s.Withdraw(purl, hostile)
	for i := range limits.RegistryPage + 1 {
		s.Add(fmt.Sprintf("pkg:npm/many-%d@1", i))
		s.Add(notes)
	}

	links := regexp.MustCompile(`(?:href|src)="([^"]*)"`)
	seen, queue := map[string]bool{}, []string{"./", "./?q=" + url.QueryEscape("<script>")}
	for ; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if seen[path] || path == "data:," || strings.HasPrefix(path, "receipts/") && len(seen) > 100 {
			continue
		}
		seen[path] = true
		body := s.get(strings.TrimPrefix(path, "./"))
		if strings.HasPrefix(path, "receipts/") {
			continue // the verifier has tests of its own
		}
		if strings.Contains(body, "<script") || strings.Contains(body, "\u202e") {
			t.Errorf("%s obeys a stranger's text", path)
		}
		if strings.HasPrefix(path, "badge") {
			if err := xml.Unmarshal([]byte(body), new(any)); err != nil && !errors.Is(err, io.EOF) {
				t.Errorf("%s: %v", path, err)
			}
		}
		for _, link := range links.FindAllStringSubmatch(body, -1) {
			queue = append(queue, html.UnescapeString(link[1]))
		}
	}
	for _, want := range []string{"after=", "before=", "receipts/0/page", "badge.svg?subject=pkg%3ageneric"} {
		if !strings.Contains(fmt.Sprint(seen), want) {
			t.Errorf("no link had %q", want)
		}
	}
}

func TestHazardsAreShownBesideAWarrant(t *testing.T) {
	s := serve(t, time.Now)
	s.Add(notes, rt.Hazardous)
	for path, want := range map[string]string{
		"":                        `(?s)warranted.*4 hazards \(1 disclosed\)`,
		"badge.svg?subject=notes": `warranted until \S+ · 4 hazards`,
		"subject?subject=notes":   `(?s)third-party.*eu.stats.test.*runs-input \(disclosed\).*<dt>Held`,
	} {
		if body := s.get(path); !regexp.MustCompile(want).MatchString(body) {
			t.Errorf("/%s lacks %s:\n%s", path, want, body)
		}
	}
	var got status.Status
	s.Must(json.Unmarshal([]byte(s.get("api/v1/status?subject=notes")), &got))
	if text := got.Text(); !regexp.MustCompile(`(?s)hazard +open-listener.*held`).MatchString(text) {
		t.Error(text)
	}
}

func TestTheCallThatShowsAFailureIsGivenInFull(t *testing.T) {
	s := serve(t, time.Now)
	s.Add(notes, rt.Broken, func(c *receipt.Content) { c.Verdicts[1].Advice = reporttest.Call })
	var got status.Status
	s.Must(json.Unmarshal([]byte(s.get("api/v1/status?subject=notes")), &got))
	for _, text := range []string{got.Text(), html.UnescapeString(s.get("subject?subject=notes"))} {
		if !strings.Contains(text, reporttest.Call) {
			t.Error(text)
		}
	}
}
