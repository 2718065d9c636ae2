package netns

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"saydo/internal/testenv"
)

const childVariable = "NETNS_TEST_CHILD"

// inNewNamespace reports whether this process has a new network namespace, which
// has no link to the outside. If not, it runs the test again in one that has.
func inNewNamespace(t *testing.T) bool {
	t.Helper()
	if os.Getenv(childVariable) != "" {
		return true
	}
	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
	cmd.Env = append(os.Environ(), childVariable+"=1")
	cmd.SysProcAttr = testenv.OwnNamespaces(unix.CLONE_NEWNET)
	cmd.Stdout, cmd.Stderr = &output, &output
	testenv.Require(t, "a network namespace", cmd.Start())
	err := cmd.Wait()
	if cmd.ProcessState.ExitCode() == exitPowerless {
		testenv.Require(t, "a network namespace", errors.New("it has no capabilities"))
	}
	if err != nil {
		t.Errorf("%v: %s", err, &output)
	}
	return false
}

// exitPowerless is how the child says that its namespace has no capabilities, as on Ubuntu.
const exitPowerless = 77

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func setUp() Sockets {
	files, err := Setup()
	if errors.Is(err, unix.EPERM) {
		os.Exit(exitPowerless)
	}
	return must(Sort(must(files, err)))
}

// These hold an address for each version of IP, in the order of [Sockets.Families].
// The foreign ones are reserved for documentation.
var (
	foreign  = []string{"192.0.2.7:443", "[2001:db8::7]:443"}
	own      = []netip.Addr{Own4, Own6}
	loopback = []netip.Addr{netip.MustParseAddr("127.0.0.1"), netip.IPv6Loopback()}
)

func TestAConnectionToAForeignAddressIsCaughtWithItsDestination(t *testing.T) {
	if !inNewNamespace(t) {
		return
	}
	for i, family := range setUp().Families {
		client := must(net.Dial("tcp", foreign[i]))
		caught := must(must(net.FileListener(family.Streams)).Accept())
		if got := caught.LocalAddr().String(); got != foreign[i] {
			t.Errorf("caught a connection to %s, want %s", got, foreign[i])
		}
		if got := must(netip.ParseAddrPort(client.LocalAddr().String())).Addr(); got != own[i] {
			t.Errorf("it came from %s, want %s", got, own[i])
		}
	}
}

func TestADatagramToAForeignAddressIsCaught(t *testing.T) {
	if !inNewNamespace(t) {
		return
	}
	for i, family := range setUp().Families {
		must(must(net.Dial("udp", foreign[i])).Write([]byte("hello")))
		data := make([]byte, 16)
		n := must(must(net.FileConn(family.Datagrams)).Read(data))
		if string(data[:n]) != "hello" {
			t.Errorf("caught %q on its way to %s", data[:n], foreign[i])
		}
	}
}

func TestTheServersOwnAddressesAreNotCaught(t *testing.T) {
	if !inNewNamespace(t) {
		return
	}
	for i := range setUp().Families {
		for _, address := range []netip.Addr{own[i], loopback[i]} {
			// Nothing listens here, so only the capture could accept.
			_, err := net.Dial("tcp", netip.AddrPortFrom(address, 8080).String())
			if !errors.Is(err, unix.ECONNREFUSED) {
				t.Errorf("%s: got %v, want a refusal", address, err)
			}
		}
	}
}

func TestSetupRefusesANamespaceThatIsInUse(t *testing.T) {
	if !inNewNamespace(t) {
		return
	}
	setUp()
	if _, err := Setup(); err == nil || !strings.Contains(err.Error(), "already in use") {
		t.Errorf("got %v", err)
	}
}

func TestSortRefusesAnIncompleteSet(t *testing.T) {
	for count := range 10 {
		sockets, err := Sort(make([]*os.File, count))
		families := map[int]int{5: 1, 8: 2}[count]
		if (err == nil) != (families > 0) || len(sockets.Families) != families {
			t.Errorf("%d files: got %d families, %v", count, len(sockets.Families), err)
		}
	}
}

// BenchmarkSetup needs CAP_SYS_ADMIN: run it under "unshare -Urn".
func BenchmarkSetup(b *testing.B) {
	runtime.LockOSThread() // For good, since the thread leaves its namespace.
	for b.Loop() {
		b.StopTimer()
		testenv.Require(b, "a network namespace", unix.Unshare(unix.CLONE_NEWNET))
		b.StartTimer()
		files, err := Setup()
		b.StopTimer()
		if err != nil {
			b.Fatal(err)
		}
		for _, file := range files {
			file.Close()
		}
		b.StartTimer()
	}
}
