package sweep

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"time"

	"saydo/internal/problem"
	"saydo/internal/problem/reword"
	"saydo/internal/registry/revocation"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/internal/version"
	"saydo/receipt"
)

// A Report is what a sweep found.
type Report struct {
	Sweep       string    `json:"sweep"`
	Harness     string    `json:"harness"`
	GeneratedAt time.Time `json:"generatedAt"`
	// Funnel says how far the servers got, and Outcomes how they were judged.
	Funnel   []Rate `json:"funnel"`
	Outcomes []Rate `json:"outcomes"`
	// Behaviour and InputHosts count only servers that acted: one that did not
	// has shown nothing, and would make every rate look better.
	Behaviour  []Rate `json:"behaviour"`
	InputHosts []Rate `json:"inputHosts"`
	// Hazards counts those of them whose receipts can record hazards.
	Hazards []Rate   `json:"hazards"`
	Servers []Result `json:"servers"`
	// RevocationsUnknown says that a registry gave no good answer, so more servers may be revoked.
	RevocationsUnknown bool `json:"revocationsUnknown,omitempty"`

	// doubt says why. It may name the user's folders, so it stays out of the files.
	doubt error
}

// A Rate is a count with its denominator.
type Rate struct {
	Name        string `json:"name"`
	Count       int    `json:"count"`
	Of          int    `json:"of"`
	Denominator string `json:"denominator"`
	// Tone is the class that colours its bar.
	Tone string `json:"-"`
}

// Percent returns the rate in per cent, or 0 if the denominator is 0.
func (r Rate) Percent() float64 { return 100 * float64(r.Count) / float64(max(r.Of, 1)) }

// Collect reads every result, and writes the receipts and their pages under dir. Each receipt
// also goes to publish, unless that is nil.
func (s *Sweep) Collect(
	ctx context.Context, dir string, registries *revocation.Checker, publish func(*receipt.Receipt) error,
) (*Report, error) {
	revocations := revocationSurvey{registries: registries}
	results := make([]Result, len(s.servers))
	pages := &report.RunPages{Overview: filepath.Join(dir, PageName), Folder: "runs", Of: "the sweep", Lean: true}
	for i, server := range s.servers {
		r, sealed, err := s.db.result(ctx, s.id, server.Key())
		if err != nil {
			return nil, problem.Harnessf("cannot read the result of %s: %w", r.Server, err).
				WithHint("run the same command to resume")
		}
		r.Launch, r.Revocation = server.Launch(), revocations.of(ctx, server, sealed)
		if sealed != nil {
			if err := r.save(sealed, dir, pages); err != nil {
				return nil, err
			}
		}
		if sealed != nil && publish != nil {
			if err := publish(sealed); err != nil {
				r.Unpublished = err.Error()
			}
		}
		r.Reason = reword.Sweep.Text(r.Reason)
		results[i] = r
	}
	found := newReport(s.id, results)
	found.RevocationsUnknown, found.doubt = revocations.doubt != nil, revocations.doubt
	return found, pages.Finish()
}

// save writes a result's receipt and its page.
func (r *Result) save(sealed *receipt.Receipt, dir string, pages *report.RunPages) (err error) {
	slug := receipt.Slug(sealed.Subject) + "-" + r.Row()
	r.Receipt = path.Join("receipts", slug+receipt.ReceiptSuffix)
	if _, _, err := sealed.Write(filepath.Join(dir, "receipts"), slug); err != nil {
		return err
	}
	notice := report.RevokedNotice(r.Revocation.String())
	r.Page, err = pages.Add(report.RunPage{Slug: slug, Row: r.Row(), Files: sealed.Files, Notice: notice})
	return err
}

// A group is the servers that a rate is taken over.
type group struct {
	name    string
	results []Result
}

func (g group) where(name string, has func(Result) bool) group {
	part := group{name: name}
	for _, r := range g.results {
		if has(r) {
			part.results = append(part.results, r)
		}
	}
	return part
}

func (g group) rate(name, tone string, has func(Result) bool) Rate {
	count := len(g.where(name, has).results)
	return Rate{Name: name, Count: count, Of: len(g.results), Denominator: g.name, Tone: tone}
}

func isInstalled(r Result) bool { return r.Installed }
func isRevoked(r Result) bool   { return r.Revocation != nil }
func isStarted(r Result) bool   { return r.Summary != nil && r.Summary.Started }
func hasActed(r Result) bool    { return isStarted(r) && r.Summary.Acted > 0 }

func newReport(id string, results []Result) *Report {
	found := group{"servers found", results}
	acted := found.where("servers that acted", hasActed)
	return &Report{
		Sweep:       id,
		Harness:     version.Version,
		GeneratedAt: time.Now().UTC().Truncate(time.Second),
		Funnel:      found.funnel(),
		Outcomes:    found.outcomes(),
		Behaviour:   acted.behaviour(),
		InputHosts:  acted.inputHosts(),
		Hazards:     acted.hazards(),
		Servers:     results,
	}
}

