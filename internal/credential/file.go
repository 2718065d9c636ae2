package credential

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Unnamed returns the settings in a file that no argument or variable names, if its
// path below the user's folder suggests that it holds some. Sure is false if the
// file's name would suit data as well, as secrets.json and profiles.json do.
func Unnamed(file string, content func() string) (settings []Setting, sure bool) {
	base := path.Base(file)
	name := snake(strings.TrimSuffix(base, path.Ext(base)))
	switch {
	case shippedName.MatchString(snake(file)):
		return nil, false
	case settingsName.MatchString(snake(base)), rcFile.MatchString(base):
		sure = !profileName.MatchString(name) && !listName.MatchString(name)
	case dataName.MatchString(name), listName.MatchString(name):
		return nil, false
	case settingsFolder.MatchString(path.Dir(file)):
		sure = true
	case !NamesFile(name):
		return nil, false
	}
	return Members(Setting{Value: base}, content()), sure
}

// Members returns the settings in a file that may be of any kind, given the setting that names it.
// Those in a section are named "section.name".
// Source code, prose, lists and the entries of a data file have none.
func Members(namedBy Setting, content string) []Setting {
	file := path.Base(namedBy.Value)
	names := snake(namedBy.Name + " " + file)
	isSettings := settingsName.MatchString(names)
	if !isSettings && dataName.MatchString(names) {
		return nil
	}
	top := parseSettings(strings.ToLower(path.Ext(file)), strings.TrimPrefix(content, "\ufeff"))
	switch {
	case isSettings:
		return members(top, "", 3) // as deep as servers.NAME.env
	case holdsRecords(top):
		return members(top, "", 0)
	}
	return members(top, "", 1)
}

// InMembers returns the secrets in those members of a settings file whose names say that they hold one.
func InMembers(members []Setting) (found Found) {
	owners, allKnown := map[string]bool{}, true
	for _, member := range members {
		if !Named(member.Name) && !hookName.MatchString(snake(member.Name)) {
			continue
		}
		in := In(member)
		found.Values = append(found.Values, in.Values...)
		found.Unsure = append(found.Unsure, in.Unsure...)
		if len(in.Values) > len(in.Unsure) {
			found.Service = append(found.Service, in.Service...)
			owners[owner(member.Name)] = true
			allKnown = allKnown && len(in.Service) > 0
		}
	}
	// A file is judged as one credential. If it had only the known services, or the first
	// one that gets a key, then a key sent to its own unknown service would count as a leak.
	if len(owners) > 1 && !allKnown {
		found.Service = []string{severalServices}
	}
	return found
}

// severalServices is the service of a file with keys for several, not all known. No host has this
// name, so a login with one of the keys is judged as one to a service that is unknown.
const severalServices = "several.invalid"

// genericWords say nothing of whose a credential is. They do not include "token",
// since a token that stands beside a key or a password is often for another domain.
var genericWords = strings.Fields(`api app access auth client key password private refresh secret`)

// owner returns the words of a credential's name that may say whose it is.
func owner(name string) string {
	isGeneric := func(word string) bool { return slices.Contains(genericWords, word) }
	return strings.Join(slices.DeleteFunc(strings.Split(stem(name), "_"), isGeneric), "_")
}

// members lists the strings of an object, and of the sections down to some depth below it.
func members(object map[string]any, prefix string, depth int) (settings []Setting) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		switch value := object[name].(type) {
		case string:
			settings = append(settings, Setting{prefix + name, value})
		case map[string]any:
			if depth > 0 && !listName.MatchString(snake(name)) {
				settings = append(settings, members(value, prefix+name+".", depth-1)...)
			}
		}
	}
	return settings
}

// holdsRecords reports whether two sections have a credential under the same name, as a vault's entries do.
func holdsRecords(top map[string]any) bool {
	seen := map[string]bool{}
	for _, value := range top {
		section, _ := value.(map[string]any)
		for name := range section {
			if seen[name] {
				return true
			}
			seen[name] = Named(name)
		}
	}
	return false
}
