package web

import (
	"errors"

	"golang.org/x/mod/sumdb/tlog"

	"saydo/internal/limits"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
)

func (r request) lookUp() (status.Status, error) {
	q, err := r.query()
	if err != nil {
		return status.Status{}, err
	}
	return r.reader.Status(r.Context(), r.view, q)
}

func (r request) status() (reply, error) { return asJSON(r.lookUp()) }

// A listing is one page of subjects.
type listing struct {
	Subjects []status.Status `json:"subjects"`
	// Next is the value of "after" for the next page.
	Next string `json:"next,omitempty"`
}

func (r request) list() (l listing, err error) {
	search, after := r.FormValue("q"), r.FormValue("after")
	l.Subjects, l.Next, err = r.reader.List(r.Context(), r.view, search, after, limits.RegistryPage)
	return l, err
}

func (r request) subjects() (reply, error) { return asJSON(r.list()) }

func (r request) extract(entries []registry.Entry, err error) (reply, error) {
	return asJSON(registry.Extract{Key: r.key, Checkpoint: r.view.Note, Entries: entries}, err)
}

func (r request) find() (reply, error) {
	q, err := r.query()
	if err != nil {
		return reply{}, err
	}
	return r.extract(r.view.Find(r.Context(), q))
}

func (r request) events() (reply, error) {
	from, err := r.number("from", 0)
	if err != nil {
		return reply{}, err
	}
	return r.extract(r.view.Events(r.Context(), from, limits.RegistryPage))
}

func (r request) checkpoint() (reply, error) {
	return reply{contentType: "text/plain; charset=utf-8", body: []byte(r.view.Note)}, nil
}

func (r request) inclusion() (reply, error) {
	index, indexErr := r.number("index", -1)
	size, sizeErr := r.number("size", r.view.N)
	if err := errors.Join(indexErr, sizeErr); err != nil {
		return reply{}, err
	}
	return proof(r.view.Inclusion(r.Context(), index, size))
}

func (r request) consistency() (reply, error) {
	from, fromErr := r.number("from", -1)
	to, toErr := r.number("to", r.view.N)
	if err := errors.Join(fromErr, toErr); err != nil {
		return reply{}, err
	}
	return proof(r.view.Consistency(r.Context(), from, to))
}

func proof(hashes []tlog.Hash, err error) (reply, error) {
	return asJSON(registry.Proof{Hashes: append([]tlog.Hash{}, hashes...)}, err)
}
