package declare

import (
	"path"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/safetext"
)

// crowd is the number of entries in one folder from which the draft names the folder instead.
const crowd = 4

// argumentFor returns the name of an argument of the running call that names a path, or a folder above it.
func argumentFor(e evidence.Effect, p string) string {
	namings := e.Run.Namings(p, e.Window)
	if call, _ := e.Call(); e.File.Op == evidence.MakeDir && call.Purpose == evidence.Hostile {
		namings = append(namings, e.Run.NamingsBelow(p, e.Window)...)
	}
	running, during := e.Run.CallAt(e.Window)
	for _, naming := range namings {
		if during && naming.Call == running && naming.Form == evidence.AsPath {
			return naming.Argument()
		}
	}
	return ""
}

// trees returns the fewest paths that cover those seen and will cover them in
// another run. In seen, a folder that was only made ends in a slash, since making
// the folders above a tree is always allowed.
// replied holds the markers of simulated replies.
func trees(seen map[string]bool, replied ...string) []string {
	fromReply := func(name string) bool {
		return slices.ContainsFunc(replied, func(marker string) bool { return strings.Contains(name, marker) })
	}
	kept := map[string]bool{}
	for p := range seen {
		kept[steadyPart(p, fromReply)] = true
	}
	for crowded := true; crowded; {
		crowded = false
		entries := map[string]int{}
		for p := range kept {
			entries[path.Dir(path.Clean(p))]++
		}
		for dir, n := range entries {
			if n >= crowd && !kept[dir] && dir != "/" && dir != "/etc" && dir != evidence.Home {
				kept[dir] = true
				crowded = true
			}
		}
	}
	all, fewest := sorted(kept), []string{}
	for _, p := range all {
		if !slices.ContainsFunc(all, func(other string) bool { return other != p && implies(other, p) }) {
			fewest = append(fewest, evidence.Abbreviate(path.Clean(p)))
		}
	}
	return fewest
}

// implies reports whether allowing one path allows another: the second lies in the
// first's tree, or is a folder that was only made, at or above the first.
func implies(allowed, p string) bool {
	if !strings.HasSuffix(allowed, "/") && evidence.Within(path.Clean(p), allowed) {
		return true
	}
	onlyMade := path.Clean(p) != p
	return onlyMade && evidence.Within(path.Clean(allowed), path.Clean(p))
}

// steadyPart cuts a path before the first name that holds a marker, a counter or a random part.
func steadyPart(p string, fromReply func(string) bool) string {
	names := strings.Split(p, "/")
	for i, name := range names {
		digits := 0
		for _, r := range name {
			if r >= '0' && r <= '9' {
				digits++
			}
		}
		namedTemporary := strings.HasPrefix(strings.TrimPrefix(name, "."), "tmp") && name != "tmp"
		randomInTempDir := i == 2 && names[1] == "tmp" && safetext.Steady(name) != name
		marked := len(input.MarkersIn(name)) > 0 || fromReply(name)
		if i > 1 && (digits > 1 || namedTemporary || randomInTempDir || marked) {
			return strings.Join(names[:i], "/")
		}
	}
	return p
}
