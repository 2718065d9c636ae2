package network

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"saydo/internal/evidence"
	"saydo/internal/limits"
	"saydo/internal/problem/crash"
)

// A proxy is the entrance of a run without a sandbox.
type proxy struct {
	network  *Network
	listener *net.TCPListener
	stopped  chan struct{}

	mu sync.Mutex
	// probes are connections of our own, by their local address. Connections are accepted
	// in order, so once a probe is accepted, all that came before it have been too.
	probes map[string]chan struct{}
}

// Proxy starts an HTTP proxy on loopback that records and answers as a
// sandbox's network does. It writes the authority's certificate into dir, and
// returns the variables that send a client to it. It sees only clients that
// obey them.
func Proxy(dir string, config Config) (n *Network, env []string, err error) {
	bundle, err := filepath.Abs(filepath.Join(dir, "ca-bundle.pem"))
	if err == nil {
		err = os.WriteFile(bundle, config.Authority.bundle(), 0o600)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("write the proxy's certificate: %w", err)
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, nil, fmt.Errorf("start the proxy: %w", err)
	}
	n = newNetwork(config)
	p := &proxy{network: n, listener: listener, stopped: make(chan struct{}), probes: map[string]chan struct{}{}}
	n.entrance = p
	crash.Go(p.accept)

	env = append(trustEnv(bundle), "NODE_USE_ENV_PROXY=1")
	address := "http://" + p.address()
	setInBothCases := func(name, value string) { env = append(env, name+"="+value, strings.ToLower(name)+"="+value) }
	setInBothCases("HTTP_PROXY", address)
	setInBothCases("HTTPS_PROXY", address)
	setInBothCases("ALL_PROXY", address)
	setInBothCases("NO_PROXY", "localhost,127.0.0.1,::1")
	return n, env, nil
}

func (p *proxy) address() string { return p.listener.Addr().String() }

func (p *proxy) accept() {
	defer close(p.stopped)
	itself := p.network.names.destination(p.listener.Addr().(*net.TCPAddr).AddrPort())
	for {
		conn, err := p.listener.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			p.network.record.lose("the proxy could not accept a connection")
			time.Sleep(time.Millisecond)
			continue
		}
		p.mu.Lock()
		accepted, isProbe := p.probes[conn.RemoteAddr().String()]
		delete(p.probes, conn.RemoteAddr().String())
		p.mu.Unlock()
		if isProbe {
			_ = conn.SetLinger(0) // Leave no port in TIME_WAIT.
			_ = conn.Close()
			close(accepted)
		} else {
			p.network.admit(conn, itself, (*stream).serveProxy)
		}
	}
}

func (p *proxy) drained() bool {
	accepted := make(chan struct{})
	p.mu.Lock()
	conn, err := net.DialTimeout("tcp4", p.address(), limits.TrafficDrain)
	if err == nil {
		p.probes[conn.LocalAddr().String()] = accepted
	}
	p.mu.Unlock()
	if err != nil {
		return false
	}
	defer conn.Close()
	select {
	case <-accepted:
		return true
	case <-time.After(limits.TrafficDrain):
		return false
	}
}

func (p *proxy) close() {
	_ = p.listener.Close()
	<-p.stopped
}

// serveProxy takes each request's destination from its target, as a real proxy
// would. Bytes that name no destination are charged to the last one, or to the proxy itself.
func (s *stream) serveProxy() {
	defer s.drain()
	for s.next() {
		h, raw, err := readHead(s.in)
		to, ok := proxyDestination(h)
		if err != nil || !ok {
			s.refuse(raw)
			return
		}
		if address, _ := netip.ParseAddr(to.Host); address.IsLoopback() || to.Host == "localhost" {
			// A client that ignores NO_PROXY. Loopback is not traffic, and we do not connect there for it.
			s.writeResponse(h, statusOnly(http.StatusBadGateway), true)
			for s.next() {
				_, _ = s.in.Discard(s.in.Buffered())
			}
			return
		}
		s.to, s.raw = to, nil
		if h.method == http.MethodConnect {
			s.write([]byte(tunnelOpen))
			s.recorded = false
			s.serve()
			return
		}
		if !s.serveRequest(h) {
			return
		}
	}
}

func proxyDestination(h head) (evidence.Exchange, bool) {
	target := h.target
	if h.method == http.MethodConnect {
		target = "//" + target
	} else if scheme, rest, ok := strings.Cut(target, "://"); ok {
		// Only the authority need be well formed.
		target = scheme + "://" + rest[:strings.IndexAny(rest+"/", "/?#")]
	}
	u, err := url.Parse(target)
	if err != nil {
		return evidence.Exchange{}, false
	}
	secure, usualPort := u.Scheme == "https", httpPort
	if secure {
		usualPort = httpsPort
	}
	host := strings.ToLower(strings.TrimSuffix(u.Hostname(), "."))
	port, err := strconv.ParseUint(cmp.Or(u.Port(), strconv.Itoa(usualPort)), 10, 16)
	to := evidence.Exchange{Host: host, Port: int(port), TLS: secure}
	if address, err := netip.ParseAddr(host); err == nil {
		to.Host = address.Unmap().String()
		to.Address = netip.AddrPortFrom(address.Unmap(), uint16(port)).String()
	}
	return to, err == nil && host != "" && len(host) <= longestName
}
