package registry

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"saydo/internal/limits"
	"saydo/internal/registry/status"
	"saydo/internal/verify/drift"
	"saydo/receipt"
)

// A Step is an event in a subject's history. Only a run has more than its Entry.
type Step struct {
	Entry
	Standing status.Standing
	// Content is nil if the receipt that is kept for the run does not check out.
	Content *receipt.Content
	// Since compares the run with the one before it. If that one could hide a change, because it weighs
	// less, listed nothing or ran another program, a second comparison is with the latest run that could not.
	Since []Comparison
}

// A Comparison says how a run differs from an earlier one. It is worked out from the two receipts,
// since the drift inside a receipt is against whatever its issuer happened to have kept.
type Comparison struct {
	Earlier     Entry
	SameVersion bool
	// OtherCode, OtherProgram, OtherDependencies and OtherContract say what was not the same in the two runs.
	OtherCode, OtherProgram, OtherDependencies, OtherContract bool
	Drift                                                     []receipt.Drift
}

// Happened returns the time of a run, or of a revocation.
func (e Event) Happened() time.Time {
	if e.Type == Published {
		return e.RanAt
	}
	return e.At
}

// Standing says how a published run stands now, whether or not a verdict rests on it.
func (r Reader) Standing(ctx context.Context, v *View, run Entry) (status.Standing, error) {
	found, err := v.Find(ctx, Query{Subject: run.Subject})
	return r.standing(run, r.eventsOn(found, run.Subject).revocationOf(run.Claim)), err
}

const onSubject = `WHERE id IN (SELECT id FROM entries WHERE subject = ?)`

// History returns up to most events on any version of a purl, latest first, and whether there are more.
// It starts below the event with the index before, or at the top if that is negative.
func (r Reader) History(
	ctx context.Context, v *View, purl string, before int64, most int,
) (steps []Step, more bool, err error) {
	subject := receipt.SubjectKey(purl)
	all, err := v.entries(ctx, onSubject, subject)
	if err != nil {
		return nil, false, err
	}
	events := r.eventsOn(all, subject)
	// Receipts from several machines are not published in the order in which they were made.
	slices.SortFunc(all, func(a, b Entry) int {
		return cmp.Or(b.Happened().Compare(a.Happened()), cmp.Compare(b.Index, a.Index))
	})
	if before >= 0 {
		at := slices.IndexFunc(all, func(e Entry) bool { return e.Index == before })
		if at < 0 || at == len(all)-1 {
			return nil, false, ErrNotFound
		}
		all = all[at+1:]
	}
	h := historian{reader: r, view: v, read: map[int64]*receipt.Content{}}
	for i, e := range all[:min(most, len(all))] {
		step := Step{Entry: e}
		if e.Type == Published {
			step.Standing = r.standing(e, events.revocationOf(e.Claim))
			if err := h.describe(ctx, &step, all[i+1:]); err != nil {
				return nil, false, err
			}
		}
		steps = append(steps, step)
	}
	return steps, len(all) > most, nil
}

// A historian reads each receipt of a history once.
type historian struct {
	reader Reader
	view   *View
	read   map[int64]*receipt.Content
}

// content returns nil for a receipt that does not check out, so that one bad row does not take the rest with it.
func (h historian) content(ctx context.Context, run Entry) (*receipt.Content, error) {
	if c, known := h.read[run.Index]; known {
		return c, nil
	}
	verified, err := run.provedReceipt(ctx, h.view)
	switch {
	case errors.Is(err, ErrDamaged):
		h.read[run.Index] = nil
	case err != nil:
		return nil, err
	default:
		h.read[run.Index] = new(verified.Content) // a copy, so that the files can be freed
	}
	return h.read[run.Index], nil
}

// describe reads a run's receipt, and compares it with those of the earlier events.
func (h historian) describe(ctx context.Context, step *Step, earlier []Entry) (err error) {
	step.Content, err = h.content(ctx, step.Entry)
	if step.Content == nil {
		return err
	}
	tries := 0
	for _, e := range earlier {
		// A tarball can take any name, so it says nothing of the package, nor the package of it.
		if e.Type != Published || (e.Naming == status.Unpublished) != (step.Naming == status.Unpublished) {
			continue
		}
		asHeavy := h.reader.weight(e.Claim) >= h.reader.weight(step.Claim)
		if !asHeavy && len(step.Since) > 0 {
			continue
		}
		if tries++; tries > limits.HistoryLookBack {
			break
		}
		was, err := h.content(ctx, e)
		if err != nil {
			return err
		}
		// A release must not lose its history by renaming its program, so only a sibling in the same code is skipped.
		if was == nil || otherProgram(*was, *step.Content) && e.sameCode(step.Claim) {
			continue
		}
		sound := asHeavy && len(was.Surface()) > 0 && !otherProgram(*was, *step.Content)
		if sound || len(step.Since) == 0 {
			step.Since = append(step.Since, compare(e, *was, *step))
		}
		if sound {
			break
		}
	}
	return nil
}

// otherProgram reports whether two runs started different programs of a package, which may be different servers.
func otherProgram(a, b receipt.Content) bool {
	return a.Artifact.Program != b.Artifact.Program && a.Artifact.Program != "" && b.Artifact.Program != ""
}

func compare(earlier Entry, was receipt.Content, step Step) Comparison {
	now := *step.Content
	measured := was.Artifact.Digest != "" && now.Artifact.Digest != ""
	bothInferred := was.Contract.Inferred && now.Contract.Inferred
	return Comparison{
		Earlier:           earlier,
		SameVersion:       sameVersion(step.Subject, earlier.Version, step.Version),
		OtherCode:         measured && !receipt.SameDigest(was, now),
		OtherProgram:      otherProgram(was, now),
		OtherDependencies: !slices.Equal(was.Artifact.Dependencies, now.Artifact.Dependencies),
		OtherContract:     !bothInferred && was.Contract.Digest != now.Contract.Digest,
		Drift:             drift.Between(was, now),
	}
}
