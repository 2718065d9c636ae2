package rig

import (
	"time"

	"saydo/bench/results"
)

// A Timer does a thing once, and says how long it took.
type Timer func() (time.Duration, error)

// Compare takes two measures in turn, so that a change in the machine's load touches them alike.
func Compare(subject string, rounds int, bare, contained Timer) (results.Comparison, error) {
	var without, with, ratios []float64
	for range rounds {
		a, err := bare()
		if err != nil {
			return results.Comparison{}, err
		}
		b, err := contained()
		if err != nil {
			return results.Comparison{}, err
		}
		without, with = append(without, a.Seconds()), append(with, b.Seconds())
		ratios = append(ratios, b.Seconds()/a.Seconds())
	}
	return results.Comparison{
		Subject: subject, Rounds: rounds, Ratio: results.Median(ratios),
		BareSeconds: results.Median(without), ContainedSeconds: results.Median(with),
	}, nil
}
