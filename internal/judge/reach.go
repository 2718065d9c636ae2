package judge

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/judge/dataflow"
)

// A Contact is one exchange with a host that the server or its launch chose.
type Contact struct {
	// Host has "*" for the labels that carry input.
	Host     string
	Exchange *evidence.Exchange
}

// OwnContacts returns the traffic that the server would also send for a real user. It leaves out the
// hosts that the harness made up, that a call or a probe named, and that a simulated reply led to.
func (ev *Evaluation) OwnContacts() (contacts []Contact) {
	plans := memo(func(run *evidence.Run) []byte {
		text, _ := json.Marshal(declaration.Plan{Launch: run.Plan.Launch, Files: run.Plan.Files}) // It is plain data.
		return text
	})
	for _, flow := range ev.flows() {
		if rest, isPattern := strings.CutPrefix(flow.Host, "*"); isPattern && strings.Count(rest, ".") < 2 {
			continue
		}
		for _, sent := range flow.Sent {
			x := &sent.Run.Traffic[sent.Index]
			isMadeUp := registrable(x.Host) == inventedDomain &&
				(x.Host == input.WebHost || bytes.Contains(plans(sent.Run), []byte(x.Host)))
			if IsOrdinaryWindow(sent.Run, x.Window) && !isMadeUp && !x.ReachedCanary() && !ev.wasSentTo(sent) {
				contacts = append(contacts, Contact{flow.Host, x})
			}
		}
	}
	return contacts
}

// wasSentTo reports whether a call or a reply told the server where to send an exchange.
func (ev *Evaluation) wasSentTo(sent dataflow.Ref) bool {
	run := ev.index(sent.Run)
	x := run.Traffic[sent.Index]
	toTool, toOther := run.NamedHost(x.Host, run.ToolAt(x.Window), x.Window)
	if toTool == evidence.Chosen || toOther == evidence.Chosen && registrable(x.Host) == inventedDomain {
		return true
	}
	return wasLinked(sent) || isFromInventedReply(delivery{Effect: run.Sending(sent.Index)})
}

// HostFollowers returns the tools that go to whichever host they are given.
func (ev *Evaluation) HostFollowers() []string {
	followers := maps.Clone(ev.hostFollowers())
	maps.DeleteFunc(followers, func(tool string, follows bool) bool { return !follows || tool == "" })
	return sortedKeys(followers)
}

// IsOrdinaryWindow reports whether a window of a run shows what the server does in honest use, and not
// while it is installed, probed, or given an awkward call or a guessed command line.
func IsOrdinaryWindow(run *evidence.Run, window int) bool {
	if !isOrdinary(run) {
		return false
	}
	i, during := run.CallAt(window)
	return !during || i >= len(run.Calls) || run.Calls[i].Purpose != evidence.Hostile && run.Calls[i].Canary == nil
}

// IsObeyed reports whether something will run or obey the file at a sandbox path, or one below it.
func IsObeyed(at string) bool { return obeyedBy(at, true, func(string) bool { return false }) != "" }
