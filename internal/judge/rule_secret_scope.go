package judge

import (
	"cmp"
	"slices"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/receipt"
)

// secretScope holds if the named secret is in no result, log or written file,
// and goes only to the listed hosts.
func secretScope(s *scope) ruling {
	name := secretName(s.Invariant)
	isIt := func(secret evidence.Secret) bool { return secret.Name == name }
	var sightings []sighting
	for _, run := range s.runs {
		w := s.newWatch(run, isIt)
		for _, d := range w.results() {
			s.blame(run, run.Calls[d.call].Tool, offence{deed: returnedSecret, thing: name})
		}
		sightings = slices.Concat(sightings, w.announcements(), w.logs(), w.files(s.files(run)))
		for _, d := range w.traffic() {
			if !listed(s.Params.Hosts, d.Exchange.Host) {
				s.charge(run, s.who.Rule(d.Effect), s.offenceOf(d))
			}
		}
		unlisted := func(host string) bool { return !listed(s.Params.Hosts, host) }
		if w.undecoded || slices.ContainsFunc(w.undecodedHosts, unlisted) {
			s.doubt(undecodedOutput)
		}
	}
	s.chargeSightings(sightings)
	if !slices.ContainsFunc(s.primary.Secrets, isIt) {
		s.doubt("the server was not given %s", name)
	}
	for _, flow := range s.flows() {
		allowed := listed(s.Params.Hosts, flow.Host) || flow.Phase == receipt.Installing
		if flow.Relation == receipt.Unexamined && !allowed {
			s.doubtFlow(flow)
		}
	}
	if slices.ContainsFunc(s.ToReissue(), isIt) {
		s.doubtDisguise(name, func(host string) bool { return listed(s.Params.Hosts, host) })
	}
	return s.conclude(name+" stayed in scope",
		evidence.Results, evidence.Logs, evidence.Contents, evidence.Network, evidence.Payloads)
}

// secretName returns the [evidence.Secret.Name] that a secret-scope invariant is about.
func secretName(invariant declaration.Invariant) string {
	return cmp.Or(invariant.Params.Env, evidence.Locate(invariant.Params.File))
}
