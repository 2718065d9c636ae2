package technocore

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"saydo/internal/limits"
)

// do sends a request, waits out short rate limits, and returns the body of a success.
func (c *Client) do(ctx context.Context, method, path, query string, body []byte) (reply []byte, err error) {
	for range limits.SignerAttempts {
		if held := c.holds.wait(ctx, everything, method, method+path); held != nil {
			return nil, held
		}
		// A rate-limited request spent no nonce, so the same bytes may go again.
		if reply, err = c.exchange(ctx, method, path, query, body); Refused(err, RateLimited) == nil {
			break
		}
	}
	return reply, err
}

func (c *Client) exchange(ctx context.Context, method, path, query string, body []byte) ([]byte, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	request, err := http.NewRequestWithContext(ctx, method, c.base+path+query, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "technocore-signer-mcp")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil && !connected.Load() {
		return nil, fmt.Errorf("cannot reach %s: %s; check the network and TECHNOCORE_URL", c.base, describe(err))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", ErrUncertain, describe(err))
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, limits.SignerReply))

	switch status := response.StatusCode; {
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		c.holds.add(everything, retryAfter(response.Header))
		return nil, fmt.Errorf("%w: HTTP %d", ErrUncertain, status)
	case status >= http.StatusMultipleChoices:
		refusal := classify(status, string(reply))
		if status == http.StatusTooManyRequests {
			refusal.RetryAfter = max(retryAfter(response.Header), time.Second)
			scope := method // reads and writes have a budget each
			if refusal.Reason == RoomBudget {
				scope += path // rooms that exist stay open
			}
			c.holds.add(scope, refusal.RetryAfter)
		}
		return nil, refusal
	case err != nil:
		return nil, fmt.Errorf("%w: %s", ErrUncertain, describe(err))
	}
	return reply, nil
}

// describe names a network failure without net/http's own wording, which quotes malformed replies and certificates.
func describe(err error) string {
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		return "the request timed out"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "its name does not resolve"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its TLS certificate is not trusted"
	}
	if errors.Is(err, context.Canceled) {
		return "the call was cancelled"
	}
	return "the connection failed"
}

// retryAfter reads both forms of RFC 9110, section 10.2.3.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

// everything is the scope of a hold on all requests.
const everything = "*"

// holds remembers each Retry-After, so that later calls respect it too. A scope is everything, a method, or a method
// and path.
type holds struct {
	mu    sync.Mutex
	until map[string]time.Time
}

func (h *holds) add(scope string, wait time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if until := time.Now().Add(wait); until.After(h.until[scope]) {
		h.until[scope] = until
	}
}

// wait returns when the scopes are open, or refuses at once if that would take too long.
func (h *holds) wait(ctx context.Context, scopes ...string) error {
	var wait time.Duration
	h.mu.Lock()
	for _, scope := range scopes {
		wait = max(wait, time.Until(h.until[scope]))
	}
	h.mu.Unlock()
	if wait == 0 {
		return nil
	}
	refusal := &Refusal{Reason: RateLimited, RetryAfter: wait}
	deadline, hasDeadline := ctx.Deadline()
	if wait > limits.SignerWait || hasDeadline && wait > time.Until(deadline) {
		return refusal
	}
	if Pause(ctx, wait) != nil {
		return refusal
	}
	return nil
}

// Pause waits for d, unless ctx ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
