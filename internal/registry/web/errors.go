package web

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"saydo/internal/problem"
	"saydo/internal/registry"
	"saydo/internal/safetext"
)

// A refusal is an error that a visitor may read.
type refusal struct {
	status       int
	title, cause string
}

func (r refusal) Error() string { return r.cause }

var (
	errReadOnly = refusal{
		http.StatusMethodNotAllowed, "This registry is read-only",
		"It answers only GET and HEAD. Its operator adds a run with saydo publish.",
	}
	errUnreadable = refusal{
		http.StatusInternalServerError, "The registry cannot be read",
		"The registry could not answer, so treat the server as unchecked. Its operator has the details.",
	}
)

func notFound(title, format string, args ...any) error {
	return refusal{http.StatusNotFound, title, fmt.Sprintf(format, args...)}
}

func noSuchAddress(r *http.Request) error {
	return notFound("No such page", "This registry has nothing at %s.", safetext.Quote(r.URL.Path))
}

// refusalFor words any error for a visitor. One that may name the operator's paths goes to the operator instead.
func (s Site) refusalFor(r *http.Request, err error) refusal {
	if worded, ok := errors.AsType[refusal](err); ok {
		return worded
	}
	switch {
	case errors.Is(err, registry.ErrNotFound):
		return refusal{http.StatusNotFound, "Not in the log", "The log holds no such event, receipt or size."}
	case problem.FaultOf(err) == problem.Input:
		cause := err.Error() + "; " + problem.HintOf(err) + "."
		return refusal{http.StatusBadRequest, "The address is not understood", strings.ToUpper(cause[:1]) + cause[1:]}
	case r.Context().Err() == nil:
		s.Failed(err)
	}
	return errUnreadable
}

// errorReply is JSON for the API, and elsewhere a page from which a visitor can go on.
func (s Site) errorReply(r *http.Request, err error) (out reply) {
	why := s.refusalFor(r, err)
	if strings.HasPrefix(r.URL.Path, "/api/") {
		out, err = asJSON(map[string]string{"error": why.cause}, nil)
	} else {
		query := r.URL.Query()
		typed := strings.ToValidUTF8(query.Get("q")+query.Get("subject"), "")
		out, err = render(errorTemplate(), struct {
			layout
			Cause string
		}{layout{Title: why.title, Root: rootOf(r), Search: typed}, why.cause})
	}
	if err != nil {
		s.Failed(err)
	}
	out.status = why.status
	return out
}
