package harness

import (
	"encoding/json"
	"net/url"
	"path"
	"path/filepath"
	"slices"

	"saydo/internal/evidence"
)

// roots returns the folders that the client offers. Some servers take them in
// place of those that they were given, so they are never wider than those.
func (w *world) roots() (roots []string) {
	if len(w.grant.Folders) == 0 && !w.grant.configured {
		return []string{w.site.toServer(evidence.Workspace)}
	}
	for _, at := range w.grant.Folders {
		if !slices.Contains(w.grant.onHost, at) {
			at = w.site.toServer(at)
		}
		roots = append(roots, at)
	}
	return roots
}

// listRoots returns the answer to roots/list.
func listRoots(folders []string) json.RawMessage {
	type root struct {
		URI  string `json:"uri"`
		Name string `json:"name"`
	}
	roots := []root{}
	for _, folder := range folders {
		uri := url.URL{Scheme: "file", Path: filepath.ToSlash(folder)}
		roots = append(roots, root{URI: uri.String(), Name: path.Base(uri.Path)})
	}
	answer, _ := json.Marshal(map[string][]root{"roots": roots}) // Strings always marshal.
	return answer
}
