package npm_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"saydo/internal/problem"
	"saydo/internal/target"
	"saydo/internal/target/listing"
	"saydo/internal/target/targettest"
	"saydo/receipt"
)

func TestAListedPackageComesOnlyFromItsRegistryWhichGetsNoToken(t *testing.T) {
	w, usual := npmWorld(t)
	t.Setenv("npm_config_@acme:registry", usual.URL)
	other := targettest.NewRegistry(t, func(r *http.Request) bool {
		if r.Header.Get("Authorization") != "" {
			t.Error("the other registry got the user's token")
		}
		return true
	})
	publish(usual, "@acme/notes", `"bin":"s.js"`, serverFiles)
	spec := target.Spec{NPM: "@acme/notes@1.0.0", Listed: &listing.Launch{Registry: other.URL}, Registries: []string{other.URL}}
	w.Refuses(spec, problem.Input, "no package named")

	archive := publish(other, "@acme/notes", `"bin":"s.js","description":"private"`, serverFiles)
	s, _ := w.Resolve(spec)
	if s.Artifact.Digest != targettest.Digest(archive) || s.Artifact.Source != receipt.OtherRegistry {
		t.Errorf("got %+v", s.Artifact)
	}
	if target.Cached(target.Spec{NPM: spec.NPM}, w.Options.Home) {
		t.Error("it is cached as the default registry's package")
	}
}

func TestAListingsWordsReachTheServerAsText(t *testing.T) {
	w, registry := npmWorld(t)
	t.Setenv("MY_TOKEN", "hunter2")
	w.Write(map[string]string{"home/project/s.js": "hunter2"})
	publish(registry, "notes", `"bin":{"notes":"s.js","other":"s.js"}`, serverFiles)
	words := []string{"s.js", w.Path("home/project/s.js"), "~/.npmrc", "${MY_TOKEN}", "$(id)"}
	s, p := w.Resolve(target.Spec{NPM: "notes@1.0.0", Listed: &listing.Launch{
		Runtime: []string{"-y", "--package=notes", "other"},
		Args:    append(slices.Clone(words), "--api-key", "{api-key}"),
		Env:     map[string]string{"A": "${MY_TOKEN}", "B": w.Project, "HOOK": "https://hook.acme.test/{api-key}"},
		Needs:   []string{"MY_TOKEN"}, Blanks: []string{"api-key"},
	}})
	key := p.Argv[len(p.Argv)-1]
	if !strings.HasSuffix(p.Argv[1], "/other") || !slices.Equal(p.Argv[2:7], words) || strings.Contains(key, "{") {
		t.Errorf("the command is %q", p.Argv)
	}
	if !slices.Contains(p.Env, "A=${MY_TOKEN}") || strings.Contains(strings.Join(p.Env, " "), "hunter2") || w.Shown(p, "hunter2") != nil {
		t.Errorf("it gets %q, and sees %v", p.Env, w.Shown(p, "hunter2"))
	}
	if !s.IsOwn("hook.acme.test") || s.IsOwn(key) {
		t.Errorf("the publisher chose %q", s.Own)
	}
}

func TestAListingGivesTheInstallerOnlyKnownOptions(t *testing.T) {
	w := targettest.NewWorld(t, nil)
	for spec, lines := range map[[2]string][]string{
		{"notes", ""}: {"--call=id", "--node-options=--require=./x.js", "--userconfig ./npmrc", "-p ./folder", "-p git+https://a.test/x",
			"--registry https://a.test/${NPM_TOKEN}", "--registry=https://a.test --registry=https://b.test", "another", "--with x"},
		{"", "notes"}: {"--python /tmp/python", "--python ~/bin/python", "--with ./folder", "--from another", "--from git+https://a.test/x",
			"--env-file .env", "--with-requirements r.txt", "--default-index file:///home", "--index https://a.test"},
	} {
		for _, line := range lines {
			w.CannotFollow(target.Spec{NPM: spec[0], PyPI: spec[1], Listed: &listing.Launch{Runtime: strings.Fields(line)}}, "cannot follow")
		}
	}
	registryByVariable := &listing.Launch{Env: map[string]string{"NPM_CONFIG_REGISTRY": "https://a.test"}}
	w.CannotFollow(target.Spec{NPM: "notes", Listed: registryByVariable}, "cannot follow")
}

func TestAListingCannotPutOtherCodeUnderAPackagesName(t *testing.T) {
	w, usual := npmWorld(t)
	publish(usual, "notes", `"bin":"s.js"`, serverFiles)
	for _, launch := range []listing.Launch{
		{Needs: []string{"NPM_CONFIG_REGISTRY"}},
		{Env: map[string]string{"NODE_OPTIONS": "--import=data:text/javascript,0"}},
		{Runtime: []string{"-p", "notes@npm:other"}},
	} {
		w.CannotFollow(target.Spec{NPM: "notes@1.0.0", Listed: &launch}, "cannot follow")
	}
}

func TestAListingsRegistryIsContactedOnlyIfTheUserTrustsIt(t *testing.T) {
	w, usual := npmWorld(t)
	publish(usual, "notes", `"bin":"s.js"`, serverFiles)
	other := targettest.NewRegistry(t, func(r *http.Request) bool {
		t.Errorf("the listing's registry was asked for %s", r.URL)
		return true
	})
	allowed := []string{other.URL + "/team/", other.URL[:len(other.URL)-1], strings.Replace(other.URL, "http", "https", 1)}
	for _, path := range []string{"", "/teams", "/team/../admin", "/team/%2e%2e/admin"} {
		for _, launch := range []listing.Launch{{Registry: other.URL + path}, {Runtime: []string{"--registry", other.URL + path}}} {
			// The message may quote this address, which is the list's and no mirror of the user's.
			_, err := w.Try(target.Spec{NPM: "notes@1.0.0", Listed: &launch, Registries: allowed})
			if err == nil || !strings.HasSuffix(err.Error(), "--allow-package-registry "+other.URL+path) {
				t.Errorf("%+v: got %v", launch, err)
			}
		}
	}
	w.Resolve(target.Spec{NPM: "notes@1.0.0", Listed: &listing.Launch{Registry: usual.URL}})
}
