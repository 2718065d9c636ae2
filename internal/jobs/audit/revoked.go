package audit

import (
	"context"
	"slices"

	"saydo/internal/input"
	"saydo/internal/policy"
	"saydo/internal/problem"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/target"
	"saydo/internal/target/clientconfig"
	"saydo/internal/target/host"
	"saydo/receipt"
)

// An identified is as much as is known of which server an entry starts. A revoked package
// has often been taken down, so one that cannot be installed or run is looked up too.
type identified struct{ server *receipt.Content }

func (i *identified) set(subject receipt.Subject, artifact receipt.Artifact) {
	i.server = &receipt.Content{Subject: subject, Artifact: artifact, Contract: receipt.Contract{Inferred: true}}
}

func (i *identified) check(ctx context.Context, o Options) revocation.Answer {
	if i.server == nil {
		return revocation.Answer{}
	}
	return o.Revocations.Check(ctx, *i.server, revocation.Registries{})
}

// checkUncontacted looks a remote server up by its address. To resolve one contacts nobody.
func (s *Server) checkUncontacted(ctx context.Context, o Options, seed input.Seed) {
	var known identified
	spec := s.Spec(func(c clientconfig.Credential) string { return o.value(seed, c) })
	_, err := target.Resolve(ctx, spec, target.Options{Home: o.Home, Identified: known.set})
	if err == nil {
		s.recordRevocation(known.check(ctx, o), o.Policy)
	}
}

// recordRevocation puts what the registries say above what the server's run showed.
func (s *Server) recordRevocation(answer revocation.Answer, rules *policy.Policy) {
	// The status and its reason are about to give way, and stay as a note.
	otherwise := "apart from that it is " + report.Label(s.Status)
	if s.Reason != "" {
		otherwise += ": " + s.Reason
	}
	switch doubt := answer.Doubt(); {
	case answer.Revoked != nil:
		s.Status, s.Reason, s.Hint = Revoked, answer.Revoked.String(), RevokedHint(s.Entry)
		s.Revocation, s.Policy, s.Notes = answer.Revoked, rules.DecideRevoked(), []string{otherwise}
	case doubt != nil && s.Status == Status(receipt.NotConformant):
		s.Notes = append(s.Notes, doubt.Error())
	case doubt != nil:
		s.Status, s.Reason, s.Hint = HarnessFailed, doubt.Error(), problem.HintOf(doubt)
		s.Policy, s.Notes = nil, slices.Insert(s.Notes, 0, otherwise)
	}
	if note := answer.Note(); note != "" {
		s.Notes = append(s.Notes, note)
	}
}

// RevokedHint says what to do about an entry whose server is revoked.
func RevokedHint(e clientconfig.Entry) string {
	if e.Permit != "" {
		return "`saydo run` refuses it; take it out of the config, or try its newest release: " +
			"saydo approve --update " + host.Quote(e.Permit)
	}
	return "its client still starts it; take it out of the config, or name a release that is not revoked"
}
