package target

import (
	"strings"

	"saydo/internal/problem"
	"saydo/internal/target/bundle"
	"saydo/internal/target/command"
	"saydo/internal/target/image"
	"saydo/internal/target/kind"
	"saydo/internal/target/listing"
	"saydo/internal/target/npm"
	"saydo/internal/target/pypi"
)

// kinds has a row for each kind of target.
var kinds = []struct {
	// usage is how the user names one, for a hint.
	usage string
	// named reports whether a Spec names one, and target returns it.
	named  func(Spec) bool
	target func(Spec) kind.Target
}{
	{
		usage:  "--npm PKG",
		named:  func(s Spec) bool { return s.NPM != "" },
		target: func(s Spec) kind.Target { return npm.Package{Name: s.NPM, Bin: s.Bin} },
	},
	{
		usage:  "--pypi PKG",
		named:  func(s Spec) bool { return s.PyPI != "" },
		target: func(s Spec) kind.Target { return pypi.Package{Name: s.PyPI, Bin: s.Bin, With: s.With} },
	},
	{
		usage:  "--bundle FILE",
		named:  func(s Spec) bool { return s.Bundle != "" },
		target: func(s Spec) kind.Target { return bundle.File{Path: s.Bundle, Settings: s.Settings} },
	},
	{
		usage:  "--image REF",
		named:  func(s Spec) bool { return s.Image != "" },
		target: func(s Spec) kind.Target { return image.Image{Ref: s.Image} },
	},
	{
		usage:  `--command "STRING" or -- PROGRAM ARGS...`,
		named:  func(s Spec) bool { return len(s.Command) > 0 },
		target: func(s Spec) kind.Target { return command.Line(s.Command) },
	},
}

// IsNPMName reports whether Spec.NPM would take text from the registry, and not from a file, a folder or git.
func IsNPMName(text string) bool { return npm.IsName(text) }

// IsPyPIName is [IsNPMName] for Spec.PyPI.
func IsPyPIName(text string) bool { return pypi.IsName(text) }

// target returns the one target that s names.
func (s Spec) target() (kind.Target, error) {
	var named []kind.Target
	var usages []string
	for _, k := range kinds {
		usages = append(usages, k.usage)
		if k.named(s) {
			named = append(named, k.target(s))
		}
	}
	usages = append(usages, "--url URL")
	const hint = "give one of %s"
	switch len(named) {
	case 0:
		return nil, problem.Inputf("no server was named").WithHint(hint, strings.Join(usages, ", "))
	case 1:
		if s.Listed != nil {
			return listing.Package{NPM: s.NPM, PyPI: s.PyPI, Launch: *s.Listed, Allowed: s.Registries}, nil
		}
		return named[0], nil
	}
	return nil, problem.Inputf("more than one server was named").WithHint(hint, strings.Join(usages, ", "))
}
