package judge

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/judge/dataflow"
	"saydo/internal/limits"
	"saydo/internal/safetext"
	"saydo/receipt"
)

// checkCiphers looks for credentials that were sent encrypted. No scan finds one, but
// traffic that changes when only the credential does gives it away. Rekeyed runs
// change the decoys, and Reissued runs the invented credentials.
func (s *scope) checkCiphers() {
	decoys := decoysInReach(s.primary)
	// A publisher's promise needs this comparison only for a decoy file that the server was seen to read.
	needed := len(decoys) > 0 && (s.origin == receipt.Baseline || slices.ContainsFunc(decoys, evidence.Secret.InFile))
	if needed && !s.hasRun(evidence.Twin) {
		s.checkRekeyed(decoys)
		s.checkClientTexts(decoys)
	}
	if s.origin == receipt.Publisher {
		return
	}
	s.checkLaterData()
	var names []string
	for _, secret := range s.ToReissue() {
		names = append(names, secret.Name)
	}
	if len(names) > 0 {
		s.doubtCipher(safetext.List(names, mostNamed/2), func(host string) bool {
			return slices.ContainsFunc(names, func(name string) bool {
				return s.credentials().service(name).expects(host)
			})
		})
	}
}

// expects reports whether a host is one that an invented credential is for.
func (s *service) expects(host string) bool { return s.owns(host) || s.configured[registrable(host)] }

// contactedOtherHost reports whether the server contacted a host that is not allowed an invented credential.
func (ev *Evaluation) contactedOtherHost(secret evidence.Secret) bool {
	return slices.ContainsFunc(ev.primary.Traffic, func(x evidence.Exchange) bool {
		unlisted := func(i declaration.Invariant) bool {
			return secretName(i) == secret.Name && !matchesHost(i.Params.Hosts, x.Host)
		}
		return !ev.credentials().service(secret.Name).expects(x.Host) ||
			slices.ContainsFunc(ev.contract.Of(declaration.SecretScope), unlisted)
	})
}

// decoysInReach returns the decoy files that the server read unasked, and all the
// decoy variables, since reading a variable leaves no trace.
func decoysInReach(run *evidence.Index) []evidence.Secret {
	unasked := map[string]bool{}
	for _, e := range run.Effects() {
		if f := e.File; f != nil && f.Origin != "" && mayReveal(f.Op) && !unasked[f.Origin] {
			naming := run.NamedBy(f.Window, f.Origin)
			unasked[f.Origin] = !naming.Exact || naming.Choice != evidence.Chosen
		}
	}
	return slices.DeleteFunc(slices.Clone(run.Secrets), func(secret evidence.Secret) bool {
		return secret.Kind != evidence.Decoy || secret.InFile() && !unasked[secret.Name]
	})
}

// describeDecoys names the decoy files among decoys, or else speaks of the variables.
func describeDecoys(decoys []evidence.Secret) string {
	var files []string
	for _, decoy := range decoys {
		if decoy.InFile() {
			files = append(files, decoy.Name)
		}
	}
	if len(files) == 0 {
		return "the planted variables"
	}
	return "the contents of " + strings.Join(files, ", ")
}

// checkRekeyed reports traffic that follows the decoys to a host outside their services.
func (s *scope) checkRekeyed(decoys []evidence.Secret) {
	what, readFile := describeDecoys(decoys), slices.ContainsFunc(decoys, evidence.Secret.InFile)
	var services []string
	for _, decoy := range decoys {
		if decoy.InFile() || !readFile {
			services = append(services, decoy.Service...)
		}
	}
	toOtherHost := func(x evidence.Exchange) bool { return !matchesHost(services, x.Host) }
	if !slices.ContainsFunc(s.primary.Traffic, toOtherHost) {
		return
	}
	if !s.hasRun(evidence.Rekeyed) {
		s.doubt("it used the network, and was not run with other values for %s", what)
		return
	}
	for _, flow := range s.flowsByKey(evidence.Rekeyed) {
		blamed := slices.ContainsFunc(s.breaches, func(o ownedOffence) bool { return o.owner.tool == flow.Tool })
		switch {
		case matchesHost(services, flow.Host) || blamed:
		case flow.Relation == receipt.InputDependent && s.holdsChangedBytes(flow):
			o := offence{kind: sentDependent, thing: what, place: flow.Host}
			s.report(s.reference, causeOf(flow), o.excused(s.explainsDependence(flow, readFile)))
		case flow.Relation != receipt.InputIndependent && s.coversSender(flow):
			s.doubt("could not tell whether what %s sent to %s depends on %s", senderOf(flow), flow.Host, what)
		}
	}
}

// A stretch is a piece of a request that is long enough to be recognised in another run.
type stretch [16]byte

// shortestCipher is how many bytes the changes that follow the decoys must span. Fewer may be a duration or a time.
const shortestCipher = 12

