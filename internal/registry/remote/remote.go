// Package remote reads a registry that someone else serves, and takes its word
// for as little as it can. Call [New], and then [Log.Status] or [Log.Revocations].
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/receipt"
)

// A Log is a served registry. It implements [registry.Source], for one goroutine.
type Log struct {
	base    *url.URL
	pinPath string
	// required is the key that the user named, if any.
	required   identity.DID
	client     *http.Client
	checkpoint registry.Checkpoint
	key        identity.DID
	firstUse   bool
}

// New returns the log at an address. With a key, it accepts only that one, and
// that one replaces any other that was pinned.
func New(folders home.Folders, address string, key identity.DID) (*Log, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" || base.RawQuery != "" {
		// The address is not quoted, since it may hold a password.
		return nil, problem.Inputf("the registry's address is not an http or https URL with no query").
			WithHint("give the address of its front page, such as https://registry.example.org")
	}
	// One registry must have one pin, however its address is typed.
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[base.Scheme]
	base = &url.URL{
		Scheme: base.Scheme,
		User:   base.User,
		Host:   strings.TrimSuffix(strings.ToLower(base.Host), defaultPort),
		Path:   strings.TrimRight(base.Path, "/"),
	}
	l := &Log{base: base, required: key, client: &http.Client{
		Timeout:       limits.RegistryRequest,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	l.pinPath = pinPath(folders, l.Address())
	return l, nil
}

// Address leaves out any user name and password.
func (l *Log) Address() string {
	public := *l.base
	public.User = nil
	return public.String()
}

// Status answers a query by the reader's own keys and clock, and notes what was and was not proved.
func (l *Log) Status(ctx context.Context, reader registry.Reader, q registry.Query) (status.Status, error) {
	s, err := reader.Status(ctx, l, q)
	if err != nil {
		return status.Status{}, l.damaged(err)
	}
	if l.firstUse {
		note := fmt.Sprintf("This is the first use of this registry. Its key, %s, is now pinned.", l.key)
		s.Notes = append(s.Notes, note)
	}
	if s.Run == nil && s.Verdict == status.Unknown {
		s.Notes = append(s.Notes,
			"That is only the registry's word: a log cannot prove that it holds nothing about a subject.")
		return s, nil
	}
	if s.Run != nil {
		s.Receipt.URL = fmt.Sprintf("%s/receipts/%d", l.Address(), *s.Registry.Event)
	}
	if s.Verdict != status.Revoked {
		s.Notes = append(s.Notes, "The receipt is proved to be in the log. "+
			"That no later receipt or revocation was held back is only the registry's word.")
	}
	return s, nil
}

// damaged gives a next step to an error about a log that fails its checks, and leaves any other alone.
func (l *Log) damaged(err error) error {
	if !errors.Is(err, registry.ErrDamaged) || problem.HintOf(err) != "" {
		return err
	}
	return problem.Harnessf("%s: %w", l.Address(), err).
		WithHint("rely on nothing from it, and tell its operator; the last good checkpoint is in %s", l.pinPath)
}

// Find implements [registry.Source]. It also moves the pin on to the log's present checkpoint.
func (l *Log) Find(ctx context.Context, q registry.Query) ([]registry.Entry, error) {
	var extract registry.Extract
	// Asking under the lock keeps an answer from being older than a pin that another process has just moved.
	err := registry.WithLock(ctx, l.pinPath+".lock", func() error {
		q.Version = "" // every version is needed, to follow revoked code
		if err := l.getJSON(ctx, "find", url.Values{"subject": {q.String()}}, &extract); err != nil {
			return err
		}
		return l.advance(ctx, extract)
	})
	for i := 0; i < len(extract.Entries) && err == nil; i++ {
		extract.Entries[i], err = registry.ParseEntry(extract.Entries[i].Index, extract.Entries[i].Record)
	}
	return extract.Entries, err
}

// Prove implements [registry.Source].
func (l *Log) Prove(ctx context.Context, e registry.Entry) error {
	proof, err := l.proof(ctx, "inclusion", url.Values{"index": number(e.Index), "size": number(l.checkpoint.N)})
	if err != nil {
		return err
	}
	return l.checkpoint.Includes(e, proof)
}

// Files implements [registry.Source].
func (l *Log) Files(ctx context.Context, index int64) (files receipt.Files, err error) {
	files.Receipt, err = l.get(ctx, fmt.Sprintf("receipts/%d/receipt", index), nil, limits.ReceiptBytes)
	if err != nil {
		return files, err
	}
	files.Anchor, err = l.get(ctx, fmt.Sprintf("receipts/%d/anchor", index), nil, limits.AnchorBytes)
	return files, err
}

func number(n int64) []string { return []string{strconv.FormatInt(n, 10)} }

func (l *Log) proof(ctx context.Context, kind string, query url.Values) ([]tlog.Hash, error) {
	var proof registry.Proof
	err := l.getJSON(ctx, "proof/"+kind, query, &proof)
	if errors.Is(err, registry.ErrNotFound) {
		return nil, fmt.Errorf("%w: it gives no %s proof", registry.ErrDamaged, kind)
	}
	return proof.Hashes, err
}

func (l *Log) getJSON(ctx context.Context, endpoint string, query url.Values, into any) error {
	body, err := l.get(ctx, "api/v1/"+endpoint, query, limits.RegistryAnswerBytes)
	if err == nil && json.Unmarshal(body, into) != nil {
		return l.unusable(errors.New("its answer is not a registry's JSON"))
	}
	return err
}

func (l *Log) get(ctx context.Context, path string, query url.Values, most int64) ([]byte, error) {
	target := *l.base
	target.Path, target.RawQuery = target.Path+"/"+path, query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, l.unusable(err)
	}
	response, err := l.client.Do(request)
	if err != nil {
		// The outer error would repeat the address, with its user name.
		return nil, l.unusable(errors.Unwrap(err))
	}
	defer response.Body.Close()
	switch code := response.StatusCode; code {
	case http.StatusOK:
	case http.StatusNotFound:
		return nil, l.unusable(fmt.Errorf("/%s: %w", path, registry.ErrNotFound))
	default:
		return nil, l.unusable(fmt.Errorf("it answered %d %s", code, http.StatusText(code)))
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, most))
	if err != nil {
		return nil, l.unusable(fmt.Errorf("reading its answer, of at most %d MiB: %w", most>>20, err))
	}
	return body, nil
}

func (l *Log) unusable(cause error) error {
	return problem.Harnessf("cannot read the registry at %s: %w", l.Address(), cause).
		WithHint("check that `saydo registry serve` answers at exactly that address; redirects are not followed")
}
