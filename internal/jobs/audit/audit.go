// Package audit verifies every server that the user's MCP clients would start.
//
// [Run] audits the entries that package clientconfig found, and [List] only lists them.
// Each returns a [Report], which can be written as a table or as a page.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"saydo/internal/evidence"
	"saydo/internal/home"
	"saydo/internal/input"
	"saydo/internal/limits"
	"saydo/internal/policy"
	"saydo/internal/problem"
	"saydo/internal/problem/crash"
	"saydo/internal/problem/reword"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/target"
	"saydo/internal/target/clientconfig"
	"saydo/internal/verify"
)

// Options shape an audit.
type Options struct {
	Home home.Folders
	// RealCredentials gives servers the user's own values. The network stays sealed.
	RealCredentials bool
	// Remote allows contacting remote servers, each with the headers of its own entry.
	Remote   bool
	Jobs     int
	Progress func(string)
	// Revocations says whether a server is revoked. By default only the user's own registry is asked.
	Revocations *revocation.Checker
	// Policy may be nil.
	Policy *policy.Policy
}

// DefaultJobs is how many servers to run at once.
func DefaultJobs() int { return min(limits.JobsPerCore*runtime.GOMAXPROCS(0), limits.AuditJobs) }

// Run verifies every entry that can be. Whatever goes wrong with one is that
// entry's status, so the only error is the end of ctx.
func Run(ctx context.Context, configs clientconfig.Result, o Options) (*Report, error) {
	r := List(configs, o)
	r.RealCredentials = o.RealCredentials
	o.Revocations = cmp.Or(o.Revocations, revocation.New(o.Home, revocation.Options{}))
	seed := input.NewSeed()
	// People give the same server to several clients, and it is run once for all.
	var runs []*run
	byTarget := map[string]*run{}
	for i := range r.Servers {
		s := &r.Servers[i]
		if s.Permit != "" && !s.Disabled {
			s.recordProtected(ctx, o)
		} else if s.Remote && s.Status == NotCovered {
			s.checkUncontacted(ctx, o, seed)
		}
		if s.Status != "" {
			continue
		}
		spec := s.Spec(func(c clientconfig.Credential) string { return o.value(seed, c) })
		key := fmt.Sprintf("%#v", spec)
		if byTarget[key] == nil {
			byTarget[key] = &run{spec: spec}
			runs = append(runs, byTarget[key])
		}
		byTarget[key].servers = append(byTarget[key].servers, s)
	}
	var group errgroup.Group
	group.SetLimit(o.Jobs)
	for _, one := range runs {
		group.Go(func() (err error) {
			defer crash.CatchInto(&err)
			return one.verify(ctx, o)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// Results are saved for the next audit only once all are in. An interrupted audit shows
	// nobody what changed, so the next one must still find those changes.
	for _, one := range runs {
		if one.result == nil {
			continue
		}
		for _, s := range one.servers {
			if err := s.compare(o.Home, one.result); err != nil {
				r.Problems = append(r.Problems, Problem{err.Error(), problem.HintOf(err)})
			}
		}
	}
	for i := range r.Servers {
		r.Servers[i].rewordHints()
	}
	r.decide(o.Policy)
	return r, nil
}

// value returns what a server gets for one of the user's credentials.
func (o Options) value(seed input.Seed, c clientconfig.Credential) string {
	own, known := c.Real()
	if known && (o.RealCredentials || c.Exact) {
		return own
	}
	// Of the real value, only the kind of database that it names carries over.
	hint := ""
	if scheme, _, isURL := strings.Cut(own, "://"); isURL && slices.Contains(databaseSchemes, scheme) {
		hint = c.Name + "=" + scheme + "://host"
	}
	return evidence.Expand(input.Invent(seed, c.Name, hint))
}

var databaseSchemes = []string{"postgres", "postgresql", "mysql", "mongodb", "mongodb+srv", "redis", "rediss", "sqlite"}

// A run is one target, and the entries that name it.
type run struct {
	spec    target.Spec
	servers []*Server
	result  *verify.Result
}

func (r *run) verify(ctx context.Context, o Options) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	first := r.servers[0]
	say := func(text string) {
		// A line for every call of several servers at once would hide the other messages.
		if !strings.HasPrefix(text, "calling ") {
			o.Progress(first.Name + ": " + first.Scrub(reword.Audit.Text(text)))
		}
	}
	say("verifying")
	bounded, cancel := context.WithTimeout(ctx, limits.JobTime)
	defer cancel()
	var known identified
	request := verify.Request{Target: r.spec, Home: o.Home, Command: reword.Audit, Progress: say, Identified: known.set}
	result, err := verify.Run(bounded, request)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err == nil {
		r.result, known.server = result, &result.Content
	}
	answer := known.check(ctx, o)
	for _, s := range r.servers {
		switch {
		case err == nil:
			s.record(result, o.RealCredentials)
			s.Policy = o.Policy.Decide(result.Content)
		case bounded.Err() != nil:
			s.Status = NotCovered
			s.Reason = fmt.Sprintf("it took more than %s", limits.JobTime)
			s.Hint = "give it to `saydo verify`, which waits longer"
		default:
			s.Status = HarnessFailed
			s.Reason = s.Scrub(err.Error())
			s.Hint = s.Scrub(problem.HintOf(err))
			if errors.Is(err, target.ErrOutOfReach) {
				s.Status = NotCovered
			} else if problem.FaultOf(err) == problem.Input {
				s.Status = Broken
			}
		}
		s.recordRevocation(answer, o.Policy)
	}
	say(report.Label(first.Status))
	return nil
}

// record fills in what a verification found.
func (s *Server) record(result *verify.Result, realCredentials bool) {
	s.Status = Status(result.Outcome)
	s.Reason = s.Scrub(result.Reason)
	s.Receipt, s.files = result.ReceiptPath, result.Files
	s.Summary = report.Summarize(result.Content, result.Head)
	s.Flows = result.Flows
	if !s.Summary.Started {
		for _, line := range result.Excerpts {
			s.Excerpts = append(s.Excerpts, s.Scrub(line))
		}
	}
	isInvented := func(c clientconfig.Credential) bool { return !c.Exact }
	switch {
	case len(s.UnsentHeaders) > 0:
		s.Hint = "it was contacted without " + strings.Join(s.UnsentHeaders, " and ") +
			", whose value is not known, or may not be taken from your variables by this config; " +
			"`saydo verify` can be given the address with that header"
	case s.Summary.Acted == 0 && slices.ContainsFunc(s.Credentials, isInvented) && !realCredentials:
		s.Hint = "it had invented values in place of yours; " +
			"--real-credentials gives it yours, with the network still sealed"
	}
}

// rewordHints says what to do in an audit wherever the pipeline named a flag of verify's.
func (s *Server) rewordHints() {
	s.Hint, s.Notes = reword.Audit.Text(s.Hint), reword.Audit.Texts(s.Notes)
	if s.Revocation == nil { // Its reason is a quotation.
		s.Reason = reword.Audit.Text(s.Reason)
	}
	if s.Policy != nil {
		s.Policy.Reasons = reword.Audit.Texts(s.Policy.Reasons)
	}
}
