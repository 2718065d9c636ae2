package web

import (
	"errors"
	"mime"
	"net/http"

	"golang.org/x/mod/sumdb/tlog"

	"saydo/internal/limits"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/receipt"
)

func (v visit) lookUp() (status.Status, error) {
	q, err := v.query()
	if err != nil {
		return status.Status{}, err
	}
	return v.reader.Status(v.Context(), v.view, q)
}

func (v visit) status() (reply, error) { return asJSON(v.lookUp()) }

// A listing is one page of subjects.
type listing struct {
	Subjects []status.Status `json:"subjects"`
	// Next is the value of "after" for the next page.
	Next string `json:"next,omitempty"`
}

func (v visit) list() (l listing, err error) {
	l.Subjects, l.Next, err = v.reader.List(v.Context(), v.view, v.FormValue("q"), v.FormValue("after"), limits.RegistryPage)
	return l, err
}

func (v visit) subjects() (reply, error) { return asJSON(v.list()) }

func (v visit) extract(entries []registry.Entry, err error) (reply, error) {
	return asJSON(registry.Extract{Key: v.key, Checkpoint: v.view.Note, Entries: entries}, err)
}

func (v visit) find() (reply, error) {
	q, err := v.query()
	if err != nil {
		return reply{}, err
	}
	return v.extract(v.view.Find(v.Context(), q))
}

func (v visit) events() (reply, error) {
	from, err := v.number("from", 0)
	if err != nil {
		return reply{}, err
	}
	return v.extract(v.view.Events(v.Context(), from, limits.RegistryPage))
}

func (v visit) checkpoint() (reply, error) {
	return reply{kind: "text/plain; charset=utf-8", body: []byte(v.view.Note)}, nil
}

func (v visit) inclusion() (reply, error) {
	index, indexErr := v.number("index", -1)
	size, sizeErr := v.number("size", v.view.N)
	if err := errors.Join(indexErr, sizeErr); err != nil {
		return reply{}, err
	}
	return proof(v.view.Inclusion(v.Context(), index, size))
}

func (v visit) consistency() (reply, error) {
	from, fromErr := v.number("from", -1)
	to, toErr := v.number("to", v.view.N)
	if err := errors.Join(fromErr, toErr); err != nil {
		return reply{}, err
	}
	return proof(v.view.Consistency(v.Context(), from, to))
}

func proof(hashes []tlog.Hash, err error) (reply, error) {
	return asJSON(registry.Proof{Hashes: append([]tlog.Hash{}, hashes...)}, err)
}

// stored returns the receipt that the path names, as it is kept. Whoever gets it verifies it.
func (v visit) stored() (files receipt.Files, slug string, err error) {
	index, err := v.number("index", -1)
	if err != nil {
		return files, "", err
	}
	entries, err := v.view.Events(v.Context(), index, 1)
	if err != nil {
		return files, "", err
	}
	if len(entries) == 0 {
		return files, "", registry.ErrNotFound
	}
	files, err = v.view.Files(v.Context(), index)
	return files, receipt.Slug(receipt.Subject{Name: entries[0].Name}), err
}

func (v visit) download() (reply, error) {
	files, name, err := v.stored()
	var out reply
	switch v.PathValue("file") {
	case "receipt":
		out, name = reply{kind: "application/jsonl", body: files.Receipt}, name+receipt.ReceiptSuffix
	case "anchor":
		out, name = reply{kind: "application/json", body: files.Anchor}, name+receipt.AnchorSuffix
	default:
		return out, registry.ErrNotFound
	}
	out.header = http.Header{"Content-Disposition": {mime.FormatMediaType("attachment", map[string]string{"filename": name})}}
	return out, err
}
