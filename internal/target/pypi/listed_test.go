package pypi_test

import (
	"net/http"
	"strings"
	"testing"

	"saydo/internal/target"
	"saydo/internal/target/listing"
	"saydo/internal/target/targettest"
	"saydo/receipt"
)

func TestAListedPackageComesOnlyFromItsIndexWhichGetsNoLogin(t *testing.T) {
	eachInstaller(t, func(t *testing.T, w *targettest.World, usual *targettest.Registry) {
		further := strings.Replace(usual.URL, "//", "//me:hunter2@", 1) + "/simple/"
		for _, name := range []string{"UV_INDEX", "UV_EXTRA_INDEX_URL", "PIP_EXTRA_INDEX_URL"} {
			t.Setenv(name, further)
		}
		w.Write(map[string]string{
			"home/.netrc":               "default login me password hunter2\n",
			"home/.config/pip/pip.conf": "[global]\nextra-index-url = " + further + "\n",
			"home/.config/uv/uv.toml":   "[[index]]\nurl = \"" + further + "\"\n",
		})
		other := targettest.NewRegistry(t, func(r *http.Request) bool {
			if r.Header.Get("Authorization") != "" {
				t.Error("the other index got the user's login")
			}
			return true
		})
		files := map[string]string{"notes-1.2.0.dist-info/entry_points.txt": "[console_scripts]\na = notes:a\nb = notes:b\n"}
		publish(usual, "notes", "", "", files)
		spec := target.Spec{PyPI: "notes==1.2.0", Listed: &listing.Launch{Registry: other.URL, Runtime: []string{"--from", "Notes", "b"}}}
		if _, err := w.Try(spec); err == nil || !strings.HasSuffix(err.Error(), "--allow-package-registry "+other.URL) {
			t.Fatalf("an index that was not allowed gave %v", err)
		}
		spec.Registries = []string{other.URL + "/simple/"}
		if s, err := w.Try(spec); err == nil {
			t.Fatalf("an index that lacks the package gave %+v", s.Artifact)
		}

		archive := publish(other, "notes", "Summary: private\n", "", files)
		s, _ := w.Resolve(spec)
		if a := s.Artifact; a.Digest != targettest.Digest(archive) || a.Source != receipt.OtherRegistry || a.Program != "b" {
			t.Errorf("got %+v", a)
		}
	})
}

func TestAListingCannotNameAnIndexAsARequirement(t *testing.T) {
	eachInstaller(t, func(t *testing.T, w *targettest.World, usual *targettest.Registry) {
		publish(usual, "notes", "", "", map[string]string{"notes-1.2.0.dist-info/entry_points.txt": "[console_scripts]\na = notes:a\n"})
		other := targettest.NewRegistry(t, func(r *http.Request) bool {
			t.Errorf("the other index was asked for %s", r.URL)
			return true
		})
		for _, with := range []string{"--index-url=" + other.URL, "-f" + other.URL, "x@" + other.URL + "/x-1-py3-none-any.whl", "x\n-f " + other.URL} {
			if _, err := w.Try(target.Spec{PyPI: "notes==1.2.0", Listed: &listing.Launch{Runtime: []string{"--with", with}}}); err == nil {
				t.Errorf("--with %q was followed", with)
			}
		}
	})
}
