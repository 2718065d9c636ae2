package registry

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A version is the part that Semantic Versioning and PEP 440 share: release
// numbers, and then words and numbers that mark a pre- or post-release.
type version struct {
	epoch   string
	release []string // with no leading zeros in a number, nor zeros at the end; nil if there is none
	suffix  []string
}

var (
	versionParts  = regexp.MustCompile(`^[=v\s]*(?:(\d+)!)?(\d+(?:\.\d+)*)([^+]*)`)
	versionTokens = regexp.MustCompile(`\d+|[a-z]+`)
	// exactVersion leaves out tags, ranges and wildcards.
	exactVersion = regexp.MustCompile(`(?i)^v?(\d+!)?\d+(\.\d+)*(([-+_a-wyz]|\.[a-wyz])[-+._a-z0-9]*)?$`)
	// spellings are PEP 440's alternatives for a word.
	spellings = map[string]string{
		"alpha": "a",
		"beta":  "b",
		"c":     "rc", "pre": "rc", "preview": "rc",
		"rev": "post", "r": "post",
	}
)

func parseVersion(text string) version {
	text = strings.ToLower(text)
	parts := versionParts.FindStringSubmatch(text)
	if parts == nil {
		return version{suffix: []string{text}}
	}
	return version{epoch: strings.TrimLeft(parts[1], "0"), release: tokens(parts[2]), suffix: tokens(parts[3])}
}

func tokens(text string) []string {
	found := append([]string{}, versionTokens.FindAllString(text, -1)...)
	for i, token := range found {
		found[i] = cmp.Or(spellings[token], strings.TrimLeft(token, "0"))
	}
	for len(found) > 1 && found[len(found)-1] == "" {
		found = found[:len(found)-1]
	}
	return found
}

// maturity puts any release above any pre-release, as an installer does, and both above a mere label.
func (v version) maturity() int {
	switch {
	case v.release == nil:
		return 0
	case len(v.suffix) > 0 && (v.suffix[0] != "post" || slices.Contains(v.suffix, "dev")):
		return 1
	}
	return 2
}

// compareVersions orders versions by which an installer would take. Labels
// that are no version have no order, and compare as equal.
func compareVersions(x, y string) int {
	a, b := parseVersion(x), parseVersion(y)
	if a.release == nil || b.release == nil {
		return cmp.Compare(a.maturity(), b.maturity())
	}
	return cmp.Or(
		cmp.Compare(a.maturity(), b.maturity()),
		compareTokens(a.epoch, b.epoch),
		slices.CompareFunc(a.release, b.release, compareTokens),
		slices.CompareFunc(a.suffix, b.suffix, compareTokens),
	)
}

// compareTokens puts numbers, of any length, in order and before words.
func compareTokens(a, b string) int {
	if a < "a" && b < "a" {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}
	return cmp.Compare(a, b)
}

// alikeVersions reports whether two versions could be taken for each other.
// That is enough for a revocation.
func alikeVersions(x, y string) bool {
	a, b := parseVersion(x), parseVersion(y)
	return a.epoch == b.epoch && slices.Equal(a.release, b.release) && slices.Equal(a.suffix, b.suffix)
}

// sameVersion reports whether two versions of a subject are certainly one,
// which a claim needs. Only PyPI has many spellings of a version.
func sameVersion(subject, x, y string) bool {
	if strings.HasPrefix(subject, "pkg:pypi/") && !strings.Contains(x+y, "+") {
		return alikeVersions(x, y)
	}
	return strings.TrimPrefix(x, "v") == strings.TrimPrefix(y, "v")
}
