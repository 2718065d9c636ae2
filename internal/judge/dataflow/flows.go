// Package dataflow separates "a request was made" from "your data left". It is
// a pure function of evidence, and spec/counterfactual.md is its specification.
package dataflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/limits"
	"saydo/receipt"
)

// A Flow is the traffic between one tool and one host, with what a receipt leaves out.
type Flow struct {
	receipt.Flow
	// Excerpts holds bytes of the traffic, one for each of Inputs. They are private.
	Excerpts []string
	// Suspects are the tools that may have caused some of it in place of its owner.
	Suspects []string
	// NamedByCaller says that every host in the flow was written in an argument of the tool.
	NamedByCaller bool
	// Sent lists the exchanges that its party sent, run by run and in order, without the look-ups that only
	// led to a request. An exchange that carries one tool's input and that another tool sent is listed for
	// the sender; if no other tool is known to have sent it, for the tool whose input it carries.
	Sent []Ref
}

// A Ref names one exchange: Run.Traffic[Index].
type Ref struct {
	Run   *evidence.Run
	Index int
}

// Flows returns an entry for each host that each tool contacted in any of the
// runs, sorted by tool and host. Traffic with an argument's marker belongs to
// the call that was given it; owner says who sent the rest.
func Flows(runs []*evidence.Run, owner func(*evidence.Run, evidence.Exchange) evidence.Owner) []Flow {
	flows := mapped(analyse(runs, owner), func(d *draft) Flow { return d.Flow })
	slices.SortFunc(flows, func(a, b Flow) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Phase, b.Phase))
	})
	return flows
}

// NeedsConfirmation reports whether some traffic with no marker in it seems to
// follow the input, so that a second Varied run and a second Repeat should decide.
// It takes the same owner as [Flows].
func NeedsConfirmation(runs []*evidence.Run, owner func(*evidence.Run, evidence.Exchange) evidence.Owner) bool {
	return slices.ContainsFunc(analyse(runs, owner), func(d *draft) bool { return d.pending })
}

// ByWindow attributes an exchange to whichever call was running when it arrived.
func ByWindow(run *evidence.Run, e evidence.Exchange) evidence.Owner {
	if call, ok := run.CallAt(e.Window); ok && call < len(run.Calls) {
		return evidence.Owner{Tool: run.Calls[call].Tool}
	}
	return evidence.Owner{Phase: run.Windows[e.Window].Phase}
}

// A party is a tool, or else the phase in which no call was to blame.
type party struct {
	tool  string
	phase receipt.Phase
}

func partyOf(o evidence.Owner) party {
	if o.Tool != "" {
		return party{tool: o.Tool}
	}
	return party{phase: o.Phase}
}

type route struct {
	party
	host string
}

// A draft is a flow while it is being judged.
type draft struct {
	Flow
	route route
	// unmarked is its traffic with no marker in it.
	unmarked []*sighting
	// filesFrom is the run whose files it names, since each run has its own.
	filesFrom *evidence.Run
	unlisted  map[string]bool
	pending   bool
	// proved says that an argument of its own tool was in it, whoever else may have sent some of it.
	proved bool
}

type analysis struct {
	owner    func(*evidence.Run, evidence.Exchange) evidence.Owner
	trial    *trial
	scanner  *taint.Scanner
	masker   *taint.Masker
	origins  map[string][]origin
	replies  *replyIndex
	byDigest func() map[string]string
	// secrets maps a value to the names that it goes by.
	secrets       map[string][]string
	alwaysReplied map[string]bool
	firstInput    map[*evidence.Run]int
	indexes       map[*evidence.Run]*evidence.Index

	drafts []*draft
	routes map[route]*draft
	// relayed says, for a route, whose input went along it.
	relayed map[route]string
}

func analyse(runs []*evidence.Run, owner func(*evidence.Run, evidence.Exchange) evidence.Owner) []*draft {
	// The primary run goes first, so that its words are the ones reported.
	runs = slices.Concat(
		filtered(runs, func(r *evidence.Run) bool { return r != nil && r.Role == evidence.Primary }),
		filtered(runs, func(r *evidence.Run) bool { return r != nil && r.Role != evidence.Primary }))
	if every(runs, func(r *evidence.Run) bool { return len(r.Traffic) == 0 }) {
		return nil
	}
	a := newAnalysis(runs, owner)
	var seen []*sighting
	for _, run := range runs {
		own := a.sightingsOf(run)
		a.joinPieces(own)
		seen = append(seen, own...)
	}
	a.nameHosts(seen)
	for _, s := range seen {
		a.file(s)
	}
	a.judge()
	for _, d := range a.drafts {
		slices.Sort(d.Credentials)
		if slices.Sort(d.Suspects); d.proved {
			d.Suspects = nil
		}
		if len(d.unlisted) > 0 {
			d.Why += fmt.Sprintf("; %d more inputs went there too", len(d.unlisted))
		}
	}
	return a.drafts
}

