// Package lazy compiles a regular expression when it is first used, so that a
// command does not pay at start-up for those that it never needs.
package lazy

import (
	"regexp"
	"sync"
)

// A Pattern returns its compiled expression.
type Pattern func() *regexp.Regexp

// Regexp is [regexp.MustCompile], put off until the result is called.
func Regexp(expression string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
