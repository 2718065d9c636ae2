package standin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http/httpproxy"
)

// Fenced runs a package's tests, from its TestMain, so that neither they nor their child processes can reach the public
// instance or the developer's own key. A request for any host but loopback ends at a proxy here, and fails the run.
func Fenced(m *testing.M) int {
	var strayed atomic.Bool
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		strayed.Store(true)
		fmt.Fprintln(os.Stderr, "FAIL: a test tried to reach", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "TECHNOCORE_") || strings.EqualFold(name, "NO_PROXY") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("HTTP_PROXY", proxy.URL)
	_ = os.Setenv("HTTPS_PROXY", proxy.URL)
	_ = os.Setenv("TECHNOCORE_KEY_FILE", os.DevNull)
	// net/http reads those variables once, and the MCP SDK makes it do so before TestMain.
	choose := httpproxy.FromEnvironment().ProxyFunc()
	http.DefaultTransport.(*http.Transport).Proxy = func(r *http.Request) (*url.URL, error) { return choose(r.URL) }

	if status := m.Run(); status != 0 || !strayed.Load() {
		return status
	}
	return 1
}
