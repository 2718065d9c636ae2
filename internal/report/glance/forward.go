// Package glance forwards to package report.
package glance

import "saydo/internal/report"

// Label is [report.Label].
func Label(word string) string { return report.Label(word) }
