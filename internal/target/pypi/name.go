package pypi

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/target/cache"
	"saydo/internal/target/host"
)

// A requirement is a PyPI name with extras and version limits, normalised.
type requirement struct{ name, extras, versions string }

const (
	namePattern   = `[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?`
	extrasPattern = `\[(` + namePattern + `(?:,` + namePattern + `)*)\]`
	limitPattern  = `(?:==|~=|!=|<=?|>=?)v?[0-9][a-z0-9.*+!_-]*`
	limitsPattern = limitPattern + `(?:,` + limitPattern + `)*`
)

var (
	requirementText = regexp.MustCompile(`^(` + namePattern + `)(?:` + extrasPattern + `)?(` + limitsPattern + `)?$`)
	exactVersion    = regexp.MustCompile(`^v?[0-9][a-z0-9.+!_-]*$`)
	spacedOperator  = regexp.MustCompile(`\s*([\[\],=<>~!@])\s*`)
	// pip and uv would take such a name for a local file.
	archiveName   = regexp.MustCompile(`\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst|egg)(\[|$)`)
	separators    = regexp.MustCompile(`[-_.]+`)
	leadingZeros  = regexp.MustCompile(`(^v|^|\D)0*(\d+)`)
	trailingZeros = regexp.MustCompile(`^([\d.!]*?\d)(\.0)*($|[^\d.]|\.\D)`)
)

func normalName(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

// parseRequirement accepts only names in the index: no path, URL, git address or option.
func parseRequirement(text string) (requirement, error) {
	const longest = 200
	tidy := spacedOperator.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "$1")
	// uvx writes a version after @.
	tidy = strings.Replace(strings.TrimSuffix(tidy, "@latest"), "@", "==", 1)
	m := requirementText.FindStringSubmatch(tidy)
	if m == nil || len(tidy) > longest || archiveName.MatchString(tidy) {
		return requirement{}, cache.NotAName(text, "on PyPI", "NAME, NAME==VERSION or NAME[EXTRA]==VERSION")
	}
	q := requirement{name: normalName(m[1]), versions: m[3]}
	if m[2] != "" {
		extras := strings.Split(normalName(m[2]), ",")
		slices.Sort(extras)
		q.extras = "[" + strings.Join(slices.Compact(extras), ",") + "]"
	}
	return q, nil
}

func (q requirement) String() string { return q.name + q.extras + q.versions }

// A source is a requirement, and others to install beside it. It implements [cache.Source].
type source struct {
	requirement
	with []string
}

func parse(text string, with []string) (*source, error) {
	own, err := parseRequirement(text)
	if err != nil {
		return nil, err
	}
	s := &source{requirement: own}
	for _, text := range with {
		other, err := parseRequirement(text)
		if err != nil {
			return nil, err
		}
		s.with = append(s.with, other.String())
	}
	return s, nil
}

func (s *source) Folder() string { return filepath.Join("pypi", s.name) }

// Key gives one name to versions that PEP 440 holds equal, such as 1.02 and 1.2.0.
func (s *source) Key(version string) string {
	key := leadingZeros.ReplaceAllString(strings.TrimPrefix(strings.ToLower(version), "v"), "$1$2")
	key = trailingZeros.ReplaceAllString(key, "$1$3")
	if s.extras != "" || len(s.with) > 0 {
		key += "~" + host.ShortHash(append([]string{s.extras}, s.with...)...)
	}
	return key
}

func (s *source) Pinned() string {
	if version, ok := strings.CutPrefix(s.versions, "=="); ok && exactVersion.MatchString(version) {
		return version
	}
	return ""
}
