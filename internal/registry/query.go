package registry

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// A Query is a subject as someone typed it. It has a Subject or a bare Name, never both.
type Query struct {
	Subject, Name string
	// Version is "" for the newest.
	Version string
}

var (
	// purlVersion splits a purl where [receipt.SubjectKey] does.
	purlVersion = regexp.MustCompile(`(?i)^pkg:/*[a-z][a-z0-9.+-]*/+@?[^@?#]*(?:@([^?#]*))?`)
	nameVersion = regexp.MustCompile(`^(.+?)\s*(?:@|===?)([^@/]*)$`)
)

// ParseQuery reads a purl in any spelling, or a name with perhaps "@VERSION" or "==VERSION".
func ParseQuery(text string) (Query, error) {
	const hint = "give a purl such as pkg:npm/notes@1.4.0, or a name"
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return Query{}, problem.Inputf("the subject is empty").WithHint(hint)
	case !isShortText(text):
		return Query{}, problem.Inputf("the subject is too long, or is not text").WithHint(hint)
	case strings.HasPrefix(strings.ToLower(text), "pkg:"):
		q := parsePURL(text)
		if q.Subject == "" {
			return Query{}, problem.Inputf("%q is not a purl: it needs a type and a name", safetext.Clip(text, 80)).
				WithHint(hint)
		}
		return q, nil
	}
	if parts := nameVersion.FindStringSubmatch(text); parts != nil {
		return Query{Name: parts[1], Version: strings.TrimSpace(parts[2])}, nil
	}
	return Query{Name: text}, nil
}

func isShortText(text string) bool {
	return len(text) <= 4*limits.SubjectBytes && utf8.ValidString(text)
}

// parsePURL returns the zero Query for text that is no purl.
func parsePURL(text string) Query {
	parts, key := purlVersion.FindStringSubmatch(strings.TrimSpace(text)), receipt.SubjectKey(text)
	if parts == nil || strings.HasSuffix(key, "/") {
		return Query{}
	}
	return Query{Subject: key, Version: strings.TrimSpace(unescape(strings.TrimRight(parts[1], "/")))}
}

// String returns text that [ParseQuery] reads as q.
func (q Query) String() string {
	switch {
	case q.Version == "":
		return cmp.Or(q.Subject, q.Name)
	case q.Subject == "":
		return q.Name + "@" + q.Version
	}
	return q.Subject + "@" + escape(q.Version)
}

// subjects returns the subjects that have, in their purl, the name that q asks for.
func (q Query) subjects() []string {
	if q.Subject != "" {
		return []string{q.Subject}
	}
	return []string{subjectNamed("npm", q.Name), subjectNamed("pypi", q.Name), subjectNamed("generic", q.Name)}
}

// Spells reports whether a purl's name is the one that q asks for, and not another that a declaration gave it.
func (q Query) Spells(purl string) bool {
	return slices.Contains(q.subjects(), receipt.SubjectKey(purl))
}

// Covers reports whether a purl is of q's subject, and of its version if it has one.
func (q Query) Covers(purl string) bool {
	other := parsePURL(purl)
	return q.Subject == other.Subject && (q.Version == "" || sameVersion(q.Subject, q.Version, other.Version))
}

func subjectNamed(kind, name string) string {
	return receipt.SubjectKey("pkg:" + kind + "/" + escape(name))
}

// nameOf returns the name in a subject's purl, as a package manager writes it.
func nameOf(subject string) string {
	_, path, _ := strings.Cut(subject, "/")
	return unescape(path)
}

func foldName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// unescape takes a stray percent sign as itself.
func unescape(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil && utf8.ValidString(decoded) {
		return decoded
	}
	return s
}
