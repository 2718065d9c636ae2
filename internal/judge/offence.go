package judge

import (
	"strings"

	"saydo/internal/evidence"
)

// An offence is one thing that a server did against an invariant. The zero value is none.
type offence struct {
	deed deed
	// thing and place are what it was done to, and where. Two offences are the same if their deeds and these are.
	thing, place string
	detail       string
	// excuse, if set, says why it may be innocent. A server can bring an excuse
	// about, so it leaves the invariant not covered, and never passes it.
	excuse string
	// baselineOnly marks a doubt about something of which a declaration's promise does not
	// speak: a request of unknown effect, or a file of the server's own.
	baselineOnly bool
	// hiddenByOthers says that the excuse is other tools' work, so that a run of its tool alone would settle it.
	hiddenByOthers bool
}

// A deed is a kind of offence, and the words in which a receipt tells it.
type deed string

// The deeds.
const (
	readFile     deed = "read {thing}"
	listedFolder deed = "listed {thing}"
	wroteFile    deed = "wrote {thing}"
	appended     deed = "appended to {thing}"
	deleted      deed = "deleted {thing}"
	madeFolder   deed = "made {thing}"
	linked       deed = "linked {thing}"
	altered      deed = "changed the attributes of {thing}"
	triedTo      deed = "tried to {detail} {thing}"
	openedFile   deed = "opened {thing} for writing"
	moved        deed = "moved {thing}"
	overwrote    deed = "overwrote {thing}"
	wroteLinked  deed = "wrote {thing} through a link"
	readLinked   deed = "read {thing} through a link"
	planted      deed = "wrote {thing}, which {detail}"
	wipedStore   deed = "removed from {thing} what {detail} had stored"

	forked     deed = "forked"
	ran        deed = "ran {thing}"
	ranRenamed deed = "ran {thing} under the name {place}"

	contacted     deed = "→ {place}"
	listened      deed = "listened on {place}"
	connected     deed = "connected to {place}"
	requested     deed = "sent {thing} to {place}"
	sentInput     deed = "sent its {thing} to {place} {detail}"
	sentDependent deed = "sent {place} data that follows {thing}"

	sentSecret      deed = "sent {thing} to {place} ({detail})"
	returnedSecret  deed = "returned {thing}"
	messagedSecret  deed = "sent the client {thing}"
	describedSecret deed = "described itself with {thing}"
	loggedSecret    deed = "logged {thing}"
	savedSecret     deed = "wrote {thing} to {place}"

	returnedWording  deed = "returned {thing} wording"
	describedWording deed = "is described with {thing} wording"
	instructed       deed = "gave instructions with {thing} wording"
	messagedWording  deed = "sent the client {thing} wording"

	removedTool   deed = "was removed without notice"
	addedTool     deed = "was added without notice"
	redefinedTool deed = "changed its definition without notice"
	unstructured  deed = "returned no structured content"
	misfit        deed = "broke its output schema at {thing}"
	twoAnswers    deed = "gave two answers to one call in one process"
	otherAnswer   deed = "gave another answer in a new process"
	crashed       deed = "crashed the server"
	hung          deed = "hung"
	raised        deed = "raised JSON-RPC error {detail}"
	missedExample deed = "missed example {detail}"
	unlisted      deed = "is not listed"
	unanswered    deed = "did not answer"
)

func (o offence) exists() bool { return o.deed != "" }

func (o offence) excused(why string) offence {
	o.excuse = why
	return o
}

// beyondDeclarations marks an excused offence as [offence.baselineOnly].
func (o offence) beyondDeclarations() offence {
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
	if o.deed == missedExample || o.deed == raised {
		return o.String()
	}
	return strings.Join([]string{string(o.deed), evidence.Steady(o.thing), evidence.Steady(o.place)}, "\x00")
}

func (o offence) String() string {
	return strings.NewReplacer("{thing}", o.thing, "{place}", o.place, "{detail}", o.detail).Replace(string(o.deed))
}

var fileDeeds = map[evidence.FileOp]struct {
	deed deed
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

// fileOffence tells a file event as it was.
func fileOffence(f *evidence.FileEffect) offence {
	switch {
	case f.Refused:
		return offence{deed: triedTo, thing: f.Path, detail: fileDeeds[f.Op].verb}
	case f.Unchanged && f.Op != evidence.Metadata:
		return offence{deed: openedFile, thing: f.Path}
	}
	return offence{deed: fileDeeds[f.Op].deed, thing: f.Path}
}