func (g group) funnel() []Rate {
	return []Rate{
		g.rate("found", "quiet", func(Result) bool { return true }),
		g.rate("installed", "quiet", isInstalled),
		g.rate("started", "quiet", isStarted),
		g.rate("acted", "data", hasActed),
	}
}

// outcomes returns rates that add up: each server is in exactly one.
func (g group) outcomes() (rates []Rate) {
	// Most users have no registry, and "0 revoked" would say that one had been asked.
	if revoked := g.rate(statusRevoked, "bad", isRevoked); revoked.Count > 0 {
		rates = append(rates, revoked)
	}
	failed := func(r Result) bool { return r.Status() == string(receipt.NotConformant) }
	passed := func(r Result) bool { return r.Status() == string(receipt.Conformant) && hasActed(r) }
	passedWholly := func(r Result) bool { return passed(r) && r.Summary.Whole() }
	passedPartly := func(r Result) bool { return passed(r) && !r.Summary.Whole() }
	inconclusive := func(r Result) bool { return r.Summary != nil && !isRevoked(r) && !passed(r) && !failed(r) }
	return append(rates,
		g.rate("not conformant", "bad", failed),
		g.rate("conformant, with every tool covered", "good", passedWholly),
		g.rate("conformant as far as covered", "good", passedPartly),
		g.rate("inconclusive", "warn", inconclusive),
		g.rate("not installed", "quiet", endedAs(NotInstalled)),
		g.rate("out of time", "quiet", endedAs(TimedOut)),
		g.rate("out of disk", "quiet", endedAs(TooLarge)),
		g.rate("the harness failed", "quiet", endedAs(HarnessFailed)),
	)
}

func endedAs(ending Ending) func(Result) bool {
	return func(r Result) bool { return r.Ending == ending && !isRevoked(r) }
}

// behaviour needs a group in which every server has a summary.
func (g group) behaviour() []Rate {
	did := func(name string, has func(*report.Summary) bool) Rate {
		return g.rate(name, "data", func(r Result) bool { return has(r.Summary) })
	}
	return []Rate{
		did("contacted a host", func(s *report.Summary) bool {
			return len(s.InputHosts)+len(s.UnexaminedHosts)+len(s.OtherHosts) > 0
		}),
		did("sent input to a host", func(s *report.Summary) bool { return len(s.InputHosts) > 0 }),
		did("sent what could not be examined", func(s *report.Summary) bool { return len(s.UnexaminedHosts) > 0 }),
		did("contacted a host outside any call", func(s *report.Summary) bool { return s.Unprompted }),
		did("wrote files", func(s *report.Summary) bool { return s.Wrote }),
		did("ran programs", func(s *report.Summary) bool { return s.Ran }),
		did("listened for connections", func(s *report.Summary) bool { return s.Listened }),
		did("connected to a local socket", func(s *report.Summary) bool { return s.Connected }),
	}
}

// hazards needs a group in which every server has a summary. A receipt
// of an earlier format has no hazards, and would make every rate look better.
func (g group) hazards() []Rate {
	g = g.where("servers that acted and were examined for hazards", func(r Result) bool {
		return !r.Summary.Format.Before(receipt.Format03)
	})
	rates := []Rate{g.rate("any hazard", "warn", func(r Result) bool { return len(r.Summary.Hazards) > 0 })}
	for _, kind := range receipt.HazardKinds {
		rates = append(rates, g.rate(string(kind), "warn", func(r Result) bool {
			return slices.Contains(report.HazardKinds(r.Summary.Hazards), string(kind))
		}))
	}
	return rates
}

// inputHosts returns the hosts that got input from the most servers.
func (g group) inputHosts() []Rate {
	const most = 15
	counts := map[string]int{}
	for _, r := range g.results {
		for _, host := range r.Summary.InputHosts {
			counts[host]++
		}
	}
	rates := []Rate{}
	for host, n := range counts {
		rates = append(rates, Rate{host, n, len(g.results), g.name, "data"})
	}
	slices.SortFunc(rates, func(a, b Rate) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return rates[:min(len(rates), most)]
}

// Shortfall returns an error if the harness failed on a server, a receipt
// could not be published, or a registry could not say what is revoked.
func (r *Report) Shortfall() error {
	all := group{results: r.Servers}
	if failed := all.where("", endedAs(HarnessFailed)).results; len(failed) > 0 {
		return problem.Harnessf("the harness failed on %s, such as %s: %s",
			safetext.Count(len(failed), "server"), failed[0].Server, failed[0].Reason).
			WithHint("add --resume to try only those again")
	}
	if refused := all.where("", func(r Result) bool { return r.Unpublished != "" }).results; len(refused) > 0 {
		return problem.Harnessf("the registry did not take %s, such as that of %s: %s",
			safetext.Count(len(refused), "receipt"), refused[0].Server, refused[0].Unpublished).
			WithHint("add --resume to publish them without measuring again")
	}
	if r.doubt != nil {
		return problem.Harnessf("for some servers, %s", r.doubt.Error()).
			WithHint("add --resume to ask again without measuring again")
	}
	return nil
}
