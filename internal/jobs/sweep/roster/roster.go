// Package roster reads and writes the list of servers that a sweep measures.
// Call [Read] for a whole list, or [Parse] for one entry.
//
// A list often comes from a registry, where anyone can write, and its entries go
// to other machines. So it names packages, each perhaps with a launch that package
// listing keeps inside the sandbox: no command, and no variable or path of the user's.
package roster

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"saydo/internal/limits"
	"saydo/internal/problem"
	"saydo/internal/safetext"
	"saydo/internal/target"
	"saydo/receipt"
)

// A Server is a package in one spelling. With no version it means the newest.
type Server struct {
	Source receipt.Source
	Name   string
	// Extras is a PyPI requirement's, with its brackets.
	Extras  string
	Version string
	// launch is JSON in one spelling, or "", so that servers can be compared.
	launch string
}

// String returns the server's line in a list.
func (s Server) String() string { return strings.TrimSpace(s.packageText() + " " + s.launch) }

func (s Server) packageText() string { return string(s.Source) + ":" + s.requirement() }

func (s Server) requirement() string {
	if s.Source == receipt.NPM {
		return strings.TrimSuffix(s.Name+"@"+s.Version, "@")
	}
	return strings.TrimSuffix(s.Name+s.Extras+"=="+s.Version, "==")
}

// Spec returns the server as a target.
func (s Server) Spec() target.Spec {
	if s.Source == receipt.NPM {
		return target.Spec{NPM: s.requirement(), Listed: s.Launch()}
	}
	return target.Spec{PyPI: s.requirement(), Listed: s.Launch()}
}

var (
	prefixed = regexp.MustCompile(`(?i)^(?:(npm|pypi)\s*[:,\s]|--(npm|pypi)[=\s])\s*(.*)$`)
	purl     = regexp.MustCompile(`(?i)^pkg:/*(npm|pypi)/([^?#]*)$`)
	// npmPackage captures a name, and then an exact version or else a tag.
	npmPackage = regexp.MustCompile(`^((?:@[A-Za-z0-9][\w.-]*/\w|[A-Za-z0-9])[\w.-]*)` +
		`(?:@(?:v?(\d+\.\d+\.\d+[\w.+-]*)|([A-Za-z][\w.-]*)))?$`)
	// pypiPackage captures a name, its extras and a version.
	pypiPackage = regexp.MustCompile(`^([a-z0-9](?:[\w.-]*[a-z0-9])?)\s*(\[[\w.,\s-]+\])?\s*` +
		`(?:(?:==|@)\s*(?:v?(\d[\w.+!-]*)|latest))?$`)
	pypiSeparators = regexp.MustCompile(`[-_.]+`)
	comment        = regexp.MustCompile(`(^|\s)#.*`)
)

// longestEntry is npm's limit on a name, with room for a version.
const longestEntry = 300

// Parse reads one entry: npm:NAME[@VERSION], pypi:NAME[==VERSION] or a purl, and then any launch.
func Parse(text string) (Server, error) {
	name, launch, hasLaunch := strings.Cut(text, "{")
	if !hasLaunch {
		return ParsePackage(text)
	}
	server, err := ParsePackage(strings.TrimSpace(name))
	if err != nil {
		return Server{}, err
	}
	return server.withLaunchText("{" + launch)
}

// ParsePackage is [Parse] for an entry that may have no launch.
func ParsePackage(text string) (Server, error) {
	if len(text) > longestEntry {
		return Server{}, errors.New("is too long for a package's name")
	}
	if m := purl.FindStringSubmatch(text); m != nil {
		name, err := url.PathUnescape(m[2])
		if err != nil {
			return Server{}, errors.New("is a purl with a broken escape")
		}
		return named(m[1], name)
	}
	switch m := prefixed.FindStringSubmatch(text); {
	case m != nil:
		return named(m[1]+m[2], m[3])
	case strings.HasPrefix(text, "@"):
		return named("npm", text)
	case strings.Contains(text, "=="):
		return named("pypi", text)
	case npmPackage.MatchString(text):
		return Server{}, errors.New("could be on npm or on PyPI")
	}
	return Server{}, errors.New("is not a package on npm or PyPI")
}

