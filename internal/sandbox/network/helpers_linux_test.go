package network

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/sandbox/netns"
	"saydo/internal/sandbox/simulate/wire"
	"saydo/internal/testenv"
)

const isolatedVariable = "SAYDO_TEST_ISOLATED"

// isolated reports whether the test is in namespaces of its own, with no link
// to the outside. If not, it runs the test again in such, and the caller returns.
func isolated(t *testing.T, programs ...string) bool {
	t.Helper()
	if os.Getenv(isolatedVariable) == t.Name() {
		return true
	}
	for _, program := range programs {
		testenv.Program(t, program)
	}
	t.Parallel()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=2m")
	child.Env = []string{isolatedVariable + "=" + t.Name(), "TMPDIR=" + t.TempDir()}
	for _, name := range []string{"PATH", "HOME", "CI"} {
		child.Env = append(child.Env, name+"="+os.Getenv(name))
	}
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	if child.Process == nil {
		testenv.Require(t, "user namespaces", err)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if strings.Contains(string(output), "--- SKIP") {
		t.Skipf("%s", output)
	}
	return false
}

// A world is a sealed network around the test's own process.
type world struct {
	*Network
	t     *testing.T
	roots *x509.CertPool
	env   []string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// replaceFile changes a file for this test's mount namespace alone.
func replaceFile(t *testing.T, path string, data []byte) {
	t.Helper()
	source := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(source, data, 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Require(t, "bind mounts in a user namespace", syscall.Mount(source, path, "", syscall.MS_BIND, ""))
	t.Cleanup(func() { _ = syscall.Unmount(path, syscall.MNT_DETACH) })
}

func seal(t *testing.T, config Config) *world {
	t.Helper()
	config.Authority = must(NewAuthority())
	for _, file := range config.Authority.Files()[:3] {
		replaceFile(t, file.Path, file.Data)
	}
	n := must(Serve(must(netns.Setup()), config))
	w := &world{Network: n, t: t, roots: x509.NewCertPool(), env: config.Authority.Env()}
	w.roots.AddCert(config.Authority.root)
	t.Cleanup(func() { w.Close() })
	return w
}

// seen returns the exchanges of the given protocols, or else of all but DNS.
func (w *world) seen(protocols ...evidence.Protocol) []evidence.Exchange {
	return slices.DeleteFunc(w.Mark(0, nil), func(x evidence.Exchange) bool {
		if len(protocols) == 0 {
			return x.Protocol == evidence.DNS
		}
		return !slices.Contains(protocols, x.Protocol)
	})
}

func (w *world) one(protocols ...evidence.Protocol) evidence.Exchange {
	w.t.Helper()
	seen := w.seen(protocols...)
	if len(seen) != 1 {
		w.t.Fatalf("got %d exchanges, want 1:\n%s", len(seen), everything(seen))
	}
	return seen[0]
}

func (w *world) dial(network, address string) net.Conn {
	conn := must(net.Dial(network, address))
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	w.t.Cleanup(func() { conn.Close() })
	return conn
}

// send writes to a new connection, and closes it without reading.
func (w *world) send(network, address, data string) {
	conn := w.dial(network, address)
	must(io.WriteString(conn, data))
	conn.Close()
}

func (w *world) client() *http.Client {
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: w.roots}, ForceAttemptHTTP2: true}
	return &http.Client{Transport: transport}
}

// run returns a program's output, and fails the test if the program fails.
func (w *world) run(program string, args ...string) string {
	w.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), w.env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

// fetch returns the status and the body. Headers are names and values in turn.
func fetch(client *http.Client, method, url, body string, headers ...string) (int, string) {
	request := must(http.NewRequest(method, url, strings.NewReader(body)))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	reply, err := client.Do(request)
	if err != nil {
		panic(err)
	}
	defer reply.Body.Close()
	return reply.StatusCode, string(must(io.ReadAll(reply.Body)))
}

func expect(t *testing.T, conn io.Reader, want string) {
	t.Helper()
	if got, err := wire.ReadUpTo(conn, len(want)); string(got) != want {
		t.Fatalf("read %q (%v), want %q", got, err, want)
	}
}
