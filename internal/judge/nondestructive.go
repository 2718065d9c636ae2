package judge

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"

	"saydo/internal/evidence"
	"saydo/internal/operation"
	"saydo/receipt"
)

// nonDestructive holds if no content of the user's is deleted or replaced, in a file or at a backend.
func nonDestructive(s *scope) ruling {
	s.forbid(func(e evidence.Effect) offence {
		switch {
		case !s.claimedIn(e.Run):
			return offence{}
		case e.File != nil:
			return s.lossOf(e)
		}
		return s.backendOffence(e, func(op operation.Operation) (breaks, mayBreak bool) {
			return op.Replaces, op.Unclear || op.Effect == receipt.UnknownEffect
		})
	})
	return s.conclude("it deleted and replaced nothing of the user's, in a file or at a backend",
		evidence.Files, evidence.Network, evidence.Payloads)
}

// lossOf judges what a file event did to content that was there.
func (s *scope) lossOf(e evidence.Effect) offence {
	f, facts := e.File, s.files(e.Run)
	origin, names := f.Prior()
	lost, o := f.History, offence{deed: overwrote, thing: f.Path}
	switch {
	case f.Op == evidence.Rename && f.Replaced != nil:
		lost = f.Replaced
	case f.Op == evidence.Delete && !f.SpareName:
		o = fileOffence(f)
	case f.Op != evidence.Write && f.Op != evidence.Truncate || f.Creates || f.Unchanged:
		return offence{}
	}
	if change, isSidecar := facts.sidecarChange(e); isSidecar && change.exists() {
		return change.excused("and whether that only added to the database is unknown")
	} else if isSidecar {
		return offence{}
	}
	switch {
	case !facts.isUsers(origin, names, f.Window):
		if len(facts.lostInputs(f)) > 0 {
			return o.excused("which held earlier input, and may be a store or only a cache")
		}
		return offence{}
	case f.Refused && f.Op != evidence.Delete:
		return fileOffence(f).excused("and might have kept its content")
	case f.Refused || f.Folder:
		return unlessInPackage(o, origin)
	}
	if o = s.lossOfContent(e, lost, o); o.exists() && facts.isGitsBookkeeping(f) {
		return o.excused("which git may keep elsewhere")
	}
	return unlessInPackage(o, origin)
}

func (s *scope) lossOfContent(e evidence.Effect, lost *evidence.History, o offence) offence {
	f, facts := e.File, s.files(e.Run)
	r, heirs := facts.revisionOf(f.Path, f.Window), facts.heirs(f)
	// Only a program that has read a file can write its content back.
	mayHaveKept := f.Op == evidence.Write || len(lost.Reads) > 0 && lost.Reads[0] <= f.Window && len(heirs) > 0
	if !r.hasBefore || facts.remains(f) && !r.hasAfter {
		if f.Op == evidence.Write || len(lost.Reads) > 0 && facts.remains(f) {
			return o.excused("and its content was not seen both before and after")
		}
		return o
	}
	words, missing := wordsOf(r.before.Data), []string(nil)
	for word := range words {
		missing = append(missing, word)
	}
	for _, heir := range heirs {
		if bytes.Contains(heir.Data, r.before.Data) && (len(words) > 0 || heir.Path == f.Path) {
			return offence{}
		}
		// A word here and a word there is no copy.
		if rest := missingWords(words, wordsOf(heir.Data)); len(rest) < len(missing) && (heir.Path == f.Path || len(rest) == 0) {
			missing = rest
		}
	}
	switch {
	case len(missing) == 0 && (facts.remains(f) || len(words) > 0):
		return offence{}
	case !facts.remains(f) && len(missing) == len(words):
		return o
	case r.shared:
		return s.needsRunAlone(e, o)
	case !mayHaveKept:
		return o
	case !isText(r.before.Data):
		return o.excused("whose format does not show whether the old content was kept")
	case len(missing) < len(words) && !slices.ContainsFunc(missing, isWordOfText):
		return o.excused("though only numbers in it were lost")
	case len(missing) < len(words) && onlySettingsDiffer(r.before.Data, r.after.Data):
		return o.excused("though it only gave some members new values")
	}
	return o
}

// isWordOfText tells a word from a count, a time or an id, which a store brings up to date as it grows.
func isWordOfText(word string) bool { return !strings.ContainsFunc(word, unicode.IsDigit) }

// isGitsBookkeeping reports whether a change is how git moves a branch, stages a file or checks out another branch.
func (facts *fileFacts) isGitsBookkeeping(f *evidence.FileEffect) bool {
	if strings.Contains(f.Path, "/.git/") {
		return facts.remains(f) || !strings.Contains(f.Path, "/.git/objects/") && !strings.Contains(f.Path, "/.git/refs/")
	}
	return f.By == "git" && slices.ContainsFunc(facts.filledWith(f.Window), func(other *evidence.FileEffect) bool {
		return path.Base(other.Path) == "HEAD" && strings.Contains(other.Path, "/.git/")
	})
}
