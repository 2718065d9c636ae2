// Package approve is `saydo approve`. [Run] verifies a server and writes its permit, [Update] renews
// one for the newest release, and [Adjust] changes one by hand. Package derive works out the rights.
package approve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"saydo/identity"
	"saydo/internal/home"
	"saydo/internal/jobs/approve/derive"
	"saydo/internal/policy"
	"saydo/internal/policy/permit"
	"saydo/internal/policy/permit/approved"
	"saydo/internal/problem"
	"saydo/internal/problem/reword"
	"saydo/internal/registry/revocation"
	"saydo/internal/target"
	"saydo/internal/target/host"
	"saydo/internal/verify"
	"saydo/internal/verify/drift"
	"saydo/receipt"
)

// A Request says what to approve.
type Request struct {
	// Verify names the server, and must have its Target and Home.
	Verify verify.Request
	// Out is the permit's file. By default it is named for the server, in the current folder.
	Out         string
	Policy      *policy.Policy
	Adjustments permit.Adjustments
	// DeclarationPath and PolicyPath are the files that were loaded, for a renewal to load again.
	DeclarationPath, PolicyPath string
	// Client and Secrets are for an entry of a client's config. Secrets holds those in its command.
	Client  approved.Client
	Secrets []string
	// Revocations says whether the server is revoked. By default only the user's own registry is asked.
	Revocations *revocation.Checker
	// WriteLater leaves the writing of the permit to [Result.Write].
	WriteLater bool
}

// A Result is a verification, and the permit that came of it.
type Result struct {
	*verify.Result
	Decision *policy.Decision `json:"policy,omitempty"`
	// Answer is what the registries say of the server.
	Answer     revocation.Answer      `json:"-"`
	Revocation *revocation.Revocation `json:"revocation,omitempty"`
	// Refusal says why no permit was written, or is "".
	Refusal Refusal `json:"refusal,omitempty"`
	Grant
	// Write stores the permit, and the values that are kept for it.
	Write func() error `json:"-"`
}

// A Grant is a permit that has been written.
type Grant struct {
	Permit     *permit.Permit `json:"permit,omitempty"`
	PermitPath string         `json:"permitPath,omitempty"`
	// Kept names the values that were stored apart from it, in KeptPath.
	Kept     []string `json:"kept,omitempty"`
	KeptPath string   `json:"keptPath,omitempty"`
	// Advice says what the server may need, and does not get.
	Advice []string `json:"advice,omitempty"`
}

// A Refusal is a reason to write no permit.
type Refusal string

// The refusals.
const (
	Revoked       Refusal = "revoked"
	NotConformant Refusal = "not-conformant"
	NeverStarted  Refusal = "never-started"
	ByPolicy      Refusal = "policy"
	SeriousDrift  Refusal = "serious-drift"
	// NoBaseline is a renewal whose approved receipt is lost, so that its drift is unknown.
	NoBaseline Refusal = "no-baseline"
)

// Sentence completes "No permit was written:".
func (r Refusal) Sentence() string {
	return map[Refusal]string{
		Revoked:       "the server is revoked",
		NotConformant: "the server does not do what it says",
		NeverStarted:  "the server did not start, so nothing is known of what it needs",
		ByPolicy:      "your policy refuses the server",
		SeriousDrift:  "the server has changed in a serious way since you approved it",
		NoBaseline:    "the receipt that you approved is gone, so what has changed is unknown",
	}[r]
}

// An approval is one making of a permit.
type approval struct {
	Request
	key *identity.Key
	// earlier is the permit that is being renewed, or nil.
	earlier     *permit.Permit
	acceptDrift bool
	result      Result
}

// Run verifies a server, and writes its permit unless there is a [Refusal].
func Run(ctx context.Context, r Request) (*Result, error) { return (&approval{Request: r}).run(ctx) }

func (a *approval) run(ctx context.Context) (_ *Result, err error) {
	if err := a.check(); err != nil {
		return nil, err
	}
	a.key, err = a.Verify.Home.Issuer()
	if err != nil {
		return nil, err
	}
	a.Revocations = cmp.Or(a.Revocations, revocation.New(a.Verify.Home, revocation.Options{}))
	request := a.Verify
	request.Key = a.key
	request.Inspect = func(v *verify.Verification, verified *verify.Result) error { return a.decide(ctx, v, verified) }
	request.Command = reword.Approve
	if _, err := verify.Run(ctx, request); err != nil {
		return nil, err
	}
	return &a.result, nil
}

// check refuses, before anything is run, what could give no permit.
func (a *approval) check() (err error) {
	spec := &a.Verify.Target
	switch {
	case spec.URL != "":
		return problem.Inputf("a remote server runs on another machine, so no permit can hold it").
			WithHint("`saydo verify --url` checks what can be seen of it")
	case a.Verify.NoSandbox:
		return problem.Inputf("a permit rests on what the sandbox saw").WithHint("leave out --no-sandbox")
	}
	if err := checkWritable(cmp.Or(a.Out, permitSuffix)); err != nil {
		return problem.Inputf("cannot write the permit: %w", err).
			WithHint("give -o a file in a folder that you can write to")
	}
	for _, path := range []*string{&a.DeclarationPath, &a.PolicyPath} {
		if *path != "" {
			*path = absolute(*path)
		}
	}
	spec.Dir, err = filepath.Abs(spec.Dir)
	return err
}

