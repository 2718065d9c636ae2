package dataflow

import (
	"saydo/internal/evidence/taint"
)

type (
	// Hit is [taint.Hit].
	Hit = taint.Hit
	// Scanner is [taint.Scanner].
	Scanner = taint.Scanner
	// Masker is [taint.Masker].
	Masker = taint.Masker
)

// NewScanner is [taint.NewScanner].
func NewScanner(values []string) *Scanner { return taint.NewScanner(values) }
