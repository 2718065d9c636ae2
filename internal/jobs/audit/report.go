package audit

import (
	"time"

	"saydo/internal/policy"
	"saydo/internal/problem"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/target/clientconfig"
	"saydo/receipt"
)

// A Status is an outcome of verify, or the reason that an entry has none.
type Status string

// The statuses, beside the three outcomes.
const (
	Revoked       Status = "revoked"     // whatever its run showed
	NotCovered    Status = "not-covered" // its code cannot be had, or it is remote and was not contacted
	Disabled      Status = "disabled"
	Broken        Status = "broken" // the entry is wrong, or names what cannot be installed
	HarnessFailed Status = "harness-failed"
)

// A Report is an audit's answer.
type Report struct {
	GeneratedAt     time.Time `json:"generatedAt"`
	RealCredentials bool      `json:"realCredentials"`
	Servers         []Server  `json:"servers"`
	Files           []string  `json:"files"`
	Problems        []Problem `json:"problems"`
	// Notes say why a config that was read gave no server.
	Notes []string `json:"notes,omitempty"`
	// Policy allows only if it allows every server that is not disabled. It is nil if none was given.
	Policy *policy.Decision `json:"policy,omitempty"`
}

// A Problem is a config that could not be read.
type Problem struct {
	Cause string `json:"cause"`
	Hint  string `json:"hint,omitempty"`
}

// A Server is one entry of a config, and what became of it.
type Server struct {
	clientconfig.Entry
	Status Status `json:"status,omitempty"`
	// Reason says why nothing was established, and Hint what to do about it.
	Reason string `json:"reason,omitempty"`
	Hint   string `json:"hint,omitempty"`
	// Notes say what else is known, as of an entry that is protected.
	Notes []string `json:"notes,omitempty"`
	// Revocation is set if the status is [Revoked], and Reason then words it.
	Revocation *revocation.Revocation `json:"revocation,omitempty"`
	// Excerpts quote a server that did not start.
	Excerpts []string        `json:"excerpts,omitempty"`
	Summary  *report.Summary `json:"result,omitempty"`
	Flows    []receipt.Flow  `json:"flows,omitempty"`
	// Since is when this entry was last audited, and Changes what is different now.
	Since   time.Time        `json:"since,omitzero"`
	Changes []receipt.Drift  `json:"changes,omitempty"`
	Receipt string           `json:"receipt,omitempty"`
	Policy  *policy.Decision `json:"policy,omitempty"`

	// files are the receipt's, and page is the address of the page that holds them.
	files receipt.Files
	page  string
}

// List returns what the configs hold, and runs nothing.
func List(configs clientconfig.Result, o Options) *Report {
	r := &Report{
		GeneratedAt: time.Now().UTC().Truncate(time.Second),
		Servers:     []Server{},
		Files:       append([]string{}, configs.Files...),
		Problems:    []Problem{},
		Notes:       configs.Notes,
	}
	for _, err := range configs.Problems {
		r.Problems = append(r.Problems, Problem{err.Error(), problem.HintOf(err)})
	}
	for _, entry := range configs.Entries {
		s := Server{Entry: entry, Reason: entry.NotCovered}
		switch {
		case entry.Disabled:
			s.Status = Disabled
		case entry.Broken:
			s.Status = Broken
		case entry.NotCovered != "":
			s.Status = NotCovered
		case entry.Remote && !o.Remote:
			s.Status, s.Reason = NotCovered, "it is remote, and is contacted only with --remote"
			s.Hint = "`saydo audit --remote` checks its definitions, and calls no tool"
		}
		r.Servers = append(r.Servers, s)
	}
	return r
}

// decide sums up the policy's decisions, and refuses what could not be checked.
func (r *Report) decide(rules *policy.Policy) {
	all := policy.Tally{Policy: rules}
	for i := range r.Servers {
		if s := &r.Servers[i]; s.Status != Disabled {
			s.Policy = all.Add(s.Name, s.Policy, s.Reason)
		}
	}
	for _, unread := range r.Problems {
		all.Add("a config", nil, unread.Cause)
	}
	r.Policy = all.Decision()
}

// Count returns how many servers have a status.
func (r *Report) Count(status Status) (n int) {
	for _, s := range r.Servers {
		if s.Status == status {
			n++
		}
	}
	return n
}

// Status returns the gravest status in the report. It is conformant only if some
// server is, every other one is disabled, and every config could be read.
func (r *Report) Status() Status {
	for _, status := range gravestFirst {
		if status != Disabled && r.Count(status) > 0 || status == Broken && len(r.Problems) > 0 {
			return status
		}
	}
	return NotCovered
}

var gravestFirst = []Status{
	Revoked,
	Status(receipt.NotConformant),
	HarnessFailed,
	Broken,
	Status(receipt.Inconclusive),
	NotCovered,
	Status(receipt.Conformant),
	Disabled,
}
