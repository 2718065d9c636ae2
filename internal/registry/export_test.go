package registry

import (
	"context"
	"database/sql"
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

// Plans returns how SQLite would run the queries behind a status, a search for a version, and a history.
func (v *View) Plans(ctx context.Context) (steps []string, err error) {
	scanDetail := func(rows *sql.Rows) (detail string, err error) {
		err = rows.Scan(new(int), new(int), new(int), &detail)
		return detail, err
	}
	for _, query := range []string{selectEvents + latestOfEachKind, selectNamed, selectEvents + onSubject} {
		plan, err := collect(ctx, v.tx, scanDetail, "EXPLAIN QUERY PLAN "+query, "[]", "name")
		if err != nil {
			return nil, err
		}
		steps = append(steps, plan...)
	}
	return steps, nil
}
