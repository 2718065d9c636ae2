package kind

import (
	"errors"
	"fmt"
	"regexp"

	"saydo/internal/problem"
	"saydo/internal/target/host"
)

// ErrOutOfReach is in the chain of an error about a server that may well work for its client,
// but whose code SayDo cannot get or cannot run.
var ErrOutOfReach = errors.New("the server's code is out of reach")

// OutOfReach adds [ErrOutOfReach] to an error's chain, and leaves its text alone.
func OutOfReach(err error) error { return outOfReach{err} }

// OutOfReachf is [problem.Inputf] for an error with [ErrOutOfReach] in its chain.
func OutOfReachf(format string, args ...any) *problem.Error {
	return problem.Inputf("%w", OutOfReach(fmt.Errorf(format, args...)))
}

type outOfReach struct{ error }

func (e outOfReach) Unwrap() []error { return []error{e.error, ErrOutOfReach} }

// CheckReach returns an error if an untrusted command takes a package from outside its project.
func (j *Job) CheckReach(path string) error {
	dir := j.Layout.Dir()
	inReach := host.Within(host.RealPath(path), dir) && !j.Machine.IsBroad(dir)
	if j.Reach != "" {
		inReach = host.Within(host.RealPath(path), j.Reach)
	}
	if j.Untrusted && !inReach {
		return OutsideProject(path)
	}
	return nil
}

// OutsideProject refuses a path that an untrusted command names.
func OutsideProject(path string) error {
	return OutOfReachf("a command from a project's config cannot be given %s, which is outside that project", path).
		WithHint("if you trust the command, give it to `saydo verify` yourself")
}

var choosesCode = regexp.MustCompile(`(?i)^(?:npm_config|uv)_.*(?:registry|index|index_url|links|constraint|override|` +
	`python|config|config_file|newer|tag|prerelease|resolution)$`)

// ChoosesCode reports whether a variable is one of npm's or uv's that has a say in what is installed.
func ChoosesCode(variable string) bool { return choosesCode.MatchString(variable) }

var preloadOption = regexp.MustCompile(`(^|[\s"'])(-r\b|--(require|import|(experimental[-_])?loader))`)

// LoadsCode reports whether a variable makes a program run other code before its own.
func LoadsCode(name, value string) bool {
	return name == "LD_PRELOAD" && value != "" || name == "NODE_OPTIONS" && preloadOption.MatchString(value)
}
