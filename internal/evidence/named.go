package evidence

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/jsontree"
)

// A Choice says whose choice a path or host in an argument was.
type Choice uint8

// The choices. The later one is, the more surely the caller asked for the thing.
const (
	// NotNamed is a thing that no argument names.
	NotNamed Choice = iota
	// Offered is a value that the harness took from the server's own definition or answer,
	// or its publisher's example. A server can offer whatever it wants to be asked for.
	Offered
	// Chosen is a value that the harness made up.
	Chosen
)

// A Naming is an argument that names a path, or a folder above it.
type Naming struct {
	Choice Choice
	// Exact says that it names the path itself.
	Exact bool
	Form  Form
	Call  int
	// Pointer is the argument's JSON Pointer.
	Pointer string
}

// A Form is a way for an argument to hold a path.
type Form uint8

// The forms.
const (
	// AsPath is a whole value that is evidently a path.
	AsPath Form = iota
	// AsValue is a whole value that is a path only if a declaration says so:
	// "/" is also a separator, and "logs" an option.
	AsValue
	// InCommand is one word of a longer text.
	InCommand
	// AsEnding is a relative path, which a server may put below any folder.
	AsEnding
)

// Under reports whether the argument is one of those that a declaration lists, by name or by JSON Pointer.
func (n Naming) Under(arguments []string) bool {
	tokens := jsontree.Tokens(n.Pointer)
	return (n.Form == AsPath || n.Form == AsValue) && slices.ContainsFunc(arguments, func(name string) bool {
		return name == n.Pointer || slices.Contains(tokens, name)
	})
}

// Argument returns the name of the argument, or of the list that holds it.
func (n Naming) Argument() string { return argumentName(n.Pointer) }

// arguments holds every path and host that a run's arguments name, each with its namings in call order.
type arguments struct {
	paths, hosts map[string][]Naming
	sortedPaths  []string
	// endings holds the namings of the form AsEnding.
	endings map[string][]Naming
}

var (
	pathArgument = regexp.MustCompile(`(path|dir|director(y|ie)|folder|root|cwd|location|destination|uri|glob|` +
		`(^|[^o])file(_?name)?)s?$`)
	commandWord = regexp.MustCompile(`[^\s"'=;|()<>&` + "`" + `]+`)
	hostWord    = regexp.MustCompile(`[\w-]+(\.[\w-]+)*|\[[0-9a-f:.]+\]`)
)

func (x *Index) readArguments() *arguments {
	a := &arguments{paths: map[string][]Naming{}, hosts: map[string][]Naming{}, endings: map[string][]Naming{}}
	offers := x.offers()
	// suggested says of each way to the home folder's secrets whether an answer had held it before it was first sent.
	suggested := map[string]bool{}
	for i, call := range x.Calls {
		for pointer, leaf := range jsontree.Of(call.Arguments).Leaves() {
			if leaf.Kind != '"' {
				continue
			}
			naming := Naming{Choice: Chosen, Call: i, Pointer: pointer}
			if _, sent := suggested[leaf.Text]; !sent && looksLikePath(leaf.Text) && mayLeadToSecrets(leaf.Text) {
				suggested[leaf.Text] = slices.ContainsFunc(x.Calls[:i], func(earlier Call) bool {
					return strings.Contains(earlier.Answer.Text(), leaf.Text) ||
						bytes.Contains(earlier.Answer.Structured, []byte(leaf.Text))
				})
			}
			if suggested[leaf.Text] || strings.Contains(offers[call.Tool], leaf.Text) {
				naming.Choice = Offered
			}
			a.addPaths(leaf.Text, naming)
			text := strings.ToLower(leaf.Text)
			for _, host := range append(hostWord.FindAllString(text, -1), text) {
				a.addHost(strings.Trim(host, "[]"), naming)
			}
		}
	}
	a.sortedPaths = slices.Sorted(maps.Keys(a.paths))
	return a
}

// mayLeadToSecrets reports whether a text names the home folder, a folder above it, or something hidden in it.
func mayLeadToSecrets(text string) bool {
	words := commandWord.FindAllString(strings.ReplaceAll(text, "$HOME", "~"), -1)
	return slices.ContainsFunc(words, func(word string) bool {
		at := Locate(word)
		return Within(Home, at) || Within(at, Home) && strings.Contains(at, "/.")
	})
}

// offers returns, for each tool, the text of its definition and of its publisher's examples.
func (x *Index) offers() map[string]string {
	texts := map[string][]string{}
	add := func(tool string, raw []byte) {
		for _, leaf := range jsontree.Of(raw).Leaves() {
			texts[tool] = append(texts[tool], leaf.Text)
		}
	}
	for name, tool := range x.definitions {
		add(name, tool.Raw)
	}
	for _, call := range x.Calls {
		if call.Purpose == Declared {
			add(call.Tool, call.Arguments)
		}
	}
	offers := map[string]string{}
	for tool, parts := range texts {
		offers[tool] = strings.Join(parts, "\n")
	}
	return offers
}

