package safetext

import "saydo/internal/safetext/lazy/regexp"

// varying matches counters, random names and markers.
var varying = regexp.MustCompile(`[[:alpha:]]*[[:digit:]][[:alnum:]]*|[[:alpha:]]{12,}`)

// Steady returns a name without the parts that may differ from run to run.
func Steady(name string) string { return varying.ReplaceAllString(name, "#") }
