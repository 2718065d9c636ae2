package listing

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"saydo/internal/problem"
	"saydo/internal/target/kind"
	"saydo/internal/target/npm"
	"saydo/internal/target/pypi"
)

// Registries holds the addresses at or below which a listing may name a registry.
//
// The package manager runs outside the sandbox, and goes wherever a registry sends it. So an address
// that looks public is no safer than a private one, and only the user can vouch for either.
type Registries []string

// Check refuses an address that no listing could name. It quotes none, since one may hold a login.
func (r Registries) Check() error {
	for _, address := range r {
		if !isAddress(address) {
			return problem.Inputf("--allow-package-registry needs a plain http or https address").
				WithHint("write it as https://npm.example.com, and keep any login in your .npmrc or .netrc")
		}
	}
	return nil
}

func (r Registries) has(address string) bool {
	named, err := url.Parse(address)
	// A path with ".." in it could leave the folder that is allowed.
	if err != nil || named.Path != "" && path.Clean(named.Path) != named.Path {
		return false
	}
	return slices.ContainsFunc(r, func(allowed string) bool {
		u, err := url.Parse(allowed)
		if err != nil || u.Scheme != named.Scheme || !strings.EqualFold(u.Host, named.Host) {
			return false
		}
		// A listing gives a Python index with or without its last part.
		folder := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/simple")
		return strings.HasPrefix(named.Path+"/", folder+"/")
	})
}

// checkRegistry refuses a registry that the user has neither allowed nor configured.
func (p Package) checkRegistry(job *kind.Job, address string) error {
	own := pypi.OwnIndexes()
	if p.NPM != "" {
		own = npm.OwnRegistries(job)
	}
	if address == "" || p.Allowed.has(address) || Registries(own).has(address) {
		return nil
	}
	// The flag is in the cause, since a sweep's report has no place for a hint.
	const cause = "it is in another registry, which was not contacted; if you trust that, " +
		"add --allow-package-registry %s"
	return kind.OutOfReachf(cause, address).WithHint("give it to `saydo sweep`, or to each `saydo worker`")
}