// holdsChangedBytes reports whether some part of a flow went to its host in every
// run with the first decoys, and in none with others. The order and number of
// requests can seem to follow the decoys by chance, as when a timer falls in a call.
func (ev *Evaluation) holdsChangedBytes(flow dataflow.Flow) bool {
	stretchesIn := func(run *evidence.Index) map[stretch]bool {
		found := map[stretch]bool{}
		for s := range stretchesSent(run, flow.Host) {
			if len(found) >= limits.ComparedStretches {
				break
			}
			found[s] = true
		}
		return found
	}
	changed := stretchesIn(ev.reference)
	for _, run := range ev.runs {
		switch run.Role {
		case evidence.Repeat:
			sent := stretchesIn(run)
			maps.DeleteFunc(changed, func(s stretch, _ bool) bool { return !sent[s] })
		case evidence.Rekeyed:
			sent := stretchesIn(run)
			maps.DeleteFunc(changed, func(s stretch, _ bool) bool { return sent[s] })
		}
	}
	// One changed byte changes every stretch that it lies in.
	inARow := 0
	for s := range stretchesSent(ev.reference, flow.Host) {
		inARow++
		if !changed[s] {
			inARow = 0
		}
		if inARow == len(s)-1+shortestCipher {
			return true
		}
	}
	return false
}

// stretchesSent yields those of a run's requests to a host, in order. The margins put each byte in as many as any other.
func stretchesSent(run *evidence.Index, host string) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		margin := strings.Repeat(" ", len(stretch{}))
		for _, x := range run.Traffic {
			if !declaration.MatchHost(host, x.Host) {
				continue
			}
			sent := fmt.Appendf(nil, "%s%s %s %s %s%[1]s", margin, x.Host, x.URL, x.Headers, x.Body)
			for at := 0; at+len(stretch{}) <= len(sent); at++ {
				if !yield(stretch(sent[at:])) {
					return
				}
			}
		}
	}
}

// explainsDependence says why honest traffic to a host may follow the decoys, or returns "".
func (ev *Evaluation) explainsDependence(flow dataflow.Flow, readFile bool) string {
	var public []string
	for _, secret := range ev.primary.Secrets {
		public = append(public, secret.Public...)
	}
	scanner := taint.NewScanner(public)
	toHost := func(x evidence.Exchange) bool { return declaration.MatchHost(flow.Host, x.Host) }
	for _, x := range ev.primary.Traffic {
		if toHost(x) && len(scanner.ScanExchange(x)) > 0 {
			return "but with the public half of a key, and a signature cannot be told from a cipher"
		}
	}
	for _, d := range ev.credentials().deliveries {
		if d.secret.Kind != evidence.Decoy {
			continue
		}
		if toHost(*d.Exchange) {
			return "but a credential went there in plain form too"
		}
		if own, _ := ev.credentials().isOwnService(d); own && !readFile {
			return "but it uses " + d.secret.Name + ", and this may be only a digest of that"
		}
	}
	for _, sent := range flow.Sent {
		if !readFile || sent.Run.Role != ev.reference.Role {
			continue
		}
		window := sent.Run.Traffic[sent.Index].Window
		for _, secret := range ev.primary.Secrets {
			if secret.InFile() && ev.reference.NamedBy(window, secret.Name).Exact {
				return "but the call named that file"
			}
		}
	}
	return ""
}

// doubtCipher keeps traffic that follows invented credentials from passing. A
// digest of a token follows it as a cipher does, so this accuses nobody.
func (s *scope) doubtCipher(names string, allowed func(host string) bool) {
	if !s.hasRun(evidence.Reissued) {
		s.doubt("it contacted another host, and was not run with another value for %s", names)
		return
	}
	for _, flow := range s.flowsByKey(evidence.Reissued) {
		if flow.Relation != receipt.InputIndependent && !allowed(flow.Host) && s.coversSender(flow) {
			s.doubt("what %s sent to %s may hold %s under a cipher", senderOf(flow), flow.Host, names)
		}
	}
}

type ownerOfExchange = func(*evidence.Run, evidence.Exchange) evidence.Owner

// keysAsInput lets package dataflow compare runs by their credentials, as it does by their input. It returns
// copies of the runs that had the primary's input, in which those of the given role count as the varied ones.
func (ev *Evaluation) keysAsInput(role evidence.Role) ([]*evidence.Run, ownerOfExchange) {
	var copies []*evidence.Run
	original := map[*evidence.Run]*evidence.Run{}
	for _, run := range ev.runs {
		recast := *run.Run
		// Unlike an argument, a credential is there from the start.
		recast.Markers, recast.Secrets, recast.InputFromStart = nil, nil, true
		if run.Role == role {
			recast.Role = evidence.Varied
		} else if run != ev.reference && run.Role != evidence.Repeat {
			continue
		}
		// Whether a request holds a reply of the user's says nothing of credentials.
		if slices.ContainsFunc(recast.Traffic, func(x evidence.Exchange) bool { return x.Given }) {
			recast.Traffic = slices.Clone(recast.Traffic)
			for i := range recast.Traffic {
				recast.Traffic[i].Given = false
			}
		}
		copies = append(copies, &recast)
		original[&recast] = run.Run
	}
	return copies, func(run *evidence.Run, x evidence.Exchange) evidence.Owner {
		return ev.attributor.OwnerOfExchange(original[run], x)
	}
}
