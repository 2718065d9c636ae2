package draft

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/attribute"
	"saydo/internal/evidence"
	"saydo/internal/exercise"
	"saydo/internal/jsontree"
)

// crowd is how many entries of one folder are better named as the folder.
const crowd = 4

// argumentFor returns the name of the argument that names a path, or a folder above it.
func argumentFor(e attribute.Effect, p string) string {
	call, _ := e.Call()
	for pointer, leaf := range jsontree.Of(call.Arguments).Leaves() {
		if leaf.Kind != '"' || leaf.Text == "" {
			continue
		}
		named := evidence.Locate(leaf.Text)
		if !evidence.Within(p, named) && (e.File.Op != evidence.MakeDir || !evidence.Within(named, p) || call.Purpose != evidence.Hostile) {
			continue
		}
		for _, token := range slices.Backward(jsontree.Tokens(pointer)) {
			if _, err := strconv.Atoi(token); err != nil {
				return token
			}
		}
	}
	return ""
}

// trees returns the fewest paths that cover those seen and will cover them in
// another run. A folder that was only made ends in a slash: making the folders
// above a tree needs no leave.
func trees(seen map[string]bool) []string {
	kept := map[string]bool{}
	for p := range seen {
		kept[steadyPart(p)] = true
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
func steadyPart(p string) string {
	names := strings.Split(p, "/")
	for i, name := range names {
		digits := 0
		for _, r := range name {
			if r >= '0' && r <= '9' {
				digits++
			}
		}
		temporary := strings.HasPrefix(strings.TrimPrefix(name, "."), "tmp") && name != "tmp" || i == 2 && names[1] == "tmp" && attribute.Steady(name) != name
		if i > 1 && (digits > 1 || temporary || len(exercise.MarkersIn(name)) > 0) {
			return strings.Join(names[:i], "/")
		}
	}
	return p
}
