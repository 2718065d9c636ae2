// Package web serves a registry, read-only: a JSON API, pages and badges.
// Fill in a [Site], and call [Site.Serve]. spec/registry.md lists the addresses.
package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"saydo/identity"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry"
	"saydo/internal/safetext"
)

// A Site is a registry as its operator shows it.
type Site struct {
	Registry *registry.Registry
	// Trusted gives the operator's keys. It is asked for each request, so that a change counts at once.
	Trusted func() ([]identity.DID, error)
	Now     func() time.Time
	// Hosts are the names, besides localhost, by which a site on loopback may be asked for.
	Hosts []string
	// Failed is told of errors, which may name paths and so are not shown to visitors.
	Failed func(error)
}

// Serve answers on a listener until ctx ends.
func (s Site) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s.Handler(),
		ReadHeaderTimeout: limits.RegistryHeader,
		ReadTimeout:       limits.RegistryHeader,
		WriteTimeout:      limits.RegistryRequest,
		IdleTimeout:       limits.RegistryRequest,
		MaxHeaderBytes:    32 * limits.SubjectBytes,
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// A request is an HTTP request, with the log as it stood when the request came.
type request struct {
	*http.Request
	view   *registry.View
	reader registry.Reader
	key    identity.DID
}

// A reply is made whole before any of it is sent, so a slow visitor holds no transaction open.
type reply struct {
	status      int
	contentType string
	body        []byte
	header      http.Header
}

func (out reply) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), out.header)
	w.Header().Set("Content-Type", out.contentType)
	w.WriteHeader(cmp.Or(out.status, http.StatusOK))
	_, _ = w.Write(out.body) // a visitor may leave
}

// A handler answers one address.
type handler func(request) (reply, error)

const policy = "default-src 'none'; style-src 'self'; img-src 'self' data:; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Handler returns the site's handler.
func (s Site) Handler() http.Handler {
	mux := http.NewServeMux()
	// slots bounds how many requests read the log at once.
	slots := make(chan struct{}, limits.RegistryReaders)
	for pattern, handle := range map[string]handler{
		"/{$}":                      request.indexPage,
		"/subject":                  request.subjectPage,
		"/badge.svg":                request.badge,
		"/receipts/{index}":         request.runPage,
		"/receipts/{index}/{file}":  request.download,
		"/api/v1/status":            request.status,
		"/api/v1/subjects":          request.subjects,
		"/api/v1/find":              request.find,
		"/api/v1/revocations":       request.revocations,
		"/api/v1/events":            request.events,
		"/api/v1/checkpoint":        request.checkpoint,
		"/api/v1/proof/inclusion":   request.inclusion,
		"/api/v1/proof/consistency": request.consistency,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			out, err := s.answer(r, slots, handle)
			if err != nil {
				out = s.errorReply(r, err)
			}
			out.send(w)
		})
	}
	// These two do not read the log, so that the page about a damaged one is whole.
	mux.HandleFunc("/style.css", func(w http.ResponseWriter, _ *http.Request) { style().send(w) })
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.errorReply(r, noSuchAddress(r)).send(w) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		maps.Copy(w.Header(), http.Header{
			"Content-Security-Policy": {policy},
			"X-Content-Type-Options":  {"nosniff"},
			"Referrer-Policy":         {"no-referrer"},
			"Cache-Control":           {"no-store"},
		})
		switch {
		case !s.allowsHost(r):
			// Plain text, since under this name a page's links and search would be refused too.
			const text = "This registry does not go by that name. Its operator can add one with --host."
			http.Error(w, text, http.StatusMisdirectedRequest)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			s.errorReply(r, errReadOnly).send(w)
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// allowsHost keeps a page on another site from reading a registry on loopback,
// which it could do by pointing its own name at 127.0.0.1.
func (s Site) allowsHost(r *http.Request) bool {
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok && !local.IP.IsLoopback() {
		return true
	}
	host := strings.Trim(r.Host, "[]")
	if name, _, err := net.SplitHostPort(r.Host); err == nil {
		host = name
	}
	_, err := netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost") ||
		slices.ContainsFunc(s.Hosts, func(name string) bool { return strings.EqualFold(name, host) })
}

func (s Site) answer(r *http.Request, slots chan struct{}, handle handler) (out reply, err error) {
	ctx, cancel := context.WithTimeout(r.Context(), limits.RegistryRequest)
	defer cancel()
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return out, ctx.Err()
	}
	reader := registry.Reader{Now: s.Now()}
	reader.Trusted, err = s.Trusted()
	if err != nil {
		return out, err
	}
	err = s.Registry.Read(ctx, func(v *registry.View) error {
		out, err = handle(request{r.WithContext(ctx), v, reader, s.Registry.Key()})
		return err
	})
	return out, err
}

// asJSON passes on the error of whatever made the value.
func asJSON(value any, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	body, err := json.Marshal(value)
	return reply{contentType: "application/json", body: append(body, '\n')}, err
}

// number reads a parameter that counts events.
func (r request) number(name string, absent int64) (int64, error) {
	text := cmp.Or(r.PathValue(name), r.FormValue(name))
	if text == "" {
		return absent, nil
	}
	n, err := strconv.ParseUint(text, 10, 60)
	if err != nil {
		return 0, problem.Inputf("%s is not the number of an event", safetext.Quote(text)).
			WithHint("events count from 0")
	}
	return int64(n), nil
}

func (r request) query() (registry.Query, error) { return registry.ParseQuery(r.FormValue("subject")) }
