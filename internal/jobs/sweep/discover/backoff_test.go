package discover

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// deepSearch has five packages for each keyword, and gives one a page.
func deepSearch(w http.ResponseWriter, r *http.Request) {
	from, _ := strconv.Atoi(r.FormValue("from"))
	object := ""
	if from < 5 {
		object = fmt.Sprintf(`{"package":{"name":"%s-%d"}}`, strings.TrimPrefix(r.FormValue("text"), "keywords:"), from)
	}
	fmt.Fprintf(w, `{"objects":[%s],"total":5}`, object)
}

func TestARateLimitIsOutlastedWhateverRetryAfterSays(t *testing.T) {
	for _, retry := range []string{"0", "1", "", "-5", "soon", "Mon, 05 Jan 1970 10:00:00 GMT"} {
		var c clock
		asked, refused := map[time.Duration]int{}, 0
		found := c.look(t, func(w http.ResponseWriter, r *http.Request) {
			minute := c.now().Truncate(time.Minute)
			asked[minute]++
			if asked[minute] <= 10 {
				deepSearch(w, r)
				return
			}
			refused++
			w.Header().Set("Retry-After", retry)
			w.WriteHeader(http.StatusTooManyRequests)
		}, 0, NPM)
		if len(found.Servers) != 20 || found.Sources[0].Error != "" || refused > 12 {
			t.Errorf("Retry-After %q: after %d refusals, got\n%s", retry, refused, found.List())
		}
	}
}

func TestAKeywordThatFailsIsNamedAndCostsNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		fails      func(served int, keyword string) bool
		retry      string
		found      int
		unfinished []string
	}{
		"one keyword": {func(_ int, k string) bool { return k == npmKeywords[1] }, "0", 15, npmKeywords[1:2]},
		"for ever":    {func(served int, _ string) bool { return served >= 8 }, "0", 7, npmKeywords[1:]},
		"for a day":   {func(_ int, k string) bool { return k == npmKeywords[2] }, "86400", 10, npmKeywords[2:]},
	} {
		served := 0
		found := look(t, func(w http.ResponseWriter, r *http.Request) {
			if c.fails(served, strings.TrimPrefix(r.FormValue("text"), "keywords:")) {
				w.Header().Set("Retry-After", c.retry)
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			served++
			deepSearch(w, r)
		}, 0, NPM)
		named := "incomplete; keywords not searched to the end: " + strings.Join(c.unfinished, ", ") + "\n"
		if len(found.Servers) != c.found || !strings.Contains(found.List(), named) {
			t.Errorf("%s: got\n%s", name, found.List())
		}
	}
}

func TestAnInterruptionKeepsWhatWasFound(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(deepSearch))
	defer server.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	found, err := Run(ctx, Options{
		Sources: []Source{NPM, MCP}, Progress: func(string) {},
		Locate: func(context.Context, Source) (Registry, error) { return At(server.URL) },
		Pause: func(ctx context.Context, d time.Duration) error {
			if d > 0 {
				interrupt()
			}
			return ctx.Err()
		},
	})
	if !errors.Is(err, context.Canceled) || len(found.Servers) != 7 || found.Sources[1].Error != "interrupted" ||
		!slices.Equal(found.Sources[0].Unfinished, npmKeywords[1:]) {
		t.Errorf("got %v and %+v", err, found)
	}
}
