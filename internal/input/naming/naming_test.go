package naming

import (
	"slices"
	"strings"
	"testing"
)

func TestANameInAnyStyleIsSplitIntoSingularNouns(t *testing.T) {
	for name, want := range map[string]string{
		"pageURLs":      "page url",
		"HTMLPage":      "html page",
		"ACME_API_KEYS": "acme api key",
		"--directories": "directory",
		"addresses":     "address",
		"status.class":  "status class",
		"":              "",
	} {
		if got := strings.Join(Nouns(name), " "); got != want {
			t.Errorf("%q gave %q, want %q", name, got, want)
		}
	}
}

func TestOnlyTheLastWordSaysWhatANameIsFor(t *testing.T) {
	for name, want := range map[string]bool{"base_url": true, "url_count": false, "curl": false, "": false} {
		if got := EndsIn(Words(name), "url uri"); got != want {
			t.Errorf("%q gave %v", name, got)
		}
	}
}

func TestDistinctNamesKeepTheirOrder(t *testing.T) {
	if got := Distinct([]string{"b", "a", "b", "c", "a"}); !slices.Equal(got, []string{"b", "a", "c"}) {
		t.Errorf("got %q", got)
	}
}
