package registry

import (
	"context"

	"saydo/internal/limits"
	"saydo/receipt"
)

// PublishAll is Publish for a benchmark's fixtures: the same rows, in one transaction.
func (r *Registry) PublishAll(ctx context.Context, count int, files func(i int) receipt.Files) error {
	return r.write(ctx, func(v *View) error {
		for i := range count {
			verified, err := receipt.Verify(files(i))
			if err != nil {
				return err
			}
			claim := claimOf(verified)
			event := Event{Type: Published, At: r.now(), Claim: claim, ExpiresAt: claim.RanAt.Add(limits.ClaimLifetime)}
			if _, err := v.append(ctx, r.key, event, verified.Files); err != nil {
				return err
			}
		}
		return nil
	})
}
