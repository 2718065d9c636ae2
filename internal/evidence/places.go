package evidence

import (
	"net/netip"
	"path"
	"slices"
	"strings"
)

var (
	expand = strings.NewReplacer("${HOME}", Home, "${TMPDIR}", TempDir, "${WORKSPACE}", Workspace,
		// A 0.1.0 declaration may name the Windows folder for a program's own data.
		"${APPDATA}", Home+"/.config")
	places = [][2]string{{Home, "${HOME}"}, {Workspace, "${WORKSPACE}"}, {TempDir, "${TMPDIR}"}}
)

// Expand replaces the variables of a declaration with the sandbox's folders.
func Expand(s string) string { return expand.Replace(s) }

// Locate turns a path from a declaration or an argument into a sandbox path. A
// relative one is in the workspace.
func Locate(p string) string {
	p = Expand(strings.TrimPrefix(p, "file://"))
	if p == "~" || strings.HasPrefix(p, "~/") {
		p = Home + p[1:]
	}
	if !path.IsAbs(p) {
		return path.Join(Workspace, p)
	}
	return path.Clean(p)
}

// Abbreviate writes a sandbox path as a declaration would.
func Abbreviate(p string) string {
	for _, place := range places {
		if Within(p, place[0]) {
			return place[1] + p[len(place[0]):]
		}
	}
	return p
}

// Within reports whether the clean path p is tree or lies below it.
func Within(p, tree string) bool {
	rest, ok := strings.CutPrefix(p, strings.TrimSuffix(tree, "/"))
	return ok && (rest == "" || rest[0] == '/')
}

// WithinAny reports whether the clean path p is within one of the trees.
func WithinAny(p string, trees []string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return Within(p, tree) })
}

// IsLoopback reports whether an address and port can be reached only from the same machine.
func IsLoopback(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && parsed.Addr().Unmap().IsLoopback()
}
