package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saydo/identity"
	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/internal/report"
	"saydo/internal/target"
	"saydo/internal/verify"
	"saydo/receipt"
)

type (
	ecosystem string
	seconds   int
)

const (
	npm  ecosystem = "npm"
	pypi ecosystem = "pypi"
)

// packageNames allow a name and a version. A URL, path, alias, range or flag has a character that they lack.
var packageNames = map[ecosystem]*regexp.Regexp{
	npm:  regexp.MustCompile(`^((?:@[A-Za-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*)(?:@([A-Za-z0-9][\w.+-]*))?$`),
	pypi: regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)(?:(?:==|@)([0-9][\w.+!-]*))?$`),
}

type checkQuestion struct {
	Registry ecosystem `json:"registry"`
	Name     string    `json:"name" jsonschema:"The package's name, with a version if wanted: notes@1.4.0 for npm, notes==1.4.0 for PyPI"`
	Timeout  seconds   `json:"timeout_seconds,omitempty"`
}

type checkAnswer struct {
	Refused bool   `json:"refused" jsonschema:"True if no verdict was reached"`
	Reason  string `json:"reason,omitempty" jsonschema:"Why it was refused"`
	safeStatus
	Established *int       `json:"established,omitempty" jsonschema:"How many invariants were shown to hold"`
	Behaviour   *behaviour `json:"behaviour,omitempty"`
}

// behaviour counts what a person can read by name in the receipt.
type behaviour struct {
	Tools          int `json:"tools"`
	ToolsActed     int `json:"toolsActed"`
	ToolsCompleted int `json:"toolsCompleted" jsonschema:"Tools that got past their backend's reply"`
	Hosts          int `json:"hostsContacted"`
	HostsSentData  int `json:"hostsSentInput" jsonschema:"Hosts to which a tool's input was sent, which a search or API tool does honestly"`
	ThirdParties   int `json:"thirdPartyHosts" jsonschema:"Hosts of another organisation than the backend's"`
}

func (a Agent) check(
	ctx context.Context, _ *mcp.CallToolRequest, in checkQuestion,
) (*mcp.CallToolResult, checkAnswer, error) {
	answer, err := a.run(ctx, in)
	if err != nil {
		// Sent as a success, a refusal could be taken for a check that found nothing.
		refusal := checkAnswer{Refused: true, Reason: err.Error()}
		return &mcp.CallToolResult{IsError: true}, refusal, nil //nolint:nilerr // it is in the answer
	}
	return nil, answer, nil
}

// run returns only errors that are safe for the model.
func (a Agent) run(ctx context.Context, in checkQuestion) (checkAnswer, error) {
	parts := packageNames[in.Registry].FindStringSubmatch(in.Name)
	isFile := in.Registry == npm && !target.IsNPMName(in.Name) || in.Registry == pypi && !target.IsPyPIName(in.Name)
	if parts == nil || len(in.Name) > limits.SubjectBytes || isFile {
		return checkAnswer{}, errors.New("that is not a package's name with at most one version; " +
			"a command, URL, path or range is never run")
	}
	spec := target.Spec{NPM: in.Name}
	if in.Registry == pypi {
		spec = target.Spec{PyPI: parts[1]}
		if parts[2] != "" {
			spec.PyPI += "==" + parts[2]
		}
	}
	if err := a.Contain(); err != nil {
		return checkAnswer{}, a.conceal(err, "there is no sandbox here, and nothing is run without one; "+
			"`saydo doctor` shows the user why")
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(time.Duration(in.Timeout)*time.Second, limits.CheckNow))
	defer cancel()
	result, err := a.verifyInTurn(ctx, spec)
	command := fmt.Sprintf("`saydo verify --%s %s` shows the user why", in.Registry, cmp.Or(spec.NPM, spec.PyPI))
	switch {
	case ctx.Err() != nil:
		return checkAnswer{}, errors.New("the check ran out of time, so the server is unchecked; " +
			"a larger timeout_seconds may help")
	case err != nil && problem.FaultOf(err) == problem.Input:
		return checkAnswer{}, a.conceal(err, "no server can be installed under that name and version; "+command)
	case err != nil:
		return checkAnswer{}, a.conceal(err, "the check could not be run, so the server is unchecked; "+command)
	}
	return a.answer(ctx, result, registry.Query{Name: parts[1], Version: parts[2]})
}

func (a Agent) verifyInTurn(ctx context.Context, spec target.Spec) (*verify.Result, error) {
	select {
	case a.busy <- struct{}{}:
		defer func() { <-a.busy }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// The rest of a request is left at its zero value, which is contained and sealed.
	return a.Verify(ctx, verify.Request{Target: spec, Home: a.Home})
}

func (a Agent) answer(ctx context.Context, result *verify.Result, asked registry.Query) (checkAnswer, error) {
	fresh := &receipt.Receipt{Content: result.Content, Head: result.Head, Signer: result.Issuer}
	s := status.Of(fresh, []identity.DID{result.Issuer})
	// A fresh pass must not hide a failure or a revocation that the registry holds.
	ran := registry.Query{Subject: receipt.SubjectKey(result.Subject.PURL), Version: result.Subject.Version}
	onRecord, err := a.lookUp(ctx, ran)
	switch {
	case err != nil:
		return checkAnswer{}, err
	case onRecord.Verdict == status.Revoked:
		s.Revoke(onRecord.Registry.Revocation)
	case onRecord.Verdict != status.Failing || s.Verdict == status.Failing:
		// The registry has nothing worse to add.
	case onRecord.Vouched() && onRecord.Receipt.Artifact == result.Artifact.Digest:
		s = onRecord
		s.Notes = []string{
			"The new run found no fault. The verdict is the registry's, from an earlier run of the same code.",
		}
	default:
		s.Notes = append(s.Notes,
			"The registry holds a run in which this version broke a promise. The status tool shows it.")
	}

	coverage, hosts := result.Coverage(), result.Hosts()
	b := &behaviour{
		Tools:          coverage.Total,
		ToolsActed:     coverage.Acted,
		ToolsCompleted: coverage.Completed,
		Hosts:          hosts.Count(),
		HostsSentData:  len(hosts.InputDependent),
		ThirdParties:   len(report.Summarize(result.Content, result.Head).ThirdPartyHosts),
	}
	return checkAnswer{safeStatus: safeStatusOf(s, asked), Established: &result.Established, Behaviour: b}, nil
}
