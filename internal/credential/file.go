package credential

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

var (
	settingsName = regexp.MustCompile(`config|setting|(?:^|_)(?:conf|cfg|env|dotenv|ini|profiles?|properties)(?:_|$)`)
	// dataName names a file or a section that holds what tools are there to serve.
	dataName = word(`vault|store|data|dataset|db|database|notes?|memory|fixtures?|samples?|spec|openapi|swagger|schema`)
	listName = word(`vault|entries|items|records|rows|notes|logins|contacts|users|examples?|fixtures|samples`)

	lineEndings = strings.Fields(`.env .ini .cfg .conf .properties`)
	sectionLine = regexp.MustCompile(`^\[([^\]]+)\]$`)
	settingLine = regexp.MustCompile(`^(?:export +)?([A-Za-z_][\w.-]*)[ \t]*=[ \t]*` +
		`(?:"([^"]*)"|'([^']*)'|(.*?))(?:\s+#.*)?$`)
)

var (
	// shippedName names a file or a folder that comes with a program, and holds nobody's credentials.
	shippedName = word(`examples?|samples?|templates?|dist|demos?|mocks?|fixtures?|tests?|testdata|docs?|schemas?|` +
		`locales?|i18n|node_modules|(?:site|dist)_packages`)
	settingsFolder = regexp.MustCompile(`(?:^|/)(?:\.?(?:config|conf|settings)|\.config/[^/]+)$`)
	runControl     = regexp.MustCompile(`^\.[\w-]+rc(?:\.\w+)?$`)
	profileName    = word(`profiles?`)
)

// Unnamed returns the settings in a file that no setting names, going by its path below the user's folder.
// It is not sure of one whose name would suit data as well, as secrets.json and profiles.json do.
func Unnamed(file string, content func() string) (settings []Setting, sure bool) {
	base := path.Base(file)
	name := snake(strings.TrimSuffix(base, path.Ext(base)))
	switch {
	case shippedName.MatchString(snake(file)):
		return nil, false
	case settingsName.MatchString(snake(base)), runControl.MatchString(base):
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
		found.Values, found.Unsure = append(found.Values, in.Values...), append(found.Unsure, in.Unsure...)
		if len(in.Values) > len(in.Unsure) {
			found.Service = append(found.Service, in.Service...)
			owners[owner(member.Name)], allKnown = true, allKnown && len(in.Service) > 0
		}
	}
	// A file is judged as one credential, and the first service to get a key must not make the others strangers.
	if len(owners) > 1 && !allKnown {
		found.Service = []string{severalServices}
	}
	return found
}

// severalServices is the service of a file with keys for several, not all known. No host has this
// name, so a login with one of the keys is judged as one to a service that is unknown.
const severalServices = "several.invalid"

// genericWords lacks "token": one that stands beside a key or a password is often for another domain.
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

// parseSettings reads JSON, YAML, TOML, or lines of NAME=VALUE. It returns nil for anything else.
func parseSettings(ending, content string) (top map[string]any) {
	var err error
	switch ending {
	case ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh", ".md":
	case ".yaml", ".yml":
		err = yaml.Unmarshal([]byte(content), &top)
	case ".toml":
		err = toml.Unmarshal([]byte(content), &top)
	default:
		standard, notJSON := hujson.Standardize([]byte(content))
		if notJSON != nil {
			return parseLines(content, slices.Contains(lineEndings, ending))
		}
		err = json.Unmarshal(standard, &top)
	}
	if err != nil {
		return nil
	}
	return top
}

// parseLines reads an environment or INI file. Unless lenient, one line of another kind shows that it is neither.
func parseLines(content string, lenient bool) map[string]any {
	top := map[string]any{}
	section := top
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if match := settingLine.FindStringSubmatch(line); match != nil {
			section[match[1]] = match[2] + match[3] + match[4]
		} else if match := sectionLine.FindStringSubmatch(line); match != nil {
			section = map[string]any{}
			top[match[1]] = section
		} else if !lenient && line != "" && line[0] != '#' && line[0] != ';' {
			return nil
		}
	}
	return top
}
