package target

import (
	"path/filepath"

	"saydo/internal/home"
)

// Cached reports whether spec pins a package that a contained run would find in
// the cache, and so install nothing for. It writes nothing and uses no network.
func Cached(spec Spec, folders home.Folders) bool {
	var s source
	var err error
	if spec.NPM != "" {
		s, err = parseNPM(spec.NPM)
	} else {
		s, err = parsePyPI(spec.PyPI, spec.With)
	}
	if err != nil || s.pinned() == "" {
		return false
	}
	r := &resolver{Options: Options{Home: folders}}
	e := r.cached(filepath.Join(r.packagesDir(), s.shelf(), s.key(s.pinned())))
	return e != nil && !e.Unbuilt
}
