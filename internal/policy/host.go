package policy

import (
	"regexp"
	"strings"

	"saydo/declaration"
)

// AnyHost is the pattern that matches every name and address.
const AnyHost = "*"

// A fit says whether a host is one that a pattern names. A receipt may give only a part of a host.
type fit int

const (
	never fit = iota
	perhaps
	certainly
)

// label matches what a receipt has in place of the user's words, or of a part of a name that varies.
var label = regexp.MustCompile(`<[^<>]*>|\[[^\[\]]*\]|\*`)

// matchHost returns the pattern that fits a receipt's host best, and how well.
func matchHost(patterns []string, host string) (best string, how fit) {
	for _, pattern := range patterns {
		if f := fitOf(pattern, host); f > how {
			best, how = pattern, f
		}
	}
	return best, how
}

func fitOf(pattern, host string) fit {
	hidden := label.FindAllStringIndex(host, -1)
	switch {
	case pattern == AnyHost:
		return certainly
	case host == "":
		return perhaps
	case hidden == nil || declaration.IsAddress(host):
		if declaration.MatchHost(pattern, host) {
			return certainly
		}
		return never
	}
	// What is hidden may hold dots, so all that is known is the domain that follows it.
	_, domain, _ := strings.Cut(host[hidden[len(hidden)-1][1]:], ".")
	parent, wild := strings.CutPrefix(pattern, "*.")
	switch {
	case domain == "", declaration.IsAddress(pattern) && strings.HasSuffix(pattern, "."+domain):
		return perhaps
	case wild && (declaration.MatchHost(parent, domain) || declaration.MatchHost(pattern, domain)):
		return certainly
	case declaration.MatchHost("*."+domain, parent):
		return perhaps
	}
	return never
}
