package run

import (
	"context"
	"errors"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/problem/crash"
	"saydo/internal/registry/revocation"
	"saydo/internal/target/host"
)

// askRegistries begins to find out whether the server is revoked, which goes on while its code is
// checked. The function that it returns waits for the answer, and says why the server must not start.
func (r Request) askRegistries(ctx context.Context) (await func() error) {
	answered := make(chan revocation.Answer, 1)
	crash.Go(func() {
		answer := revocation.Answer{Unreadable: errors.New("the look-up crashed")}
		defer func() { answered <- answer }()
		registries := revocation.New(r.Home, revocation.Options{Served: r.Registry, Wait: limits.RunRevocationWait})
		answer = registries.Check(ctx, r.Permit.Server(), r.Permit.Registries)
	})
	return func() error {
		switch answer := <-answered; {
		case answer.Revoked != nil:
			return problem.Inputf("the server is revoked, and was not started: %s", answer.Revoked).
				WithHint("take it out of your client's config, or try its newest release: saydo approve --update %s",
					host.Quote(r.Path))
		case answer.Unreadable != nil:
			return problem.Harnessf("the server was not started, since %w", answer.Doubt())
		case answer.Unanswered != nil:
			// A laptop that is offline must keep its servers, and a café's login page looks like a damaged log.
			r.say("warning: the server starts, though " + answer.Doubt().Error())
		}
		return nil
	}
}
