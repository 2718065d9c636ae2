package protect

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"saydo/internal/jobs/approve"
	"saydo/internal/jobs/audit"
	"saydo/internal/jsontree/inplace"
	"saydo/internal/policy"
	"saydo/internal/problem/crash"
	"saydo/internal/registry/revocation"
	"saydo/internal/target/clientconfig"
	"saydo/internal/target/host"
	"saydo/receipt"
)

// Prepare approves each entry that can be protected. Whatever goes wrong with one is that entry's status.
func Prepare(ctx context.Context, o Options) (*Plan, error) {
	o.Revocations = cmp.Or(o.Revocations, revocation.New(o.Home, revocation.Options{}))
	configs := o.read()
	p := newPlan(configs, o)
	var err error
	p.program, err = findProgram(o.Home)
	if err != nil {
		return nil, err
	}
	var inUse []string
	for _, entry := range configs.Entries {
		inUse = append(inUse, entry.Permit)
	}
	var group errgroup.Group
	group.SetLimit(audit.DefaultJobs())
	for _, entry := range configs.Entries {
		s := &Server{Entry: entry, Status: Planned}
		p.Servers = append(p.Servers, s)
		if p.screen(ctx, s); s.Status != Planned {
			continue
		}
		path := permitPath(o, entry, inUse)
		inUse = append(inUse, path)
		if err := p.redirect(s, path); err != nil {
			s.fail(err)
			continue
		}
		group.Go(func() (err error) {
			defer crash.CatchInto(&err)
			return s.approve(ctx, o, path)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if p.Count(Planned) > 0 {
		p.Notes = append(p.Notes, p.program.notes()...)
	}
	p.decide()
	return p, nil
}

// screen leaves alone an entry that is not to be approved.
func (p *Plan) screen(ctx context.Context, s *Server) {
	project := s.Fixing.Project
	switch {
	case s.Disabled:
		s.leave(Skipped, "it is disabled", "")
	case s.Permit != "":
		p.checkProtected(ctx, s)
	case s.Remote:
		s.leave(Skipped, "it is remote, so no permit can hold it", "`saydo audit --remote` checks its definitions")
	case s.Bundle != "":
		s.leave(Skipped, "it is an extension, which its client starts with no entry to change", "")
	case project != "" && len(p.options.Configs) == 0 && inRepository(project):
		s.leave(Skipped, "its config belongs to a repository, and would get paths of this machine's",
			"if nobody else uses that file, name it: saydo protect "+host.Quote(s.File))
	case s.NotCovered != "":
		s.leave(Failed, s.NotCovered, "")
	case s.Fixing.Obstacle != "":
		s.leave(Failed, s.Fixing.Obstacle, "")
	}
}

func inRepository(dir string) bool {
	for above := range host.Upward(dir) {
		if host.IsFileOrDir(filepath.Join(above, ".git")) {
			return true
		}
	}
	return false
}

// checkProtected says whether an entry that starts `saydo run` still can.
func (p *Plan) checkProtected(ctx context.Context, s *Server) {
	standing, err := audit.StandingOf(ctx, s.Entry, p.options.Home, p.options.Revocations)
	if standing.Revoked != nil {
		s.leaveRevoked(standing.Revoked, p.options.Policy)
		return
	}
	if err = cmp.Or(err, standing.Doubt()); err != nil {
		s.fail(fmt.Errorf("it already starts `saydo run`, but %w", err))
		return
	}
	s.leave(Skipped, "it is already protected", "")
	s.Notes, s.Policy = standing.Notes, p.options.Policy.Decide(standing.Receipt.Content)
}

// permitPath is the same each time that an entry is protected, so that its server's state lasts.
func permitPath(o Options, e clientconfig.Entry, inUse []string) string {
	dir := e.Spec(func(clientconfig.Credential) string { return "" }).Dir
	identity := append([]string{host.RealPath(e.File), e.Name, dir, e.Command}, e.Args...)
	for try := 0; ; try++ { // An entry that had this name may have been given another.
		hash := host.ShortHash(append(identity, fmt.Sprint(try))...)
		name := fmt.Sprintf("%s-%.8s%s", receipt.Slug(receipt.Subject{Name: e.Name}), hash, clientconfig.PermitSuffix)
		if path := filepath.Join(folder(o.Home), name); !slices.Contains(inUse, path) {
			return path
		}
	}
}

// redirect plans an entry's change. It tries that on a copy, since to approve a server takes far longer.
func (p *Plan) redirect(s *Server, permit string) error {
	s.Becomes, s.Adds = []string{p.program.path, "run", permit}, homeVariables(p.options.Home, s.Fixing.Given)
	_, trial, err := openConfig(s.File)
	if err != nil {
		return err
	}
	if _, err := s.Redirect(trial, s.Becomes, s.Adds); err != nil {
		return err
	}
	if s.Fixing.Project != "" {
		s.Notes = append(s.Notes, "This is a project's config, and it gets paths of this machine's. "+
			"Undo that before you share it.")
	}
	if references := s.Fixing.References; len(references) > 0 {
		s.Notes = append(s.Notes, "Its command keeps today's value of "+strings.Join(references, ", ")+
			". After a change, undo and protect it again.")
	}
	s.edit = func(now clientconfig.Entry, d *inplace.Document) error {
		edited := new(*d)
		changes, err := now.Redirect(edited, s.Becomes, s.Adds)
		if err != nil {
			return err
		}
		if err := s.approval.Write(); err != nil {
			return err
		}
		r := record{Config: s.File, Shown: append([]string{s.Command}, s.Args...), Changes: changes}
		if err := r.save(permit); err != nil {
			return err
		}
		*d = *edited
		return nil
	}
	return nil
}

// decide sums up the policy's decisions, and refuses what could not be checked.
func (p *Plan) decide() {
	all := policy.Tally{Policy: p.options.Policy}
	for _, s := range p.Servers {
		if !s.Disabled {
			s.Policy = all.Add(s.Name, s.Policy, s.Reason)
		}
	}
	for _, unread := range p.Problems {
		all.Add("a config", nil, unread.Cause)
	}
	p.Policy = all.Decision()
}

// refusalHint says what to do about an entry that approve refused.
func refusalHint(result *approve.Result) string {
	if result.Refusal == approve.NeverStarted {
		return "`saydo audit --real-credentials` shows what it said"
	}
	return "for the whole report: saydo receipt " + host.Quote(result.ReceiptPath)
}
