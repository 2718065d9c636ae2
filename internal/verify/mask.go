package verify

import (
	"context"
	"maps"
	"slices"

	"saydo/internal/evidence"
	"saydo/internal/harness"
	"saydo/internal/judge/dataflow"
	"saydo/internal/search"
	"saydo/internal/verify/drift"
	"saydo/internal/verify/privacy"
	"saydo/receipt"
)

// realSecrets returns the user's own credentials.
func (q *Inquiry) realSecrets() []evidence.Secret {
	secrets := slices.Clone(q.setup.Secrets)
	for _, run := range q.Runs {
		secrets = append(secrets, run.Secrets...)
	}
	return slices.DeleteFunc(secrets, func(s evidence.Secret) bool { return s.Kind != evidence.Real })
}

// private maps all that is known to be the user's to its label.
func (q *Inquiry) private() map[string]string {
	private := map[string]string{}
	maps.Copy(private, q.setup.Server.Private)
	for _, secret := range q.realSecrets() {
		for _, value := range secret.Values {
			if private[value] == "" || private[value] == privacy.Label {
				private[value] = "[" + secret.Name + "]"
			}
		}
	}
	return private
}

// masker hides the user's values, credentials and host paths. That is enough for what only the user reads.
func (q *Inquiry) masker() *dataflow.Masker { return privacy.NewValueMasker(q.private()) }

// publisher returns a masker for v, which is plain data that will be published. What
// it finds joins the server's private texts, and so is saved with the evidence.
func publisher[T any](q *Inquiry, v T) *privacy.Masker {
	// The server of saved evidence has no program, and its private texts are complete.
	if program, err := q.setup.Server.Program(q.Plan.Launch.Bin); err == nil {
		texts := slices.Concat(privacy.Texts(v, privacy.Borrowed(q.Runs)), q.servedNames(), q.usedNames())
		q.setup.Server.Private = privacy.Survey(q.private(), texts, q.origins(program))
	}
	mask := privacy.NewMasker(q.private())
	mask.Number(q.surfaceNames(), q.servedNames())
	return mask
}

// Masked returns a copy of v, which is plain data, with nothing of the user's in it.
func Masked[T any](q *Inquiry, v T) T { return privacy.Masked(publisher(q, v), v) }

// driftFrom compares with an earlier receipt, which may have been masked less
// and must not be quoted as it is.
func (q *Inquiry) driftFrom(earlier *receipt.Receipt, now receipt.Content) []receipt.Drift {
	return Masked(q, drift.Between(earlier.Content, now))
}

// unmaskNames puts the user's names back into a receipt's plans, as far as the server
// still lists them. To learn those takes a launch, which joins the runs.
func (q *Inquiry) unmaskNames(ctx context.Context, known *search.Known) error {
	if known.Learned == nil {
		return nil
	}
	private, examples := q.private(), known.Learned.Examples
	for _, try := range known.Tries {
		examples = slices.Concat(examples, try.Examples)
	}
	texts := privacy.Texts(examples, func(string) bool { return true })
	if !slices.ContainsFunc(texts, func(text string) bool { return privacy.HasLabel(text, private) }) {
		return nil
	}
	session, err := harness.Start(ctx, q.setup, *known.Learned, evidence.Search)
	if err != nil {
		return err
	}
	q.Runs = append(q.Runs, session.Abandon())
	mask := publisher(q, "")
	known.Learned, known.Tries = privacy.Restored(mask, known.Learned), privacy.Restored(mask, known.Tries)
	return nil
}