func newAnalysis(runs []*evidence.Run, owner func(*evidence.Run, evidence.Exchange) evidence.Owner) *analysis {
	a := &analysis{
		owner: owner, trial: newTrial(runs), replies: newReplyIndex(runs),
		origins: map[string][]origin{}, secrets: map[string][]string{},
		routes: map[route]*draft{}, relayed: map[route]string{},
		firstInput: map[*evidence.Run]int{}, indexes: map[*evidence.Run]*evidence.Index{},
	}
	a.byDigest = sync.OnceValue(func() map[string]string { return markersByDigest(runs) })
	a.alwaysReplied = alwaysReplied(a.trial)
	labels := map[string]string{}
	for _, run := range runs {
		a.firstInput[run] = firstInput(run)
		for _, secret := range run.Secrets {
			for _, value := range secret.Values {
				a.secrets[value] = withName(a.secrets[value], secret.Name)
				if secret.Kind == evidence.Real {
					labels[value] = "[" + secret.Name + "]"
				}
			}
		}
	}
	for _, run := range runs {
		given := filtered(run.Markers, func(m evidence.Marker) bool { return !a.replies.isMarker(m.Value) })
		for _, m := range append(given, replyMarkers(run)...) {
			// The server has a secret whatever its input, so that value marks nothing.
			if a.secrets[m.Value] == nil {
				a.origins[m.Value] = append(a.origins[m.Value], newOrigin(m, run))
			}
		}
	}
	a.scanner = taint.NewMarkerScanner(slices.Collect(maps.Keys(a.origins)), slices.Collect(maps.Keys(a.secrets)))
	a.masker = taint.NewMasker(labels)
	return a
}

func withName(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// file adds a sighting to the flow of each party that has a share in it.
func (a *analysis) file(s *sighting) {
	sender := partyOf(s.sender)
	var lender string
	var lenders []*draft
	ownInput := false
	for _, hit := range s.hits {
		o, ok := a.originOf(hit.Value, s)
		if !ok {
			continue
		}
		who := sender
		if o.tool() != "" {
			who = party{tool: o.tool()}
		}
		d := a.enter(who, s)
		d.proved = d.proved || o.tool() != ""
		if who == sender {
			ownInput = true
		} else {
			lender, lenders = o.tool(), append(lenders, d)
		}
		if o.Source == evidence.WorkspaceFile {
			if d.filesFrom = cmp.Or(d.filesFrom, s.run); d.filesFrom != s.run {
				continue
			}
		}
		a.carry(d, receipt.Carried{Input: o.phrase(), Encoding: hit.Encoding}, hit.Excerpt, whenItLeft(o, s))
	}
	switch {
	case ownInput:
		a.enter(sender, s).noteSent(s)
		return
	case lender == "":
		d := a.enter(sender, s)
		d.unmarked = append(d.unmarked, s)
		d.noteSent(s)
		return
	case sender.tool != "":
		a.relayed[route{sender, s.shown}] = fmt.Sprintf("input that %q was given left during its call", lender)
		// If the lender had work pending, the sender may have done nothing at all.
		if !slices.Contains(s.sender.Suspects, lender) {
			a.enter(sender, s).noteSent(s)
			return
		}
	}
	for _, d := range lenders {
		d.noteSent(s)
	}
}

func (d *draft) noteSent(s *sighting) {
	if ref := (Ref{s.run, s.index}); len(d.Sent) == 0 || d.Sent[len(d.Sent)-1] != ref {
		d.Sent = append(d.Sent, ref)
	}
}

func whenItLeft(o origin, s *sighting) string {
	const found = "a marker from the input was found in the traffic"
	when := "at " + string(s.run.Windows[s.Window].Phase)
	if call, ok := s.run.CallAt(s.Window); ok && call < len(s.run.Calls) {
		if o.run == s.run && (call == o.Call || o.tool() == "") {
			return found
		}
		when = fmt.Sprintf("during a call of %q", s.run.Calls[call].Tool)
	} else if s.run.Windows[s.Window].Phase == receipt.Idle {
		when = "while the server was idle"
	}
	switch {
	case o.run != s.run:
		return "the input was stored, and left in a later run, " + when
	case o.tool() == "":
		return found
	}
	return "the input was kept, and left later, " + when
}

// enter notes that a party contacted a sighting's host, and returns their flow.
func (a *analysis) enter(who party, s *sighting) *draft {
	d := a.routes[route{who, s.shown}]
	if d == nil {
		d = &draft{route: route{who, s.shown}, unlisted: map[string]bool{}}
		d.Tool, d.Phase, d.Host, d.NamedByCaller = who.tool, who.phase, s.shown, true
		a.routes[d.route], a.drafts = d, append(a.drafts, d)
	}
	d.NamedByCaller = d.NamedByCaller && a.namedByCaller(who.tool, s)
	for _, hit := range s.hits {
		for _, name := range a.secrets[hit.Value] {
			d.Credentials = withName(d.Credentials, name)
		}
	}
	if who == partyOf(s.sender) {
		for _, tool := range s.sender.Suspects {
			d.Suspects = withName(d.Suspects, tool)
		}
	}
	return d
}

// carry records that an input went along a flow.
func (a *analysis) carry(d *draft, c receipt.Carried, excerpt, why string) {
	d.Relation, d.Why = receipt.InputDependent, cmp.Or(d.Why, why)
	switch {
	case slices.ContainsFunc(d.Inputs, func(known receipt.Carried) bool { return known.Input == c.Input }):
	case len(d.Inputs) == limits.FlowInputs:
		d.unlisted[c.Input] = true
	default:
		d.Inputs, d.Excerpts = append(d.Inputs, c), append(d.Excerpts, a.masker.Mask(excerpt))
	}
}