const permitSuffix = ".permit.json"

func checkWritable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not an ordinary file", path)
	}
	for dir := range host.Upward(filepath.Dir(host.RealPath(absolute(path)))) {
		probe, err := os.CreateTemp(dir, ".saydo-")
		if err == nil {
			return errors.Join(probe.Close(), os.Remove(probe.Name()))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // It fails only where the current folder is gone.
	return cmp.Or(whole, path)
}

// registries returns those that the new permit names. A renewal keeps the served one, unless the user names another.
func (a *approval) registries() revocation.Registries {
	if a.earlier == nil {
		return a.Revocations.Registries(revocation.Registries{})
	}
	return a.Revocations.Registries(a.earlier.Registries)
}

func (a *approval) decide(ctx context.Context, v *verify.Verification, verified *verify.Result) error {
	answer := a.Revocations.Check(ctx, verified.Content, a.registries())
	a.result = Result{Result: verified, Decision: a.Policy.Decide(verified.Content)}
	a.result.Answer, a.result.Revocation = answer, answer.Revoked
	mindsDrift := a.earlier != nil && !a.acceptDrift
	switch {
	case answer.Revoked != nil:
		a.result.Refusal, a.result.Decision = Revoked, a.Policy.DecideRevoked()
	case verified.Outcome == receipt.NotConformant:
		a.result.Refusal = NotConformant
	case a.result.Decision.Refuses():
		a.result.Refusal = ByPolicy
	case v.Runs[0].StartFailure != "":
		a.result.Refusal = NeverStarted
	case mindsDrift && a.Verify.Previous == nil:
		a.result.Refusal = NoBaseline
	case mindsDrift && drift.Serious(verified.Drift):
		a.result.Refusal = SeriousDrift
	case answer.Doubt() != nil:
		return fmt.Errorf("no permit was written, since %w", answer.Doubt())
	default:
		return a.grant(v, verified)
	}
	return nil
}

func (a *approval) grant(v *verify.Verification, verified *verify.Result) error {
	folders := a.Verify.Home
	path := absolute(cmp.Or(a.Out, receipt.Slug(verified.Subject)+permitSuffix))
	p := &permit.Permit{
		ApprovedAt: time.Now().UTC().Truncate(time.Second), Subject: verified.Subject, Receipt: verified.Head,
		Renewal: permit.Renewal{Declaration: a.DeclarationPath, Policy: a.PolicyPath}, Registries: a.registries(),
	}
	var kept approved.Kept
	p.Code.Target, kept = approved.Separate(a.Verify.Target, a.Client, a.Secrets)
	p.ID = a.id(path, p)
	keepPins, err := approved.PinCode(p, v.Setup().Server, folders)
	if err != nil {
		return problem.Inputf("%w", err)
	}
	p.Code.Artifact.Partial = verified.Artifact.Partial // Only a run shows some of what a digest leaves out.
	advice, err := derive.Rights(p, v, a.Verify.Target, a.Client.Invented, folders)
	if err != nil {
		return err
	}
	for _, pattern := range a.Policy.DeniedHosts(verified.Content) {
		if pattern == policy.AnyHost {
			p.Hosts, p.AnyPublicHost = nil, false
		} else {
			p.DeniedHosts = host.AppendNew(p.DeniedHosts, permit.HostName(pattern))
		}
	}
	if a.earlier != nil {
		p.Adjust(a.earlier.Renewal.Adjustments)
	}
	if err := adjust(p, a.Adjustments); err != nil {
		return err
	}
	a.result.Write = func() error {
		if err := errors.Join(kept.Save(folders, p), a.Revocations.KeepLogin()); err != nil {
			return problem.Harnessf("cannot keep the server's settings: %w", err)
		}
		if err := permit.Write(path, p, a.key); err != nil {
			return err
		}
		_ = keepPins() // Without the record, the first start hashes every file.
		return nil
	}
	a.result.Grant = Grant{Permit: p, PermitPath: path, Kept: kept.Names(), Advice: advice}
	if len(kept.Names()) > 0 {
		a.result.KeptPath = approved.KeptPath(folders, p)
	}
	if a.WriteLater {
		return nil
	}
	return a.result.Write()
}

// id is that of the permit which is replaced, if it is for the same server, so that its state lasts.
func (a *approval) id(path string, p *permit.Permit) string {
	if a.earlier != nil {
		return a.earlier.ID
	}
	// A server chooses its own name, so that is not enough to inherit another's state.
	old, err := Read(path, a.Verify.Home)
	if err == nil && drift.SameSubject(old.Subject, p.Subject) && sameSource(old.Code, p.Code.Target) {
		return old.ID
	}
	return permit.NewID()
}

func sameSource(old permit.Code, spec target.Spec) bool {
	isPublished := old.Artifact.Source == receipt.NPM || old.Artifact.Source == receipt.PyPI
	isNamed := target.IsNPMName(spec.NPM) || target.IsPyPIName(spec.PyPI)
	return isPublished && isNamed || old.Target.Dir == spec.Dir
}

// Read returns the permit in a file, if the user trusts its signer.
func Read(path string, folders home.Folders) (*permit.Permit, error) {
	trusted, err := folders.Trusted()
	if err != nil {
		return nil, err
	}
	return permit.Read(path, trusted)
}
