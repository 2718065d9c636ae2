package discover

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/version"
)

// A client asks one registry for pages, at a limited rate. Its errors name no address,
// since a mirror's is private and may hold a token.
type client struct {
	Registry
	http     http.Client
	progress func(string)
	pause    func(context.Context, time.Duration) error
	// pace is the pause between two pages, once burst pages have been asked for.
	pace  time.Duration
	burst int
}

// A reader takes the body of a good answer.
type reader func(mediaType string, body io.Reader) error

var errNotTheAPI = problem.Harnessf("the registry's answer is not a listing").
	WithHint("a mirror may not offer one: point the package manager at a registry that does")

func newClient(r Registry, progress func(string), pause func(context.Context, time.Duration) error) *client {
	// The burst spares a small registry any wait.
	c := &client{Registry: r, progress: progress, pause: pause, pace: limits.DiscoverPace, burst: limits.DiscoverBurst}
	c.http = http.Client{Transport: c, Timeout: limits.DiscoverTime}
	return c
}

// RoundTrip adds the credential for the registry's own origin. Set on the first
// request, it would follow a redirect to another port or a subdomain.
func (c *client) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Del("Referer")
	if c.authorization != nil && r.URL.Scheme == c.address.Scheme && r.URL.Host == c.address.Host {
		r.Header.Set("Authorization", c.authorization())
	}
	return http.DefaultTransport.RoundTrip(r)
}

// A temporaryError is a failure that is worth another try.
type temporaryError struct {
	cause string
	// asked is the wait that the registry asked for, and limited says that it answered 429.
	asked   time.Duration
	limited bool
}

func (e *temporaryError) Error() string { return e.cause }

// backoff returns the wait after a try, and whether to make another. Retry-After only ever
// lengthens it: npm's search sends 0, and then goes on refusing.
func (e *temporaryError) backoff(try int) (wait time.Duration, again bool) {
	first, tries := limits.DiscoverPace, limits.DiscoverTries
	if e.limited {
		first, tries = limits.DiscoverBackoff, limits.DiscoverLimitedTries
	}
	return max(e.asked, min(first<<(try-1), limits.DiscoverLongestBackoff)), try < tries
}

// errStayAway marks a failure after which the registry is asked nothing more.
var errStayAway = errors.New("asks for a wait")

func (c *client) get(ctx context.Context, path string, query url.Values, accept string, read reader) error {
	address := c.address.JoinPath(path)
	address.RawQuery = query.Encode()
	wait := c.pace
	if c.burst > 0 {
		wait, c.burst = 0, c.burst-1
	}
	for try := 1; ; try++ {
		if err := c.pause(ctx, wait); err != nil {
			return err
		}
		err := c.getOnce(ctx, address.String(), accept, read)
		failure, temporary := errors.AsType[*temporaryError](err)
		if !temporary || ctx.Err() != nil {
			return err
		}
		if failure.limited && try == 1 {
			c.pace, c.burst = min(2*c.pace, limits.DiscoverSlowestPace), 0
		}
		var again bool
		wait, again = failure.backoff(try)
		if wait > limits.DiscoverWait {
			return problem.Harnessf("%w, and %w of %s", failure, errStayAway, wait.Round(time.Second)).
				WithHint("try again then")
		}
		if !again {
			return problem.Harnessf("%w, %d times", failure, try).
				WithHint("check the network and the package manager's configuration, or try again later")
		}
		c.progress(fmt.Sprintf("%s; trying again in %s", failure, wait.Round(100*time.Millisecond)))
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

func (c *client) getOnce(ctx context.Context, address, accept string, read reader) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return errBadAddress
	}
	request.Header.Set("Accept", accept)
	request.Header.Set("User-Agent", "saydo/"+version.Version)
	response, err := c.http.Do(request)
	if err != nil {
		return unreachable(err)
	}
	defer response.Body.Close()
	status := fmt.Sprintf("the registry answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch code := response.StatusCode; {
	case code == http.StatusTooManyRequests, code >= 500 && code != http.StatusNotImplemented:
		return &temporaryError{status, retryAfter(response.Header), code == http.StatusTooManyRequests}
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return problem.Harnessf("%s", status).
			WithHint("check your login, and that this registry lets you list its packages")
	case code != http.StatusOK:
		return problem.Harnessf("%s", status).WithHint("%s", errNotTheAPI.Hint)
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	err = read(mediaType, http.MaxBytesReader(nil, response.Body, limits.DiscoverBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the registry's answer is larger than %d MiB", limits.DiscoverBytes>>20)
	}
	if err != nil && problem.HintOf(err) == "" {
		return &temporaryError{cause: "the registry's answer broke off"}
	}
	return err
}

// unreachable keeps the kind of a network error, and leaves out its address.
func unreachable(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return &temporaryError{cause: "the registry's name does not resolve"}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return problem.Harnessf("the registry's certificate is not trusted").
			WithHint("name your organisation's authority in SSL_CERT_FILE")
	}
	return &temporaryError{cause: "the registry cannot be reached"}
}

// retryAfter reads seconds or a date (RFC 9110, 10.2.3). A date is by the registry's clock.
func retryAfter(h http.Header) time.Duration {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	then, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(then.Sub(now), 0)
}
