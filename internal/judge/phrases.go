package judge

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"

	"saydo/internal/evidence"
	"saydo/internal/judge/wording"
)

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
