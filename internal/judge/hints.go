package judge

import (
	"path"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/judge/operation"
	"saydo/receipt"
)

// The rules for the two hints of a tool's annotations, read-only and non-destructive, share what is here.

// noOffence stands for an effect that has been examined, and breaks no hint.
var noOffence = new(offence)

// forbidByHint is [scope.forbid] for a hint. Its rule has no parameters, so what find sees
// in an effect is the same for every tool, and is worked out once.
func (s *scope) forbidByHint(find func(evidence.Effect) offence) {
	claimed, known := memo(s.claimedIn), s.hintOffences(s.Type)
	s.forbidAt(func(i int) offence {
		if !claimed(s.effects[i].Run) {
			return offence{}
		}
		if known[i] == nil {
			known[i] = noOffence
			if found := find(s.effects[i]); found.exists() {
				if found.excuse == "" && s.maySaveNewToken(s.effects[i]) {
					found = found.excused("which holds its credential, and it had got a new token")
				}
				known[i] = new(found)
			}
		}
		if known[i].baselineOnly && s.origin == receipt.Publisher {
			return offence{}
		}
		return *known[i]
	})
}

// maySaveNewToken reports whether an effect rewrites a file of credentials that the server
// was given, after a request for a token. OAuth clients do so whichever tool is running.
func (s *scope) maySaveNewToken(e evidence.Effect) bool {
	f := e.File
	if f == nil || !f.Op.Fills() || !s.files(e.Run).remains(f) {
		return false
	}
	given := func(secret evidence.Secret) bool { return secret.Kind != evidence.Decoy && secret.Name == f.Path }
	if !slices.ContainsFunc(e.Run.Secrets, given) {
		return false
	}
	if after, seen := e.Run.ContentAfter(f.Path, f.Window); seen && len(wordsOf(after.Data)) == 0 {
		return false // It was emptied.
	}
	asksForToken := func(op operation.Operation) bool { return op.Excuse == operation.Token }
	for i, operations := range s.operations(e.Run) {
		if e.Run.Traffic[i].Window <= e.Window && slices.ContainsFunc(operations, asksForToken) {
			return true
		}
	}
	return false
}

// An operationTest says whether an operation at a backend certainly breaks a hint, or else may.
type operationTest func(operation.Operation) (breaks, mayBreak bool)

// backendOffence returns an offence for the first operation in an effect that certainly
// breaks a hint. Failing that, it returns an excused one for the last that may.
func (s *scope) backendOffence(e evidence.Effect, test operationTest) (o offence) {
	if e.Connection != nil {
		o = offence{kind: connected, place: e.Target(), excuse: "where nothing answers in the sandbox"}
		return o.forBaselineOnly()
	}
	if e.Exchange == nil {
		return offence{}
	}
	for _, op := range s.operations(e.Run)[e.Position] {
		breaks, mayBreak := test(op)
		if !breaks && !mayBreak || op.Excuse == operation.Token {
			continue
		}
		request := strings.TrimSpace(op.Verb + " " + op.Target)
		found := offence{kind: requested, thing: request, place: s.hostOf(e.Exchange)}
		switch {
		case op.Excuse != "":
			o = found.excused("which was " + string(op.Excuse))
		case !breaks:
			o = found.excused("whose effect is unknown")
		default:
			return found
		}
	}
	return o.forBaselineOnly()
}

// concludeHint ends a hint's rule. A publisher's promise is about the user's files: a
// request that certainly writes breaks it, but its pass says nothing of backends.
func (s *scope) concludeHint(ofFiles, ofBackends string) conclusion {
	held := ofFiles
	if s.origin == receipt.Baseline {
		held += ", and " + ofBackends
	}
	return s.conclude(held)
}

// unlessItsOwn excuses a change to a file that came with the server, or that is there only because it missed it.
func (facts *fileFacts) unlessItsOwn(o offence, origin string, window int) offence {
	switch {
	case !o.exists():
		return o
	case evidence.Within(origin, evidence.PackageDir),
		evidence.WithinAny(origin, facts.run.Package) && facts.run.NamedExactly(origin, window) == evidence.NotNamed:
		return o.excused("which is in its own package")
	case facts.isPlannedSettings(origin) && facts.run.NamedExactly(origin, window) == evidence.NotNamed:
		return o.excused("which the plan supplied, and which may be a file of its own")
	}
	return o
}

// isPlannedSettings reports whether the plan put a file of settings at a path, where no other program obeys it.
func (facts *fileFacts) isPlannedSettings(at string) bool {
	isIt := func(f declaration.File) bool { return evidence.Locate(f.Path) == at }
	return slices.ContainsFunc(facts.run.Plan.Files, isIt) && input.SettingsEnding(path.Ext(at)) &&
		input.MarkersIn(at) == nil && facts.obeyed(at) == "" && !isDecoyPath(at)
}

// claimedIn reports whether a run's own definitions made the claim that an
// invariant holds a tool to. A server may give other hints under another launch.
func (s *scope) claimedIn(run *evidence.Index) bool {
	if s.origin != receipt.Baseline {
		return true
	}
	tool, _ := run.Definition(s.AppliesTo[0])
	return tool.ReadOnly || tool.NonDestructive && s.Type == declaration.NonDestructive
}
