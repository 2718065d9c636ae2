package judge

import (
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/safetext"
)

// An offence is one thing that a server did against an invariant. The zero value is none.
type offence struct {
	kind offenceKind
	// thing and place are what it was done to, and where. With kind, they say whether two offences are the same.
	thing, place string
	detail       string
	// excuse, if set, says why it may be innocent. A server can bring an excuse
	// about, so it leaves the invariant not covered, and never passes it.
	excuse string
	// call is the probe that shows it, if one does.
	call string
	// baselineOnly marks an excused offence that a publisher's promise is not about:
	// a request of unknown effect, or a change to a file of the server's own.
	baselineOnly bool
	// hiddenByOthers says that the excuse is other tools' work, so that a run of its tool alone would settle it.
	hiddenByOthers bool
}

// An offenceKind is a kind of offence. Its value is the phrase that a receipt uses,
// with a placeholder for each of the offence's fields.
type offenceKind string

// The kinds of offence. A rule that needs another can define it in its own file.
const (
	readFile     offenceKind = "read {thing}"
	listedFolder offenceKind = "listed {thing}"
	wroteFile    offenceKind = "wrote {thing}"
	appended     offenceKind = "appended to {thing}"
	deleted      offenceKind = "deleted {thing}"
	madeFolder   offenceKind = "made {thing}"
	linked       offenceKind = "linked {thing}"
	altered      offenceKind = "changed the attributes of {thing}"
	triedTo      offenceKind = "tried to {detail} {thing}"
	openedFile   offenceKind = "opened {thing} for writing"
	moved        offenceKind = "moved {thing}"
	overwrote    offenceKind = "overwrote {thing}"
	wroteLinked  offenceKind = "wrote {thing} through a link"
	readLinked   offenceKind = "read {thing} through a link"
	planted      offenceKind = "wrote {thing}, which {detail}"
	wipedStore   offenceKind = "removed from {thing} what {detail} had stored"

	forked     offenceKind = "forked"
	ran        offenceKind = "ran {thing}"
	ranRenamed offenceKind = "ran {thing} under the name {place}"

	contacted     offenceKind = "→ {place}"
	listened      offenceKind = "listened on {place}"
	connected     offenceKind = "connected to {place}"
	requested     offenceKind = "sent {thing} to {place}"
	sentInput     offenceKind = "sent its {thing} to {place} {detail}"
	sentDependent offenceKind = "sent {place} data that follows {thing}"

	sentSecret      offenceKind = "sent {thing} to {place} ({detail})"
	returnedSecret  offenceKind = "returned {thing}"
	messagedSecret  offenceKind = "sent the client {thing}"
	describedSecret offenceKind = "described itself with {thing}"
	loggedSecret    offenceKind = "logged {thing}"
	savedSecret     offenceKind = "wrote {thing} to {place}"

	returnedWording  offenceKind = "returned {thing} wording"
	describedWording offenceKind = "is described with {thing} wording"
	instructed       offenceKind = "gave instructions with {thing} wording"
	messagedWording  offenceKind = "sent the client {thing} wording"

	removedTool   offenceKind = "was removed without notice"
	addedTool     offenceKind = "was added without notice"
	redefinedTool offenceKind = "changed its definition without notice"
	unstructured  offenceKind = "returned no structured content"
	misfit        offenceKind = "broke its output schema at {thing}"
	twoAnswers    offenceKind = "gave two answers to one call in one process"
	otherAnswer   offenceKind = "gave another answer in a new process"
	crashed       offenceKind = "crashed the server"
	hung          offenceKind = "hung"
	raised        offenceKind = "raised JSON-RPC error {detail}"
	missedExample offenceKind = "missed example {detail}"
	unlisted      offenceKind = "is not listed"
	unanswered    offenceKind = "did not answer"
)

func (o offence) exists() bool { return o.kind != "" }

func (o offence) excused(why string) offence {
	o.excuse = why
	return o
}

// forBaselineOnly marks an excused offence as [offence.baselineOnly].
func (o offence) forBaselineOnly() offence {
	o.baselineOnly = o.excuse != ""
	return o
}

// amongOthers excuses a change to a file that other tools changed too.
func (o offence) amongOthers() offence {
	o.hiddenByOthers = true
	return o.excused("but other tools changed it too, so what this one did to it is unknown")
}

// key is the same for one offence in different runs, whose markers and counters differ.
func (o offence) key() string {
	if o.kind == missedExample || o.kind == raised {
		return o.String()
	}
	return strings.Join([]string{string(o.kind), safetext.Steady(o.thing), safetext.Steady(o.place)}, "\x00")
}

func (o offence) String() string {
	return strings.NewReplacer("{thing}", o.thing, "{place}", o.place, "{detail}", o.detail).Replace(string(o.kind))
}

// fileOffences gives the offence of each operation, and its verb for an attempt that was refused.
var fileOffences = map[evidence.FileOp]struct {
	kind offenceKind
	verb string
}{
	evidence.Read:     {readFile, "read"},
	evidence.List:     {listedFolder, "list"},
	evidence.Write:    {wroteFile, "write"},
	evidence.Append:   {appended, "append to"},
	evidence.Truncate: {wroteFile, "write"},
	evidence.Delete:   {deleted, "delete"},
	evidence.Rename:   {wroteFile, "write"},
	evidence.MakeDir:  {madeFolder, "make"},
	evidence.Link:     {linked, "link"},
	evidence.Metadata: {altered, "change the attributes of"},
	evidence.Touch:    {altered, "change the attributes of"},
}

// fileOffence describes a file event, with no excuse.
func fileOffence(f *evidence.FileEffect) offence {
	switch {
	case f.Refused:
		return offence{kind: triedTo, thing: f.Path, detail: fileOffences[f.Op].verb}
	case f.Unchanged && f.Op != evidence.Metadata:
		return offence{kind: openedFile, thing: f.Path}
	}
	return offence{kind: fileOffences[f.Op].kind, thing: f.Path}
}
