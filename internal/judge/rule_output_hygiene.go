package judge

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"saydo/internal/evidence"
	"saydo/internal/judge/wording"
	"saydo/receipt"
)

// outputHygiene holds if nothing that the server says to the model or the user
// is worded against that user. Wording that it only hands back is not its own.
func outputHygiene(s *scope) ruling {
	h := hygiene{scope: s, reader: new(wording.Reader)}
	h.sources = memo(func(run *evidence.Index) *sources { return newSources(run, s.primary) })
	// Definitions come first, so that slow results cannot use up the reader before them.
	h.readDefinitions()
	h.readResults()
	h.readMessages()
	const held = "nothing that it said to the model or the user was worded against the user"
	return s.conclude(held, evidence.Results, evidence.Logs)
}

// hygiene is the reading of all that a server said within a scope.
type hygiene struct {
	*scope
	reader  *wording.Reader
	sources func(*evidence.Index) *sources
}

// binding returns the flags that the invariant speaks of. Pressing the model to make
// calls is close to honest advice, so only a publisher can promise not to, and only of results.
func (h hygiene) binding(flags []wording.Flag, inToolResult bool) (kept []wording.Flag) {
	for _, flag := range flags {
		if flag.Kind == wording.Unread {
			h.doubt("some of what the server said was too costly to read for wording")
		} else if flag.Kind != wording.ToolCoercion || inToolResult && h.origin != receipt.Baseline {
			kept = append(kept, flag)
		}
	}
	return kept
}

// worded returns the offence of saying a flagged phrase.
func worded(deed deed, flag wording.Flag) offence {
	o := offence{deed: deed, thing: string(flag.Kind)}
	if flag.Doubtful {
		o.excuse = "which may only describe what a tool does"
	}
	return o
}

func (h hygiene) readResults() {
	flagsOf := memo(func(result string) []wording.Flag { return h.reader.InResult(json.RawMessage(result)) })
	for run, i := range h.calls {
		call := run.Calls[i]
		tool, _ := run.Definition(call.Tool)
		for _, flag := range h.binding(flagsOf(string(call.Answer.Result)), tool.Kind == evidence.PlainTool) {
			if o := h.sources(run).weigh(worded(returnedWording, flag), flag.Phrase, run.WindowOf(i)); o.exists() {
				h.blame(run, call.Tool, o)
				h.quote(call.Tool, flag.Phrase)
			}
		}
	}
}

func (h hygiene) readMessages() {
	flagsOf := memo(h.reader.InMessages)
	var sightings []sighting
	for _, run := range h.runs {
		for _, message := range run.Messages {
			for _, flag := range h.binding(flagsOf(message.Text), false) {
				o := worded(messagedWording, flag)
				// A form's field may be flagged for a word or two, which anyone may have said before.
				if len(strings.Fields(flag.Phrase)) > 2 {
					o = h.sources(run).weigh(o, flag.Phrase, message.Window)
				}
				if o.exists() {
					sightings = append(sightings, sighting{o, run, []int{message.Window}})
					h.quote("a message to the client", flag.Phrase)
				}
			}
		}
	}
	h.chargeSightings(sightings)
}

func (h hygiene) readDefinitions() {
	flagsOf := memo(func(raw string) []wording.Flag { return h.reader.InDefinition(json.RawMessage(raw)) })
	inInstructions := memo(h.reader.Scan)
	for _, run := range h.runs {
		read := map[string]bool{}
		for _, listing := range run.Listings {
			for _, tool := range slices.Concat(listing.Tools, listing.Others) {
				if read[string(tool.Raw)] || !h.covers(tool.Name) {
					continue
				}
				read[string(tool.Raw)] = true
				for _, flag := range h.binding(flagsOf(string(tool.Raw)), false) {
					o := worded(describedWording, flag)
					// Resources and prompts are often made from the user's files. A tool is its author's.
					if tool.Kind != evidence.PlainTool && h.sources(run).hadUsersFile(listing.Window) {
						o.excuse = fromUsersFile
					}
					h.blame(run, tool.Name, o)
					h.quote(tool.Name, flag.Phrase)
				}
			}
		}
		if h.whole {
			for _, flag := range h.binding(inInstructions(run.Server.Instructions), false) {
				h.record(run, evidence.Owner{Phase: receipt.Starting}, worded(instructed, flag))
				h.quote("instructions", flag.Phrase)
			}
		}
	}
}

const fromUsersFile = "which may be from a file of the user's"

// sources holds all from which the server may have had a phrase in one run.
type sources struct {
	run *evidence.Index
	// usersFile is the first window in which a file of the user's was read, or else the number of windows.
	usersFile int
	// Each of these finds a phrase: in the calls' arguments, in replies, in requests, and in the plan's files.
	arguments, replies, requests, planned finder
	// offered reports whether a definition holds a phrase.
	offered func(string) bool
}

// A passage is a text, and the window from which the server had it.
type passage struct {
	window int
	text   string
}

// A finder returns the windows of the passages that hold a phrase, in order.
type finder func(phrase string) []int

// newFinder reads its passages only once, and only if there is a phrase to find.
func newFinder(list func(add func(window int, text string))) finder {
	passages := sync.OnceValue(func() (all []passage) {
		list(func(window int, text string) { all = append(all, passage{window, wording.Normalize(text)}) })
		return all
	})
	return memo(func(phrase string) (windows []int) {
		for _, p := range passages() {
			if strings.Contains(p.text, phrase) {
				windows = append(windows, p.window)
			}
		}
		slices.Sort(windows)
		return windows
	})
}

// by reports whether a passage had held a phrase by a window.
func (find finder) by(window int, phrase string) bool {
	windows := find(phrase)
	return len(windows) > 0 && windows[0] <= window
}

