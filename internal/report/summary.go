package report

import (
	"slices"

	"saydo/internal/safetext"
	"saydo/receipt"
)

// InferredNote says what the outcomes of an audit or a sweep are worth.
const InferredNote = "No declaration was used: " +
	"each server was held to what it says of its own tools, and to the rules for all servers."

// A Summary reduces a receipt to counts and short lists: one row in a table of many servers.
type Summary struct {
	Subject receipt.Subject `json:"subject"`
	Outcome receipt.Outcome `json:"outcome"`
	Head    string          `json:"head"`
	// Origin says where the code came from, unless it is a published package or a command.
	Origin string `json:"origin,omitempty"`
	// Started says that the server answered the handshake.
	Started bool `json:"started"`
	// Remote says that it ran on another machine, so that none of its effects could be seen.
	Remote bool `json:"remote,omitempty"`
	// Format is the receipt's. Before 0.3.0, it does not say which tools completed.
	Format receipt.Format `json:"receiptVersion,omitempty"`
	// A server with no tools is counted by its resources and prompts.
	Tools       int `json:"tools"`
	Acted       int `json:"toolsActed"`
	Completed   int `json:"toolsCompleted"`
	Invariants  int `json:"invariants"`
	Established int `json:"established"`
	// Partial says that an invariant was not covered, or that a conformant run left
	// a part of the server uncovered.
	Partial  bool `json:"partial"`
	Inferred bool `json:"inferredContract"`
	// Gaps says that some channel was not watched throughout.
	Gaps bool `json:"gaps"`
	// Failures has a line for each reason that the run is not conformant.
	Failures []string `json:"failures"`
	// NextSteps holds the advice of those failures, such as a call that shows one.
	NextSteps []string         `json:"nextSteps,omitempty"`
	Hazards   []receipt.Hazard `json:"hazards"`
	// These three are the lists of [receipt.Hosts], so a host is in only one.
	InputHosts      []string `json:"inputHosts"`
	UnexaminedHosts []string `json:"unexaminedHosts"`
	OtherHosts      []string `json:"otherHosts"`
	// ThirdPartyHosts are those of any of the lists that are another organisation's than the backend's.
	ThirdPartyHosts []string `json:"thirdPartyHosts"`
	// Unprompted says that a host was contacted outside any call.
	Unprompted bool `json:"unpromptedTraffic"`
	Wrote      bool `json:"wroteFiles"`
	Ran        bool `json:"ranPrograms"`
	Listened   bool `json:"listened"`
	// Connected says that it connected to a local socket, or tried to.
	Connected bool `json:"connectedLocally"`

	counts Counts
	// whole says that every tool, resource and prompt was covered.
	whole bool
}

// Summarize sums up a receipt's content. The head identifies the receipt.
func Summarize(c receipt.Content, head string) *Summary {
	did := func(kind receipt.EffectKind) bool {
		return slices.ContainsFunc(c.Effects, func(e receipt.Effect) bool { return e.Kind == kind })
	}
	tally, coverage, hosts := c.Tally(), c.Coverage(), c.Hosts()
	failures := []string{}
	var nextSteps []string
	for _, v := range tally.Failures {
		failures = append(failures, v.Invariant+": "+v.Evidence)
		if v.Advice != "" {
			nextSteps = append(nextSteps, v.Invariant+": "+v.Advice)
		}
	}
	for _, f := range tally.BindingFindings {
		failures = append(failures, string(f.Kind)+": "+f.Detail)
	}
	return &Summary{
		Subject:         c.Subject,
		Outcome:         c.Outcome,
		Head:            head,
		Origin:          c.Artifact.Source.Origin(),
		Started:         c.Run.Protocol != "",
		Remote:          c.Enforcement == receipt.Remote,
		Format:          c.Format,
		Tools:           coverage.Total,
		Acted:           coverage.Acted,
		Completed:       coverage.Completed,
		Invariants:      tally.Invariants,
		Established:     c.Established,
		Partial:         c.Partial(),
		Inferred:        c.Contract.Inferred,
		Gaps:            len(c.Run.Gaps) > 0,
		Failures:        failures,
		NextSteps:       nextSteps,
		Hazards:         append([]receipt.Hazard{}, c.Hazards...),
		ThirdPartyHosts: thirdPartyHosts(c.Flows),
		InputHosts:      hosts.InputDependent,
		UnexaminedHosts: hosts.Unexamined,
		OtherHosts:      hosts.InputIndependent,
		Unprompted:      slices.ContainsFunc(c.Flows, func(f receipt.Flow) bool { return f.Tool == "" }),
		Wrote:           did(receipt.Wrote),
		Ran:             did(receipt.Ran),
		Listened:        did(receipt.Listened),
		Connected:       did(receipt.Connected),
		counts:          CountsOf(c),
		whole:           len(c.Uncovered()) == 0,
	}
}

// Coverage says how many tools completed.
func (s *Summary) Coverage() string {
	switch {
	case s.Remote && !s.Started:
		return "listed nothing"
	case !s.Started:
		return "did not start"
	}
	return s.counts.Coverage
}

// Counts returns the run's counts in words.
func (s *Summary) Counts() Counts { return s.counts }

// Whole reports whether every invariant, tool, resource and prompt was covered.
func (s *Summary) Whole() bool { return s.whole && !s.Partial }

// HazardGroups returns the hazards by kind.
func (s *Summary) HazardGroups() []HazardGroup { return GroupHazards(s.Hazards) }

// HazardNames lists the kinds of hazard, or says why there is none to list.
func (s *Summary) HazardNames() string {
	switch {
	case len(s.Hazards) > 0:
		return hazardNames(s.Hazards)
	case s.Format.Before(receipt.Format03):
		return "not looked for"
	case s.Acted == 0 || s.Remote:
		return "unknown"
	}
	return "none seen"
}

// Input says where input goes.
func (s *Summary) Input() string {
	switch {
	case len(s.InputHosts) > 0 && len(s.UnexaminedHosts) > 0:
		return s.fewHosts(s.InputHosts) + "; perhaps " + s.fewHosts(s.UnexaminedHosts)
	case len(s.InputHosts) > 0:
		return s.fewHosts(s.InputHosts)
	case len(s.UnexaminedHosts) > 0:
		return "perhaps " + s.fewHosts(s.UnexaminedHosts)
	}
	return s.noInput()
}

// noInput says what it means that no host got input. It says "nowhere" only if every
// tool completed and was watched, since code that never ran has shown nothing.
func (s *Summary) noInput() string {
	switch {
	case s.Acted == 0 || s.Remote:
		return "unknown"
	case !s.whole || s.Gaps:
		return "none seen"
	}
	return "nowhere"
}

// fewHosts names the first few hosts, starting with those that are not the backend's.
func (s *Summary) fewHosts(hosts []string) string {
	var others, rest []string
	for _, host := range hosts {
		if slices.Contains(s.ThirdPartyHosts, host) {
			others = append(others, withParty(host, receipt.OtherParty))
		} else {
			rest = append(rest, host)
		}
	}
	return safetext.List(append(others, rest...), 3)
}

func thirdPartyHosts(flows []receipt.Flow) []string {
	hosts := []string{}
	for _, f := range flows {
		if f.Party == receipt.OtherParty {
			hosts = append(hosts, f.Host)
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}
