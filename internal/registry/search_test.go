package registry_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry"
	rt "saydo/internal/registry/registrytest"
)

// found returns the purls that a search lists, on pages of two.
func found(r *rt.Rig, search string) (string, error) {
	var purls []string
	err := r.Read(r.T.Context(), func(v *registry.View) error {
		for after := ""; ; {
			page, next, err := registry.Reader{Now: time.Now()}.List(r.T.Context(), v, search, after, 2)
			for _, s := range page {
				purls = append(purls, strings.TrimPrefix(s.Subject.PURL, "pkg:"))
			}
			if after = next; next == "" {
				return err
			}
		}
	})
	return strings.Join(purls, " "), err
}

func TestASearchListsEachMatchOnceWithTheExactNameFirst(t *testing.T) {
	r := rt.New(t)
	for _, purl := range []string{
		"npm/c_note@1", "npm/a-note@1.0", "npm/a-note@2", "npm/%40acme/pad@1.0", "pypi/b-note@1.0",
		"pypi/note@3", "npm/note@4", "generic/note@5",
	} {
		r.Add("pkg:" + purl)
	}
	for search, want := range map[string]string{
		"NOTE":                    "generic/note@5 npm/note@4 pypi/note@3 npm/a-note@2 npm/c_note@1 pypi/b-note@1.0",
		"note@4":                  "generic/note@4 npm/note@4 pypi/note@4",
		"B.Note == 1.0.0":         "pypi/b-note@1.0",
		"a-note 1.0":              "npm/a-note@1.0",
		" `a-note@1.0` ":          "npm/a-note@1.0",
		"pad  ACME":               "npm/%40acme/pad@1.0",
		"acme@7":                  "npm/%40acme/pad@7",
		"@acme/pad@1.0":           "npm/%40acme/pad@1.0",
		"PKG:npm/@acme/pad@2?a=b": "npm/%40acme/pad@2",
		"pkg:npm/a-":              "npm/a-note@2",
		"pkg:npm/a-@2":            "",
		"pkg:pypi":                "pypi/b-note@1.0 pypi/note@3",
		"a-note@latest":           "npm/a-note@2",
		"npx -y a-note@1.0":       "npm/a-note@1.0",
		"uvx b-note[cli]==2":      "pypi/b-note@2",
		"*":                       "",
	} {
		if got, err := found(r, search); err != nil || got != want {
			t.Errorf("%q finds %q (%v), want %q", search, got, err, want)
		}
	}
	for _, search := range []string{strings.Repeat("a ", limits.SearchWords+1), strings.Repeat("a", 5000), "\xff"} {
		if _, err := found(r, search); err == nil || problem.FaultOf(err) != problem.Input {
			t.Errorf("%.20q gives %v", search, err)
		}
	}
}

func TestLatestMeansTheNewestInALookUpAndNothingInARevocation(t *testing.T) {
	r := rt.New(t)
	r.Add("pkg:npm/notes@1.0.0")
	r.Add("pkg:npm/notes@1.1.0", rt.Broken)
	r.AddBy(nil, "pkg:npm/notes@2.0.0")
	r.Add("pkg:generic/tagged@latest", rt.Broken)
	r.Add("pkg:generic/tagged@3")
	for typed, want := range map[string]string{"notes@latest": "1.1.0", "pkg:generic/tagged@latest": "latest"} {
		s, err := r.Status(t.Context(), r.Query(typed), r.Trusted())
		r.Must(err)
		passedOver := strings.Contains(strings.Join(s.Notes, " "), "A newer version is on record")
		if s.Subject.Version != want || s.Verdict != "failing" || passedOver != (want == "1.1.0") {
			t.Errorf("%s is %s at %s, with the notes %q", typed, s.Verdict, s.Subject.Version, s.Notes)
		}
	}
	if _, err := r.Revoke(t.Context(), r.Query("notes@latest"), "a slip"); err == nil {
		t.Error("a tag was revoked")
	}
}

func TestALookUpReadsNoWholeTable(t *testing.T) {
	r := rt.New(t)
	r.Add(notes)
	r.Must(r.Read(t.Context(), func(v *registry.View) error {
		steps, err := v.Plans(t.Context())
		plan := strings.Join(steps, "\n")
		if !strings.Contains(plan, "SEARCH entries") || regexp.MustCompile(`SCAN (entries|events)`).MatchString(plan) {
			t.Error(plan)
		}
		return err
	}))
}
