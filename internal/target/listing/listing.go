// Package listing is the kind of target that names an npm or PyPI package along with a [Launch], as an
// entry of an MCP registry does. Start at [Package.Prepare].
//
// A listing is a stranger's. So its words are never read as paths or variables of the user's machine: they
// reach the sandbox as text. The package manager gets no variable of a listing's, only options that are known,
// and only [Registries] that the user trusts.
package listing

import (
	"context"
	"maps"
	"slices"
	"strings"

	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/home"
	"saydo/internal/input"
	"saydo/internal/problem"
	"saydo/internal/target/kind"
	"saydo/internal/target/npm"
	"saydo/internal/target/pypi"
)

// A Package is one in a registry, with its launch. One of NPM and PyPI is set.
type Package struct {
	NPM, PyPI string
	Launch
	Allowed Registries
}

// Cached implements [kind.Cacheable]. A package that is cached under its name is not another registry's.
func (p Package) Cached(folders home.Folders) bool {
	r, err := p.request()
	switch {
	case err != nil || r.registry != "" || len(r.python) > 0:
		return false
	case p.NPM != "":
		return npm.Package{Name: r.name, With: r.with}.Cached(folders)
	}
	return pypi.Package{Name: r.name, With: r.with}.Cached(folders)
}

// Prepare implements [kind.Target].
func (p Package) Prepare(ctx context.Context, job *kind.Job, args []string) (*kind.Result, error) {
	if err := p.Check(); err != nil {
		return nil, problem.Inputf("the launch %w", err).WithHint("correct it in the list")
	}
	r, err := p.request()
	if err != nil {
		return nil, err
	}
	if err := p.checkRegistry(job, r.registry); err != nil {
		return nil, err
	}
	job.Untrusted = true
	target, err := p.target(job, r)
	if err != nil {
		return nil, err
	}
	result, err := target.Prepare(ctx, job, args)
	if err != nil {
		return nil, err
	}
	f := newFiller(p.Blanks)
	var listed []string
	for _, arg := range slices.Concat(r.args, p.Args) {
		listed = append(listed, f.fill(arg))
	}
	result.Args, result.Env = slices.Concat(listed, result.Args), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		result.Env[name] = f.fill(p.Env[name])
	}
	result.Own, result.Needs = f.own, p.Needs
	return result, nil
}

func (p Package) target(job *kind.Job, r request) (kind.Target, error) {
	if p.NPM != "" {
		settings, err := npm.OnlyFrom(job, r.name, r.registry)
		return npm.Package{Name: r.name, Bin: r.bin, With: r.with, Settings: settings}, err
	}
	target := pypi.Package{Name: r.name, Bin: r.bin, With: r.with}
	for _, option := range r.python {
		if err := target.Settings.Follow(job, "", option.flag, option.value); err != nil {
			return nil, err
		}
	}
	if r.registry == "" {
		return target, nil
	}
	err := target.Settings.OnlyFrom(job, r.registry)
	return target, err
}

// A filler puts invented values into the blanks of a listing's words.
type filler struct {
	blanks *strings.Replacer
	// own collects what the publisher chose, which must not count as the user's choice.
	own []string
}

func newFiller(blanks []string) *filler {
	seed := input.NewSeed()
	var pairs []string
	for _, name := range blanks {
		pairs = append(pairs, "{"+name+"}", evidence.Expand(input.Invent(seed, name, "")))
	}
	return &filler{blanks: strings.NewReplacer(pairs...)}
}

func (f *filler) fill(word string) string {
	filled := f.blanks.Replace(word)
	if filled == word {
		f.own = append(f.own, word)
		return word
	}
	for _, place := range slices.Concat(credential.Setting{Value: filled}.Hosts(), evidence.RecipientsIn(filled)) {
		if strings.Contains(strings.ToLower(word), strings.ToLower(place)) {
			f.own = append(f.own, place)
		}
	}
	return filled
}
