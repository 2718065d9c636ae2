// Package protect points the entries of the user's clients at `saydo run`, and puts them back.
//
// [Prepare] and [PrepareUndo] return a [Plan], which can be shown, and change no config. [Plan.Apply] carries
// it out. An entry's permit is written first, then the record that undoes it, and last its config, each whole
// or not at all. So wherever the process dies, every entry is either as it was, or protected and undoable.
package protect

import (
	"fmt"
	"slices"

	"saydo/internal/home"
	"saydo/internal/jobs/approve"
	"saydo/internal/jobs/audit"
	"saydo/internal/jsontree/inplace"
	"saydo/internal/policy"
	"saydo/internal/problem"
	"saydo/internal/problem/reword"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/target/clientconfig"
)

// Options shape a plan.
type Options struct {
	Home home.Folders
	// Dir is the current folder, and Configs the files that the user named. With none, they are discovered.
	Dir     string
	Configs []string
	// Revocations says whether a server is revoked. By default only the user's own registry is asked.
	Revocations *revocation.Checker
	// Policy may be nil. PolicyPath is its file, which a renewal reads again.
	Policy     *policy.Policy
	PolicyPath string
	Progress   func(string)
}

// A Plan says what becomes of each entry. It can be printed or encoded freely.
type Plan struct {
	Servers []*Server `json:"servers"`
	// Problems are the configs that could not be read.
	Problems []Problem `json:"problems"`
	Notes    []string  `json:"notes,omitempty"`
	// Policy allows only if it allows every server that is not disabled. It is nil if none was given.
	Policy *policy.Decision `json:"policy,omitempty"`

	options Options
	// program is nil in a plan that undoes.
	program *program
}

// A Problem is a config that could not be read.
type Problem struct {
	Cause string `json:"cause"`
	Hint  string `json:"hint,omitempty"`
}

// A Status is what becomes of an entry.
type Status string

// The statuses.
const (
	// Planned is an entry that [Plan.Apply] will change, and then call Protected or Restored.
	Planned   Status = "planned"
	Protected Status = "protected"
	Restored  Status = "restored"
	// Skipped is an entry that there is no call to change, and Failed one that should be changed and is not.
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// A Server is one entry of a config, as it was found, and what becomes of it.
type Server struct {
	clientconfig.Entry
	Status Status `json:"status"`
	// Reason says why it is left alone, and Hint what to do about that.
	Reason string `json:"reason,omitempty"`
	Hint   string `json:"hint,omitempty"`
	// Becomes is its new command, with no credential in it, and Adds the variables that it gains.
	Becomes []string          `json:"becomes,omitempty"`
	Adds    map[string]string `json:"adds,omitempty"`
	Notes   []string          `json:"notes,omitempty"`
	Summary *report.Summary   `json:"result,omitempty"`
	Policy  *policy.Decision  `json:"policy,omitempty"`
	// Revocation is set if that is why it is left alone.
	Revocation *revocation.Revocation `json:"revocation,omitempty"`

	approval *approve.Result
	// edit changes the entry, as it now stands in a document, and stores all that must outlast the config's change.
	edit func(clientconfig.Entry, *inplace.Document) error
}

func newPlan(configs clientconfig.Result, o Options) *Plan {
	p := &Plan{Servers: []*Server{}, Problems: []Problem{}, Notes: configs.Notes, options: o}
	for _, err := range configs.Problems {
		p.Problems = append(p.Problems, Problem{err.Error(), problem.HintOf(err)})
	}
	return p
}

func (o Options) read() clientconfig.Result {
	if len(o.Configs) > 0 {
		return clientconfig.Read(o.Dir, o.Configs...)
	}
	return clientconfig.Discover(o.Dir)
}

// Count returns how many servers have a status.
func (p *Plan) Count(status Status) int { return len(p.having(status)) }

func (p *Plan) having(status Status) []*Server {
	return slices.DeleteFunc(slices.Clone(p.Servers), func(s *Server) bool { return s.Status != status })
}

// leave leaves an entry alone.
func (s *Server) leave(status Status, reason, hint string) {
	reason, hint = reword.Protect.Text(reason), reword.Protect.Text(hint)
	s.Status, s.Reason, s.Hint = status, s.Scrub(reason), s.Scrub(hint)
	s.Becomes, s.Adds, s.Notes = nil, nil, nil
}

func (s *Server) fail(err error) { s.leave(Failed, err.Error(), problem.HintOf(err)) }

// leaveRevoked leaves alone an entry whose server is revoked.
func (s *Server) leaveRevoked(r *revocation.Revocation, rules *policy.Policy) {
	s.leave(Failed, r.String(), audit.RevokedHint(s.Entry))
	s.Revocation, s.Policy = r, rules.DecideRevoked()
}

// launchOf returns a text that differs for any two entries which would start their servers differently.
func launchOf(e clientconfig.Entry) string {
	spec := e.Spec(func(c clientconfig.Credential) string {
		value, _ := c.Real()
		return c.Name + "=" + value
	})
	return fmt.Sprintf("%#v %t", spec, e.Disabled)
}
