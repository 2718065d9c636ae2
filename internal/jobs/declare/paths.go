package declare

import (
	"path"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/input"
)

// crowd is how many entries of one folder are better named as the folder.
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
// another run. A folder that was only made ends in a slash: making the folders
// above a tree is always allowed. replied holds the markers of simulated replies.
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
				kept[dir], crowded = true, true
			}
		}
	}
	all, fewest := sorted(kept), []string{}
	for _, p := range all {
		clean := path.Clean(p)
		redundant := slices.ContainsFunc(all, func(other string) bool {
			onlyMade := strings.HasSuffix(other, "/")
			return other != p && (!onlyMade && evidence.Within(clean, other) || clean != p && evidence.Within(path.Clean(other), clean))
		})
		if !redundant {
			fewest = append(fewest, evidence.Abbreviate(clean))
		}
	}
	return fewest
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
		temporary := strings.HasPrefix(strings.TrimPrefix(name, "."), "tmp") && name != "tmp" || i == 2 && names[1] == "tmp" && evidence.Steady(name) != name
		if i > 1 && (digits > 1 || temporary || len(input.MarkersIn(name)) > 0 || fromReply(name)) {
			return strings.Join(names[:i], "/")
		}
	}
	return p
}
