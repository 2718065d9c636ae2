package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"saydo/internal/home"
	"saydo/internal/jobs/approve"
	"saydo/internal/policy/permit"
	"saydo/internal/policy/permit/approved"
	"saydo/internal/problem"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/target/clientconfig"
	"saydo/internal/target/host"
	"saydo/internal/verify/drift"
	"saydo/receipt"
)

// A Standing is what is known of an entry that starts `saydo run`.
type Standing struct {
	// Receipt is the one on which its permit rests. The code is pinned, so it is still of the code that runs.
	Receipt *receipt.Receipt
	Notes   []string
	// Answer is what the registries say of its server. It is set even beside an error, if the permit could be read.
	revocation.Answer
}

// errOutOfSight marks a permit that may well work for its client.
var errOutOfSight = errors.New("its approval cannot be checked")

// StandingOf checks a protected entry's permit, its code and whether that is revoked, and runs nothing.
func StandingOf(
	ctx context.Context, e clientconfig.Entry, folders home.Folders, registries *revocation.Checker,
) (Standing, error) {
	if e.PermitHome != "" && host.RealPath(e.PermitHome) != host.RealPath(folders.Data) {
		return Standing{}, problem.Inputf("%w: it has another SAYDO_HOME", errOutOfSight).
			WithHint("give this command the same one")
	}
	const again = "`saydo protect --undo` and then `saydo protect` approve it again"
	p, err := approve.Read(e.Permit, folders)
	if err != nil {
		return Standing{}, problem.Inputf("it will not start: %w", err).WithHint(again)
	}
	standing := Standing{Answer: registries.Check(ctx, p.Server(), p.Registries)}
	update := "saydo approve --update " + host.Quote(e.Permit)
	if _, err := approved.CheckCode(p, folders); err != nil {
		return standing, problem.Inputf("it will not start: %w", err).WithHint("if you expected that: %s", update)
	}
	r, err := approve.ReceiptOf(p, folders)
	if err != nil {
		return standing, err
	} else if r == nil {
		return standing, problem.Inputf("%w: its receipt is gone", errOutOfSight).
			WithHint("%s --accept-drift", update)
	}
	notes := []string{fmt.Sprintf("protected: its code is as it was approved on %s; to try its newest release: %s",
		p.ApprovedAt.Format(time.DateOnly), update)}
	if added := unapprovedVariables(e, p); len(added) > 0 {
		notes = append(notes, "the server does not get "+strings.Join(added, ", ")+", which its permit lacks; "+again)
	}
	if named := registries.Registries(p.Registries).URL; named != p.Registries.URL {
		notes = append(notes, "`saydo run` does not ask that registry about it until: "+update+" --registry "+named)
	}
	standing.Receipt, standing.Notes = r, notes
	return standing, nil
}

func unapprovedVariables(e clientconfig.Entry, p *permit.Permit) (names []string) {
	for _, setting := range e.Spec(func(clientconfig.Credential) string { return "" }).Env {
		name, _, _ := strings.Cut(setting, "=")
		isSayDos := slices.Contains([]string{"SAYDO_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"}, name)
		if !isSayDos && !slices.ContainsFunc(p.Variables, func(v permit.Variable) bool { return v.Name == name }) {
			names = append(names, name)
		}
	}
	return names
}

// recordProtected fills in what the approval of a protected entry found.
func (s *Server) recordProtected(ctx context.Context, o Options) {
	standing, err := StandingOf(ctx, s.Entry, o.Home, o.Revocations)
	defer s.recordRevocation(standing.Answer, o.Policy)
	if err != nil {
		s.Status, s.Reason, s.Hint = Broken, err.Error(), problem.HintOf(err)
		if errors.Is(err, errOutOfSight) {
			s.Status = NotCovered
		}
		return
	}
	r := standing.Receipt
	s.Status, s.Reason, s.Notes = Status(r.Outcome), r.Reason, standing.Notes
	s.Summary, s.Flows, s.Policy = report.Summarize(r.Content, r.Head), r.Flows, o.Policy.Decide(r.Content)
	s.Receipt, _ = drift.Paths(o.Home, r)
	s.files = r.Files
}
