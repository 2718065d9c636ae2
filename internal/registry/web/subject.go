package web

import (
	"cmp"
	"errors"

	"saydo/internal/limits"
	"saydo/internal/registry"
	"saydo/internal/registry/status"
	"saydo/internal/report"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A subjectPage is the data of subject.html and history.html.
type subjectPage struct {
	layout
	status.Status
	Badges  []embedding
	History []historyRow
	// More says that the history goes on, below the event Last.
	More bool
	Last int64
}

func (r request) subjectPage() (reply, error) {
	s, err := r.lookUp()
	if err != nil {
		return reply{}, err
	}
	page := subjectPage{layout: r.layout(s.Subject.Name + " " + s.Subject.Version), Status: s}
	if len(s.Candidates) > 0 {
		return render(subjectTemplate(), page)
	}
	before, err := r.number("before", -1)
	if err != nil {
		return reply{}, err
	}
	steps, more, err := r.reader.History(r.Context(), r.view, s.Subject.PURL, before, limits.RegistryPage)
	switch {
	case errors.Is(err, registry.ErrNotFound):
		return reply{}, notFound("No such page of the history", "This server has no history before event %d.", before)
	case err != nil:
		return reply{}, err
	case len(steps) == 0:
		return reply{}, notFound("Unknown server", "This registry holds no receipt for %s. %s",
			safetext.Quote(cmp.Or(s.Subject.PURL, s.Subject.Name)), status.Unknown.Advice())
	}
	page.Badges, page.More, page.Last = r.embeddings(s), more, steps[len(steps)-1].Index
	for _, step := range steps {
		page.History = append(page.History, r.historyRow(step, s))
	}
	return render(subjectTemplate(), page)
}

// IsRevoked reports whether a revocation covers the version.
func (p subjectPage) IsRevoked() bool { return p.Verdict == status.Revoked }

// Original returns the purl of the revoked version whose code this one has.
func (p subjectPage) Original() string {
	return registry.Query{Subject: receipt.SubjectKey(p.Subject.PURL), Version: p.Registry.SameCodeAs}.String()
}

// Destinations says who receives input.
func (p subjectPage) Destinations() []report.Destination { return report.Destinations(*p.Content) }

// NoHazards says what it means that the run shows no hazard.
func (p subjectPage) NoHazards() string { return report.Summarize(*p.Content, "").HazardNames() }

// Uncovered returns the tools, resources and prompts that the run does not speak for.
func (p subjectPage) Uncovered() folded[receipt.Tool] { return fold(p.Content.Uncovered(), shownItems) }

// shownItems is how much of a long list a page shows before the reader asks for the rest.
const shownItems = 5

// A folded list has a part that is shown, and a rest that opens on request.
type folded[T any] struct{ Shown, Rest []T }

func fold[T any](items []T, shown int) folded[T] {
	shown = min(shown, len(items))
	return folded[T]{items[:shown], items[shown:]}
}
