package receipt

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/package-url/packageurl-go"
)

// slugLength leaves room, within any file system's limit, for what is added to a slug.
const slugLength = 80

var (
	slugBreaks = regexp.MustCompile(`[^a-z0-9._]+`)
	// readableName matches the names of which a slug loses nothing but punctuation.
	readableName = regexp.MustCompile(`^[a-z0-9@][a-z0-9._/ -]*$`)
	// deviceName matches what Windows takes for a device, whatever follows the first dot.
	deviceName = regexp.MustCompile(`^(con|prn|aux|nul|com[0-9]|lpt[0-9])(\.|$)`)
)

// Slug returns a subject's name as a file name that is safe on every system.
// A name that had to lose letters gets a short hash, to keep it apart from others.
func Slug(s Subject) string {
	name := strings.ToLower(s.Name)
	slug := slugBreaks.ReplaceAllString(name, "-")
	slug = strings.Trim(slug[:min(len(slug), slugLength)], "-._")
	if slug == "" || deviceName.MatchString(slug) {
		slug = strings.TrimSuffix("server-"+slug, "-")
	}
	if len(name) > slugLength || name != "" && !readableName.MatchString(name) {
		slug += "-" + hash(name, nil)[:8]
	}
	return slug
}

var (
	// purlParts is looser than the purl specification, since people leave the
	// "@" of a scope unescaped. It captures the type and the path before any version.
	purlParts = regexp.MustCompile(`^pkg:/*([a-z][a-z0-9.+-]*)/+(@?[^@?#]*)`)
	// pypiBreaks are all one character to PyPI (PEP 503).
	pypiBreaks = regexp.MustCompile(`[-_.]+`)
)

// SubjectKey returns the one spelling of a purl that stands for all its versions:
// lower case, escaped as the specification has it, with no version, qualifier or
// subpath. Text that is no purl is only trimmed and put in lower case.
func SubjectKey(purl string) string {
	purl = strings.ToLower(strings.TrimSpace(purl))
	parts := purlParts.FindStringSubmatch(purl)
	if parts == nil {
		return purl
	}
	kind, path := parts[1], parts[2]
	if decoded, err := url.PathUnescape(path); err == nil {
		path = strings.ToLower(decoded)
	}
	if kind == packageurl.TypePyPi {
		path = pypiBreaks.ReplaceAllString(path, "-")
	}
	segments := strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
	if len(segments) == 0 {
		return "pkg:" + kind + "/"
	}
	last := len(segments) - 1
	return packageurl.NewPackageURL(kind, strings.Join(segments[:last], "/"), segments[last], "", nil, "").ToString()
}
