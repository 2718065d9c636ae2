package listing

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/safetext"
	"saydo/internal/target/kind"
	"saydo/internal/target/npm"
	"saydo/internal/target/pypi"
	"saydo/internal/target/pypi/pyproject"
)

// A request is what npx or uvx would make of a listing.
type request struct {
	name, bin, registry string
	with                []string
	// python holds options for [pypi.Settings.Follow].
	python []option
	// args holds the runtime's words that follow the program, and so are the server's.
	args []string
	// chosen says that an option named the package, so that the first word is a program.
	chosen bool
}

type option struct{ flag, value string }

// A runtime lists the options that are followed. Any other could name a file or a program of the user's machine.
type runtime struct {
	name             string
	switches, valued []string
	isName           func(string) bool
}

var (
	npx = runtime{
		name: "npx", isName: npm.IsName,
		switches: strings.Fields("-y --yes -q --quiet -s --silent --prefer-online --no-update-notifier"),
		valued:   strings.Fields("-p --package --registry"),
	}
	uvx = runtime{
		name: "uvx", isName: pypi.IsName,
		switches: strings.Fields("-q --quiet -n --no-cache --no-progress --refresh --isolated"),
		valued:   strings.Fields("--from -w --with -p --python --prerelease -i --index-url --default-index"),
	}

	// packageParts captures a package's name, its extras and its version.
	packageParts = regexp.MustCompile(`^(@?[\w./-]*)(\[.*\])?(.*)$`)
	// pythonVersion leaves out a path.
	pythonVersion = regexp.MustCompile(`^[\w.,<>=!~@* -]+$`)
)

func (p Package) request() (request, error) {
	rt := npx
	if p.NPM == "" {
		rt = uvx
	}
	r := request{name: p.NPM + p.PyPI, registry: OtherRegistry(p.Registry)}
	// An index that the user must supply is a private one. Code that a variable loads is not the package's.
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(p.Env)), p.Needs) {
		if kind.ChoosesCode(name) || kind.LoadsCode(name, p.Env[name]) {
			return r, rt.cannotFollow("variable", name)
		}
	}
	words := p.Runtime
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		flag, value, joined := strings.Cut(words[0], "=")
		words = words[1:]
		if slices.Contains(rt.switches, flag) {
			continue
		}
		if !joined && len(words) > 0 {
			value, words = words[0], words[1:]
		}
		if !slices.Contains(rt.valued, flag) || !r.follow(rt, flag, value) {
			return r, rt.cannotFollow("option", flag)
		}
	}
	switch {
	case len(words) == 0:
	case r.chosen:
		r.bin, r.args = words[0], words[1:]
	case r.choose(rt, words[0]):
		r.args = words[1:]
	default:
		return r, rt.cannotFollow("argument", words[0])
	}
	return r, nil
}

// follow applies an option with a value, and reports whether it could.
func (r *request) follow(rt runtime, flag, value string) bool {
	if flag == "-p" {
		flag = map[string]string{npx.name: "--package", uvx.name: "--python"}[rt.name]
	}
	switch flag {
	case "--from", "--package":
		if r.choose(rt, value) {
			r.chosen = true
			return true
		}
		r.with = append(r.with, value)
		return flag == "--package" && rt.isName(value)
	case "-w", "--with":
		r.with = append(r.with, pypi.SplitRequirements(value)...)
		return !slices.ContainsFunc(r.with, func(name string) bool { return !rt.isName(name) })
	case "--python", "--prerelease":
		r.python = append(r.python, option{flag, value})
		return pythonVersion.MatchString(value)
	}
	// The rest name a registry. Two that differ leave it unknown which has the package.
	address := OtherRegistry(value)
	agrees := r.registry == "" || strings.HasPrefix(address+"/", r.registry+"/")
	r.registry = address
	return agrees && isAddress(value)
}

// choose takes the extras and the version from text, if it names the listed package.
func (r *request) choose(rt runtime, text string) bool {
	listed, named := packageParts.FindStringSubmatch(r.name), packageParts.FindStringSubmatch(text)
	if !rt.isName(text) || listed == nil || named == nil {
		return false
	}
	if listed[1] != named[1] && (rt.name == npx.name || listed[1] != pyproject.NormalName(named[1])) {
		return false
	}
	r.name = listed[1] + cmp.Or(named[2], listed[2]) + cmp.Or(named[3], listed[3])
	return true
}

func (rt runtime) cannotFollow(what, name string) error {
	const cause = "its listing gives %s the %s %q, which SayDo cannot follow"
	return kind.OutOfReachf(cause, rt.name, what, safetext.Excerpt(name, 60)).
		WithHint("if you trust the listing, give its command to `saydo verify` yourself")
}
