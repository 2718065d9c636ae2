package registry

import (
	"context"
	"fmt"

	"saydo/internal/limits"
	"saydo/receipt"
)

// Fill logs each receipt and then copies of it under other subjects, in one
// transaction. The copies have rows of a real size, at a fraction of the cost of
// sealing, but their events do not describe their receipts: they cannot be looked up.
func (r *Registry) Fill(ctx context.Context, receipts []receipt.Files, copies int) error {
	return r.write(ctx, func(v *View) error {
		for _, files := range receipts {
			verified, err := receipt.Verify(files)
			if err != nil {
				return err
			}
			claim := claimOf(verified)
			event := Event{Type: Published, At: r.now(), Claim: claim, ExpiresAt: claim.RanAt.Add(limits.ClaimLifetime)}
			for i := range 1 + copies {
				if _, err := v.append(ctx, r.key, event, files); err != nil {
					return err
				}
				event.Subject, event.Name = fmt.Sprint(claim.Subject, "-", i), fmt.Sprint(claim.Name, "-", i)
			}
		}
		return nil
	})
}
