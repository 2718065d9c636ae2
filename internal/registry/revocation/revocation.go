// Package revocation answers "is this server revoked?" for each command that judges or starts one.
// Make a [Checker] with [New], and call [Checker.Check].
//
// The user's own registry is always asked, if there is one. A served registry is asked for all its
// revocations, which are matched here, so it learns nothing of what the user runs.
package revocation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"saydo/internal/home"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry"
	"saydo/internal/registry/remote"
	"saydo/receipt"
)

// Registries are those that a server was approved under, and that are asked about it from then on.
type Registries struct {
	// Home is the folder of SayDo's that holds the user's own.
	Home string `json:"home,omitempty"`
	// URL is the address of a served one, with no login in it.
	URL string `json:"url,omitempty"`
}

// Options say whom a [Checker] asks beside the user's own registry. The zero value asks nobody else.
type Options struct {
	// Served is the registry that the user named, or nil.
	Served *remote.Log
	// Wait bounds the wait for each registry. The default is [limits.RevocationWait].
	Wait time.Duration
}

// A Checker asks each served registry once, however many servers it checks. It is safe for concurrent use.
type Checker struct {
	home    home.Folders
	options Options

	mutex  sync.Mutex
	served map[string]servedAnswer
}

type servedAnswer struct {
	remote.Revocations
	err error
}

// New returns a checker for a user.
func New(folders home.Folders, o Options) *Checker {
	o.Wait = cmp.Or(o.Wait, limits.RevocationWait)
	return &Checker{home: folders, options: o, served: map[string]servedAnswer{}}
}

// Registries returns what a permit must record. A registry that the user names now replaces the earlier one.
func (c *Checker) Registries(earlier Registries) Registries {
	now := Registries{Home: c.home.Data, URL: earlier.URL}
	if c.options.Served != nil {
		now.URL = c.options.Served.Address()
	}
	return now
}

// KeepLogin saves what [Checker.Registries] leaves out, since it is secret.
func (c *Checker) KeepLogin() error {
	if c.options.Served == nil {
		return nil
	}
	return c.options.Served.KeepLogin()
}

// Check asks the checker's registries about a server, and also those of its permit, if it has one.
// Of the server it needs the subject, the artifact, and whether the contract was inferred.
func (c *Checker) Check(ctx context.Context, server receipt.Content, also Registries) (a Answer) {
	for _, data := range distinct(c.home.Data, also.Home) {
		var found []registry.Entry
		err := registry.ReadExisting(ctx, home.Folders{Data: data}, c.options.Wait, func(v *registry.View) (err error) {
			found, err = v.RevocationsNear(ctx, server)
			return err
		})
		if err == nil {
			err = c.match(&a, found, server, "")
		}
		a.Unreadable = cmp.Or(a.Unreadable, err)
	}
	for _, address := range distinct(c.Registries(Registries{}).URL, also.URL) {
		list := c.ask(ctx, address)
		a.Unreadable = cmp.Or(a.Unreadable, c.match(&a, list.Entries, server, address))
		a.Unanswered = cmp.Or(a.Unanswered, list.err)
	}
	return a
}

func distinct(first, second string) []string {
	return slices.DeleteFunc(slices.Compact([]string{first, second}), func(s string) bool { return s == "" })
}

func (c *Checker) ask(ctx context.Context, address string) servedAnswer {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	answer, asked := c.served[address]
	if !asked {
		answer = c.fetch(ctx, address)
		c.served[address] = answer
	}
	return answer
}

func (c *Checker) fetch(ctx context.Context, address string) servedAnswer {
	log, err := c.options.Served, error(nil)
	if log == nil || log.Address() != address {
		log, err = remote.New(c.home, address, "")
	}
	if err != nil {
		return servedAnswer{err: err}
	}
	bounded, cancel := context.WithTimeout(ctx, c.options.Wait)
	defer cancel()
	list, err := log.Revocations(bounded)
	if errors.Is(err, context.DeadlineExceeded) {
		err = problem.Harnessf("the registry at %s gave no answer in %s", address, c.options.Wait).
			WithHint("try again when it can be reached")
	}
	if err != nil && !list.At.IsZero() {
		err = fmt.Errorf("%w; its revocations are known only up to %s", err, list.At.Format("2006-01-02 15:04 MST"))
	}
	return servedAnswer{list, err}
}

// match adds to an answer what one registry's entries say of a server.
func (c *Checker) match(a *Answer, found []registry.Entry, server receipt.Content, address string) error {
	if len(found) == 0 {
		return nil
	}
	trusted, err := c.home.Trusted() // Without them, a revocation by name is still found.
	event, tie := registry.Reader{Trusted: trusted}.RevocationOf(found, server)
	about := &Revocation{
		PURL: event.PURL(), Reason: event.Reason, At: event.At, Registry: address,
		EveryVersion: event.Version == "", SameCode: tie == registry.SameCode,
	}
	if tie == registry.Namesake {
		a.namesake = cmp.Or(a.namesake, about)
	} else if tie != registry.Untied {
		a.Revoked = cmp.Or(a.Revoked, about)
	}
	return err
}