func named(source, text string) (Server, error) {
	if strings.EqualFold(source, string(receipt.NPM)) {
		m := npmPackage.FindStringSubmatch(text)
		if m == nil || !target.IsNPMName(text) {
			return Server{}, errors.New("is not an npm package with one version or none")
		}
		if m[3] == "latest" {
			m[3] = ""
		}
		return Server{Source: receipt.NPM, Name: m[1], Version: m[2] + m[3]}, nil
	}
	m := pypiPackage.FindStringSubmatch(strings.ToLower(text))
	if m == nil || !target.IsPyPIName(text) {
		return Server{}, errors.New("is not a PyPI package with one version or none")
	}
	return Server{
		Source:  receipt.PyPI,
		Name:    pypiSeparators.ReplaceAllString(m[1], "-"),
		Extras:  strings.Join(strings.Fields(m[2]), ""),
		Version: m[3],
	}, nil
}

// Read returns the servers of a list in their order, each once. The name is for messages.
func Read(name string, r io.Reader) ([]Server, error) {
	text, err := readText(name, r)
	if err != nil {
		return nil, err
	}
	var servers []Server
	var faults []error
	seen := map[Server]bool{}
	for i, line := range strings.Split(text, "\n") {
		entry := entryOn(line)
		if entry == "" {
			continue
		}
		server, err := Parse(entry)
		switch {
		case err != nil:
			faults = append(faults, fmt.Errorf("%s:%d: %s %w", name, i+1, quoted(entry), err))
		case !seen[server]:
			seen[server] = true
			servers = append(servers, server)
		}
		if len(faults) == shownFaults {
			break
		}
	}
	if len(faults) > 0 {
		return nil, problem.Inputf("%w", errors.Join(faults...)).
			WithHint("write npm:NAME[@VERSION], pypi:NAME[==VERSION] or a purl on each line; " +
				"a list holds no commands, which `saydo audit CONFIG` runs")
	}
	if len(servers) == 0 {
		return nil, problem.Inputf("%s names no server", name).
			WithHint("write a line such as npm:NAME, or make a list with `saydo discover`")
	}
	return servers, nil
}

const shownFaults = 10

// plainText undoes what editors do to a list. A byte-order mark in the middle is where two lists were joined.
var plainText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ")

// readText returns a list as UTF-8 with Unix line ends.
func readText(name string, r io.Reader) (string, error) {
	decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(decoded, limits.ListBytes+1))
	switch {
	case err != nil:
		return "", problem.Inputf("cannot read %s: %w", name, err).
			WithHint("name a text file with a server on each line")
	case len(data) > limits.ListBytes:
		return "", problem.Inputf("%s is larger than %d MiB", name, limits.ListBytes>>20).
			WithHint("split it into several lists")
	case bytes.IndexByte(data, 0) >= 0:
		return "", problem.Inputf("%s is not text, or is UTF-16 with no byte-order mark", name).
			WithHint("save it as UTF-8")
	}
	return plainText.Replace(string(data)), nil
}

// entryOn returns a line without its comment, and without the quotes and empty cells that a spreadsheet adds.
// A launch keeps its comment, since only its JSON tells where that begins.
func entryOn(line string) string {
	if name, _, hasLaunch := strings.Cut(line, "{"); hasLaunch && !comment.MatchString(name) {
		return strings.TrimSpace(line)
	}
	line = comment.ReplaceAllString(strings.TrimLeft(line, `"`), "")
	return strings.Trim(line, " \t\x1a\"',;")
}

// quoted gives only a line's first word: a command pasted by mistake may go on to a secret.
func quoted(line string) string {
	first, _, more := strings.Cut(line, " ")
	if name, _, hasLaunch := strings.Cut(first, "{"); hasLaunch {
		first, more = name, true
	}
	if name, _, assigned := strings.Cut(first, "="); assigned && !strings.Contains(first, "==") {
		first, more = name, true
	}
	if scheme, _, isURL := strings.Cut(first, "://"); isURL {
		first, more = scheme+"://", true
	}
	if more {
		first += " …"
	}
	return `"` + safetext.Excerpt(first, 80) + `"`
}
