package protect

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/jobs/approve"
	"saydo/internal/jobs/run/gate"
	"saydo/internal/limits"
	"saydo/internal/policy/permit/approved"
	"saydo/internal/problem/reword"
	"saydo/internal/report"
	"saydo/internal/target"
	"saydo/internal/target/clientconfig"
	"saydo/internal/verify"
	"saydo/receipt"
)

// approve verifies an entry's server, and makes its permit without writing it. The only error is the end of ctx.
func (s *Server) approve(ctx context.Context, o Options, permit string) error {
	say := func(text string) {
		// A line for every call of several servers would hide the others, and protect has no --mount to add.
		if !strings.HasPrefix(text, "calling ") && !strings.Contains(text, "--mount") {
			o.Progress(s.Name + ": " + s.Scrub(reword.Protect.Text(text)))
		}
	}
	say("verifying")
	spec, client := targetOf(s.Entry)
	bounded, cancel := context.WithTimeout(ctx, limits.JobTime)
	defer cancel()
	result, err := approve.Run(bounded, approve.Request{
		Verify: verify.Request{Target: spec, Home: o.Home, Progress: say},
		Out:    permit, Policy: o.Policy, PolicyPath: o.PolicyPath,
		Client: client, Secrets: secretsInCommand(s.Entry), Revocations: o.Revocations, WriteLater: true,
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && bounded.Err() != nil:
		s.leave(Failed, fmt.Sprintf("it took more than %s", limits.JobTime), "`saydo approve` waits longer")
	case err != nil:
		s.fail(err)
		s.Hint = strings.ReplaceAll(s.Hint, "`saydo verify`", "`saydo approve`") // To verify protects nothing.
	default:
		s.approval, s.Summary, s.Policy = result, report.Summarize(result.Content, result.Head), result.Decision
		if s.Policy != nil {
			s.Policy.Reasons = reword.Protect.Texts(s.Policy.Reasons)
		}
		if note := result.Answer.Note(); note != "" {
			s.Notes = append(s.Notes, note)
		}
		switch {
		case result.Refusal == approve.Revoked:
			s.leaveRevoked(result.Revocation, o.Policy)
		case result.Refusal != "":
			s.leave(Failed, result.Refusal.Sentence(), refusalHint(result))
		case result.Outcome == receipt.Inconclusive:
			const sawLittle = "The test saw little, so the permit may lack something: "
			s.Notes = append(s.Notes, sawLittle+s.Scrub(reword.Protect.Text(result.Reason))+".")
		}
	}
	return nil
}

// targetOf returns an entry's server with the user's own values, since those name its hosts and folders.
// The network is sealed, so none of them can leave. A value that only the client has is invented.
func targetOf(e clientconfig.Entry) (target.Spec, approved.Client) {
	const unknown = "\x00"
	seed := input.NewSeed()
	orElse := func(other func(name string) string) target.Spec {
		return e.Spec(func(c clientconfig.Credential) string {
			if value, known := c.Real(); known {
				return value
			}
			return other(c.Name)
		})
	}
	spec := orElse(func(name string) string { return evidence.Expand(input.Invent(seed, name, "")) })
	marked := orElse(func(string) string { return unknown })
	client := approved.Client{StandIns: map[string]string{}}
	for i, setting := range spec.Env {
		name, value, _ := strings.Cut(setting, "=")
		switch {
		case strings.Contains(marked.Env[i], unknown):
			client.StandIns[name], client.Invented = value, append(client.Invented, name)
		case slices.Contains(e.Fixing.Given, name):
			client.StandIns[name] = standIn(name, value)
		}
	}
	return spec, client
}

// standIn returns a variable's value with a placeholder for each secret in it.
func standIn(name, value string) string {
	secrets := credential.In(credential.Setting{Name: name, Value: value}).Values
	if len(secrets) == 0 && credential.Named(name) && !target.Trivial(value) && !strings.HasPrefix(value, "/") {
		secrets = []string{value}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		value = strings.ReplaceAll(value, secret, gate.Placeholder(secret, []byte(rand.Text())))
	}
	return value
}

// secretsInCommand returns what an entry's command holds that is never printed, and so has no place in a permit.
func secretsInCommand(e clientconfig.Entry) (secrets []string) {
	const mark = "\x00"
	marked := e.Spec(func(c clientconfig.Credential) string {
		value, _ := c.Real()
		return mark + value + mark
	})
	for i, part := range strings.Split(strings.Join(marked.Command, " "), mark) {
		if i%2 == 1 && !target.Trivial(part) {
			secrets = append(secrets, part)
		}
	}
	return secrets
}