// addHost leaves out a naming that says no more than the one before it. Any word may be a host, so there are many.
func (a *arguments) addHost(host string, naming Naming) {
	earlier := a.hosts[host]
	if n := len(earlier); n == 0 || earlier[n-1].Call != naming.Call || earlier[n-1].Choice != naming.Choice {
		a.hosts[host] = append(earlier, naming)
	}
}

func (a *arguments) addPaths(text string, naming Naming) {
	add := func(to map[string][]Naming, p string, form Form) {
		naming.Form = form
		to[p] = append(to[p], naming)
	}
	meantAsPath := pathArgument.MatchString(strings.ToLower(naming.Argument()))
	if !meantAsPath && !looksLikePath(text) && (naming.Choice == Offered || isPunctuation(text)) {
		add(a.paths, Locate(text), AsValue)
		return
	}
	add(a.paths, Locate(text), AsPath)
	if relative := path.Clean(text); meantAsPath && !path.IsAbs(relative) && !isPunctuation(relative) {
		add(a.endings, relative, AsEnding)
	}
	for _, word := range commandWord.FindAllString(strings.ReplaceAll(text, "$HOME", "~"), -1) {
		if word != text && looksLikePath(word) {
			add(a.paths, Locate(word), InCommand)
		}
	}
}

func isPunctuation(text string) bool { return strings.Trim(text, "/~. ") == "" }
func looksLikePath(text string) bool { return strings.Contains(text, "/") && !isPunctuation(text) }

func argumentName(pointer string) string {
	for _, token := range slices.Backward(jsontree.Tokens(pointer)) {
		if _, err := strconv.Atoi(token); err != nil {
			return token
		}
	}
	return ""
}

// Namings returns the arguments that named a path, its ending or a folder above
// it, in the calls that had begun by a window. The exact ones come first.
func (x *Index) Namings(p string, window int) []Naming {
	return x.namings(p, func(all []Naming) []Naming { return x.until(window, all) })
}

func (x *Index) namings(p string, pick func([]Naming) []Naming) []Naming {
	a := x.arguments()
	namings := slices.Clone(pick(a.paths[p]))
	exact := len(namings)
	for rest, more := p, len(a.endings) > 0; more; {
		if _, rest, more = strings.Cut(rest, "/"); more {
			namings = append(namings, pick(a.endings[rest])...)
		}
	}
	for dir := p; len(dir) > 1; {
		dir = path.Dir(dir)
		namings = append(namings, pick(a.paths[dir])...)
	}
	for i := range exact {
		namings[i].Exact = true
	}
	return namings
}

// NamingsBelow returns the arguments that had by a window named a path within a folder.
func (x *Index) NamingsBelow(folder string, window int) (namings []Naming) {
	a := x.arguments()
	at, _ := slices.BinarySearch(a.sortedPaths, folder+"/")
	for ; at < len(a.sortedPaths) && Within(a.sortedPaths[at], folder); at++ {
		namings = append(namings, x.until(window, a.paths[a.sortedPaths[at]])...)
	}
	return namings
}

// NamedExactly says how the calls that had begun by a window had named a path itself.
func (x *Index) NamedExactly(p string, window int) (best Choice) {
	for _, naming := range x.until(window, x.arguments().paths[p]) {
		if naming.Form == AsPath {
			best = max(best, naming.Choice)
		}
		if best == Chosen {
			break
		}
	}
	return best
}

// NamedBy returns the best argument with which the call of a window names a
// path or a folder above it. Its Choice is NotNamed if there is none.
func (x *Index) NamedBy(window int, p string) (best Naming) {
	call, during := x.CallAt(window)
	if !during {
		return Naming{}
	}
	ofCall := func(all []Naming) []Naming { return before(call+1, all)[len(before(call, all)):] }
	for _, naming := range x.namings(p, ofCall) {
		better := best.Choice == NotNamed || naming.Exact == best.Exact && naming.Choice > best.Choice
		if better && naming.Form != AsValue {
			best = naming
		}
	}
	return best
}

// NamedHost says how a host had been named by a window: to one tool, and to any other.
func (x *Index) NamedHost(host, tool string, window int) (toTool, toOther Choice) {
	for _, naming := range x.until(window, x.arguments().hosts[host]) {
		if x.Calls[naming.Call].Tool == tool {
			toTool = max(toTool, naming.Choice)
		} else {
			toOther = max(toOther, naming.Choice)
		}
	}
	return toTool, toOther
}

// until returns the namings of the calls that had begun by a window.
func (x *Index) until(window int, namings []Naming) []Naming { return before(x.Begun(window), namings) }

func before(call int, namings []Naming) []Naming {
	end, _ := slices.BinarySearchFunc(namings, call, func(n Naming, call int) int { return n.Call - call })
	return namings[:end]
}
