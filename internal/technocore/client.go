package technocore

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var (
	// errNotUnderstood is final for a read: asking again would bring the same reply.
	errNotUnderstood = errors.New("the reply is not in technocore's format; check TECHNOCORE_URL")
	errUnconfirmed   = fmt.Errorf("%w: %w", ErrUncertain, errNotUnderstood)
)

// A Client talks to one instance, and follows no redirect away from it. It is safe for concurrent use.
type Client struct {
	base  string
	http  *http.Client
	holds holds
}

// NewClient returns a client for the instance at address, which gives each request the timeout.
func NewClient(address string, timeout time.Duration) (*Client, error) {
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "https" && base.Scheme != "http" || base.Hostname() == "" {
		return nil, errors.New("it must be an address that starts with https:// or http://")
	}
	if base.User != nil || strings.ContainsAny(address, "?#") {
		return nil, errors.New("it must have no user name, query or fragment")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// The service hangs up after five idle seconds, and a write that crosses that has an unknown outcome.
	transport.IdleConnTimeout = 2 * time.Second
	return &Client{
		base: strings.TrimRight(base.String(), "/"),
		http: &http.Client{
			Transport:     transport,
			Timeout:       timeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		holds: holds{until: map[string]time.Time{}},
	}, nil
}

// URL returns the instance's address.
func (c *Client) URL() string { return c.base }

// Say posts a signed message, and returns the record that the service made of it.
func (c *Client) Say(ctx context.Context, room Room, swept string, seal Seal) (Record, error) {
	var reply struct {
		Posted Record `json:"posted"`
	}
	err := c.post(ctx, "/r/"+string(room), struct {
		Seal
		Text string `json:"text"`
	}{seal, swept}, &reply)
	if err == nil && reply.Posted.Seq == 0 {
		err = errUnconfirmed
	}
	return reply.Posted, err
}

// Read returns a room's newest records, at most limit of them.
func (c *Client) Read(ctx context.Context, room Room, limit int) (View, error) {
	query := fmt.Sprintf("?format=json&limit=%d&n=%s", limit, rand.Text()) // a new n gets past caches
	body, err := c.do(ctx, http.MethodGet, "/r/"+string(room), query, nil)
	if err != nil {
		return View{}, err
	}
	var view View
	if json.Unmarshal(body, &view) != nil || view.Records == nil {
		return View{}, errNotUnderstood
	}
	return view, nil
}

// Note returns a note's value, or "" if there is no such note. The service stores no empty value.
func (c *Client) Note(ctx context.Context, name NoteName) (string, error) {
	body, err := c.do(ctx, http.MethodGet, name.Path(), "", nil)
	if Refused(err, NotFound) != nil {
		return "", nil //nolint:nilerr // 404 is how the service says that there is no note
	}
	if err != nil {
		return "", err
	}
	// A warning, an empty line, the value, and sometimes a footer that a value can imitate: only position tells.
	lines := strings.SplitN(string(body), "\n", 4)
	if len(lines) < 3 || !strings.HasPrefix(lines[0], "!! UNTRUSTED CONTENT") || lines[1] != "" {
		return "", errNotUnderstood
	}
	return lines[2], nil
}

// Counter returns the last nonce spent on a room's ownership, or 0.
func (c *Client) Counter(ctx context.Context, room Room) (Nonce, error) {
	digits, err := c.Note(ctx, room.CounterNote())
	if err != nil || digits == "" {
		return 0, err
	}
	counter, err := ParseNonce(digits)
	if err != nil {
		return 0, errNotUnderstood
	}
	return counter, nil
}

// Swap writes a note only if it still holds old, where "" stands for no note. A nil seal makes the write unsigned.
func (c *Client) Swap(ctx context.Context, name NoteName, old, swept string, seal *Seal) error {
	var reply struct {
		Key string `json:"key"`
	}
	err := c.post(ctx, name.Path(), struct {
		*Seal
		Value    string `json:"value"`
		If       string `json:"if,omitempty"`
		IfAbsent bool   `json:"if_absent,omitempty"`
	}{seal, swept, old, old == ""}, &reply)
	if err == nil && reply.Key == "" {
		return errUnconfirmed
	}
	return err
}

func (c *Client) post(ctx context.Context, path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if body, err = c.do(ctx, http.MethodPost, path, "?format=json", body); err != nil {
		return err
	}
	if json.Unmarshal(body, reply) != nil {
		return errUnconfirmed
	}
	return nil
}
