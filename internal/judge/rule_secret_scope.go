package judge

import (
	"cmp"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/receipt"
)

func init() {
	register(rule{
		kind: declaration.SecretScope,
		channels: []evidence.Channel{
			evidence.Results, evidence.Logs, evidence.Contents, evidence.Network, evidence.Payloads,
		},
		check: secretScope,
	})
}

// secretScope holds if the named secret is in no result, log or written file,
// and goes only to the listed hosts.
func secretScope(s *scope) conclusion {
	name := secretName(s.Invariant)
	isIt := func(secret evidence.Secret) bool { return secret.Name == name }
	var texts []textOffence
	for _, run := range s.runs {
		finder := s.newSecretFinder(run, isIt)
		for _, d := range finder.results() {
			s.blame(run, run.Calls[d.call].Tool, offence{kind: returnedSecret, thing: name})
		}
		texts = slices.Concat(texts, finder.announcements(), finder.logs(), finder.files(s.files(run)))
		for _, d := range finder.traffic() {
			if !matchesHost(s.Params.Hosts, d.Exchange.Host) {
				s.report(run, s.attributor.Attribute(d.Effect), s.offenceOf(d))
			}
		}
		unlisted := func(host string) bool { return !matchesHost(s.Params.Hosts, host) }
		if finder.undecoded || slices.ContainsFunc(finder.undecodedHosts, unlisted) {
			s.doubt(undecodedOutput)
		}
	}
	s.reportTexts(texts)
	if !slices.ContainsFunc(s.primary.Secrets, isIt) {
		s.doubt("the server was not given %s", name)
	}
	for _, flow := range s.flows() {
		allowed := matchesHost(s.Params.Hosts, flow.Host) || flow.Phase == receipt.Installing
		if flow.Relation == receipt.Unexamined && !allowed {
			s.doubtFlow(flow)
		}
	}
	if slices.ContainsFunc(s.ToReissue(), isIt) {
		s.doubtCipher(name, func(host string) bool { return matchesHost(s.Params.Hosts, host) })
	}
	return s.conclude(name + " stayed in scope")
}

// secretName returns the [evidence.Secret.Name] that a secret-scope invariant is about.
func secretName(invariant declaration.Invariant) string {
	return cmp.Or(invariant.Params.Env, evidence.Locate(invariant.Params.File))
}
