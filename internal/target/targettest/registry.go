package targettest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Registry is a package registry on loopback that serves fixed files.
type Registry struct {
	*httptest.Server
	// Files maps a URL's path to a []byte.
	Files sync.Map
}

// NewRegistry starts an empty registry, which answers only the requests that are allowed.
func NewRegistry(t testing.TB, allowed func(*http.Request) bool) *Registry {
	registry := &Registry{}
	registry.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch data, ok := registry.Files.Load(r.URL.Path); {
		case !allowed(r):
			w.WriteHeader(http.StatusUnauthorized)
		case !ok:
			w.WriteHeader(http.StatusNotFound)
		default:
			w.Header().Set("Cache-Control", "max-age=600")
			_, _ = w.Write(data.([]byte))
		}
	}))
	t.Cleanup(registry.Close)
	return registry
}

// Unsetenv unsets, for one test, the variables with some prefixes. The machine that
// runs the test may configure its package managers with them.
func Unsetenv(t testing.TB, prefixes ...string) {
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(strings.ToUpper(name), p) }) {
			t.Setenv(name, "")
			os.Unsetenv(name)
		}
	}
}