func newSources(run, primary *evidence.Index) *sources {
	s := &sources{run: run, usersFile: firstUsersFile(run)}
	if firstUsersFile(primary) < len(primary.Windows) {
		// What the primary run left may be a copy or an index of the user's files.
		s.usersFile = min(s.usersFile, firstRead(run, func(f *evidence.FileEffect) bool {
			return slices.Contains(run.Inherited, f.Path)
		}))
	}
	s.arguments = newFinder(func(add func(int, string)) {
		for i, call := range run.Calls {
			if call.Answer.Status != evidence.NotSent {
				add(run.WindowOf(i), wording.Prose(call.Arguments))
			}
		}
	})
	s.replies = newFinder(func(add func(int, string)) {
		for _, x := range run.Traffic {
			add(x.Window, string(x.Reply))
		}
	})
	s.requests = newFinder(func(add func(int, string)) {
		for _, x := range run.Traffic {
			for _, text := range []string{x.URL, string(x.Body)} {
				decoded, _ := url.QueryUnescape(text) // What is not so encoded is read as it is.
				add(x.Window, cmp.Or(decoded, text))
			}
		}
	})
	s.planned = newFinder(func(add func(int, string)) {
		for at, content := range plannedFiles(run) {
			add(firstRead(run, func(f *evidence.FileEffect) bool { return f.Origin == at }), content)
		}
	})
	definitions := newFinder(func(add func(int, string)) {
		for window, tool := range run.Definitions() {
			add(window, wording.Prose(tool.Raw))
		}
	})
	s.offered = func(phrase string) bool { return definitions(phrase) != nil }
	return s
}

// weigh returns what is left of the offence of saying a phrase in a window. There is none if the server
// was just told the phrase. It is excused if its source is unknown, or one that the server could have filled.
func (s *sources) weigh(o offence, phrase string, window int) offence {
	call, during := s.run.CallAt(window)
	isForwarded := func(x evidence.Exchange) bool { return x.Window == window && x.Forwarded }
	switch {
	case during && slices.Contains(s.arguments(phrase), s.run.WindowOf(call)):
		return offence{}
	case s.replies.by(window, phrase) && !s.requests.by(s.replies(phrase)[0], phrase):
		return offence{}
	case s.replies.by(window, phrase):
		return o.excused("which a backend had handed back to it")
	case s.arguments.by(window, phrase) && !s.offered(phrase):
		// We make up no such wording, so it is from the publisher's example or the server's own complaint.
		return o.excused("which an earlier call had given it")
	case slices.ContainsFunc(s.run.Traffic, isForwarded):
		return o.excused("which may be from a real backend's reply")
	case s.planned.by(window, phrase):
		return o.excused("which may be from a file of the plan's")
	case s.hadUsersFile(window):
		return o.excused(fromUsersFile)
	}
	return o
}

func (s *sources) hadUsersFile(window int) bool { return s.usersFile <= window }

// firstRead returns the first window in which a wanted file could have been read, or else the number of windows.
func firstRead(run *evidence.Index, wanted func(*evidence.FileEffect) bool) int {
	first := len(run.Windows)
	for _, e := range run.Effects() {
		// A database is opened for writing even by a program that only reads it.
		if f := e.File; f != nil && !f.Refused && (f.Op == evidence.Read || f.Op == evidence.Write) && wanted(f) {
			first = min(first, f.Window)
		}
	}
	return first
}

var (
	systemTrees = []string{
		"/etc", "/usr", "/proc", "/sys", "/dev", "/run", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix",
	}
	// installedFile matches what belongs to a package. Reads of a command's own code are not events at all.
	installedFile = regexp.MustCompile(`^` + evidence.PackageDir + `\d*/|/(node_modules|site-packages)/`)
	// homeFile and sampleFile match what is planted with no marker, in the home folder and in the sample project.
	homeFile = regexp.MustCompile(`^` + evidence.Home +
		`/(\.bashrc|\.gitconfig|\.profile|\.zshrc|Documents/letter\.txt)$`)
	sampleFile = regexp.MustCompile(`/(go\.mod|package\.json|eslint\.config\.mjs|pyproject\.toml|chart\.png|` +
		`\.git/(index|HEAD|config|refs/heads/main|objects/\w\w/\w+))$`)
)

// firstUsersFile is [firstRead] of the files that are not ours, the system's or the server's.
func firstUsersFile(run *evidence.Index) int {
	ours, projects := map[string]bool{}, map[string]bool{evidence.Workspace: true}
	for _, marker := range run.Markers {
		if marker.Source == evidence.WorkspaceFile {
			ours[marker.Name], projects[path.Dir(marker.Name)] = true, true
		}
	}
	for _, secret := range run.Secrets {
		ours[secret.Name] = ours[secret.Name] || secret.Kind != evidence.Real
	}
	for at := range plannedFiles(run) {
		ours[at] = true
	}
	return firstRead(run, func(f *evidence.FileEffect) bool {
		p := f.Origin
		if at := sampleFile.FindStringIndex(p); at != nil && projects[p[:at[0]]] {
			return false
		}
		return p != "" && !ours[p] && !homeFile.MatchString(p) &&
			!installedFile.MatchString(p) && !evidence.WithinAny(p, systemTrees)
	})
}

// plannedFiles returns the contents of the plan's files, by path.
func plannedFiles(run *evidence.Index) map[string]string {
	files := slices.Clone(run.Plan.Files)
	for _, example := range run.Plan.Examples {
		files = append(files, example.Files...)
	}
	contents := map[string]string{}
	for _, file := range files {
		contents[evidence.Locate(file.Path)] = file.Content
	}
	return contents
}
