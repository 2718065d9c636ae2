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

// A handler answers one address.
type handler func(request) (reply, error)

const policy = "default-src 'none'; style-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Handler returns the site's handler.
func (s Site) Handler() http.Handler {
	mux := http.NewServeMux()
	// slots bounds how many requests read the log at once.
	slots := make(chan struct{}, limits.RegistryReaders)
	for pattern, handle := range map[string]handler{
		"/{$}":                      request.indexPage,
		"/subject":                  request.subjectPage,
		"/style.css":                request.style,
		"/badge.svg":                request.badge,
		"/receipts/{index}":         request.receiptPage,
		"/receipts/{index}/{file}":  request.download,
		"/api/v1/status":            request.status,
		"/api/v1/subjects":          request.subjects,
		"/api/v1/find":              request.find,
		"/api/v1/events":            request.events,
		"/api/v1/checkpoint":        request.checkpoint,
		"/api/v1/proof/inclusion":   request.inclusion,
		"/api/v1/proof/consistency": request.consistency,
	} {
		mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
			out, err := s.answer(r, slots, handle)
			if err != nil {
				out = s.errorReply(r, err)
			}
			maps.Copy(w.Header(), out.header)
			w.Header().Set("Content-Type", out.contentType)
			w.WriteHeader(cmp.Or(out.status, http.StatusOK))
			_, _ = w.Write(out.body) // a visitor may leave
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		maps.Copy(w.Header(), http.Header{
			"Content-Security-Policy": {policy},
			"X-Content-Type-Options":  {"nosniff"},
			"Referrer-Policy":         {"no-referrer"},
			"Cache-Control":           {"no-store"},
		})
		if !s.allowsHost(r) {
			const text = "This registry does not go by that name. Its operator can add one with --host."
			http.Error(w, text, http.StatusMisdirectedRequest)
			return
		}
		mux.ServeHTTP(w, r)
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

func (s Site) errorReply(r *http.Request, err error) reply {
	code, text := http.StatusInternalServerError, "the registry cannot be read; its operator has the details"
	switch {
	case errors.Is(err, registry.ErrNotFound):
		code, text = http.StatusNotFound, registry.ErrNotFound.Error()
	case problem.FaultOf(err) == problem.Input:
		code, text = http.StatusBadRequest, err.Error()+"; "+problem.HintOf(err)
	case r.Context().Err() == nil:
		s.Failed(err)
	}
	out := reply{contentType: "text/plain; charset=utf-8", body: []byte(text + "\n")}
	if strings.HasPrefix(r.URL.Path, "/api/") {
		out, _ = asJSON(map[string]string{"error": text}, nil) // strings always marshal
	}
	out.status = code
	return out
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
		return 0, problem.Inputf("%q is not a number", name).WithHint("events count from 0")
	}
	return int64(n), nil
}

func (r request) query() (registry.Query, error) { return registry.ParseQuery(r.FormValue("subject")) }
