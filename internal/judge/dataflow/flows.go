package dataflow

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/receipt"
)

// A Flow is the traffic between one tool and one host, with what a receipt leaves out.
type Flow struct {
	receipt.Flow
	// Owner is the flow's tool or phase. Its Suspects may have caused some of the traffic in its place.
	Owner evidence.Owner
	// Excerpts holds bytes of the traffic, one for each of Inputs. They are private.
	Excerpts []string
	// Contents holds the first few inputs of which more than a size or a count went there.
	Contents []receipt.Carried
	// Files holds each marker from inside a file that went there, with the first exchange of a run that held it.
	Files []SentFile
	// Unconfirmed says that some of it, with no marker in it, seems to follow the
	// input, so that a second Varied run and a second Repeat should decide.
	Unconfirmed bool
	// NamedByCaller says that every host in the flow was written in an argument of the tool.
	NamedByCaller bool
	// Sent lists the exchanges that its owner sent, run by run and in order, without the look-ups that only
	// led to a request. An exchange that carries one tool's input and that another tool sent is listed for
	// the sender; if no other tool is known to have sent it, for the tool whose input it carries.
	Sent []Ref
}

// A Ref names one exchange: Run.Traffic[Index].
type Ref struct {
	Run   *evidence.Run
	Index int
}

// A SentFile is an exchange that holds some of a file's content.
type SentFile struct {
	Ref
	Marker evidence.Marker
}

// An OwnerFunc says who sent an exchange of a run.
type OwnerFunc = func(*evidence.Run, evidence.Exchange) evidence.Owner

// Flows returns an entry for each host that each tool contacted in any of the
// runs, sorted by tool and host. Traffic with an argument's marker belongs to
// the call that was given it; owner says who sent the rest.
func Flows(runs []*evidence.Run, owner OwnerFunc) []Flow {
	flows := mapped(analyse(runs, owner), (*flowBuilder).build)
	slices.SortFunc(flows, func(a, b Flow) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Phase, b.Phase))
	})
	return flows
}

// NeedsConfirmation reports whether any of the flows is unconfirmed.
func NeedsConfirmation(flows []Flow) bool {
	return slices.ContainsFunc(flows, func(f Flow) bool { return f.Unconfirmed })
}

// ByWindow attributes an exchange to whichever call was running when it arrived.
func ByWindow(run *evidence.Run, e evidence.Exchange) evidence.Owner {
	if call, ok := run.CallAt(e.Window); ok && call < len(run.Calls) {
		return evidence.Owner{Tool: run.Calls[call].Tool}
	}
	return evidence.Owner{Phase: run.Windows[e.Window].Phase}
}

// An analysis holds what is known of all the runs, and the flows so far.
type analysis struct {
	owner OwnerFunc
	// counterfactual is nil if the calls were not repeated with other input.
	counterfactual *counterfactual
	// scanner finds markers and secrets, and masker takes the user's secrets out of excerpts.
	scanner *taint.Scanner
	masker  *taint.Masker
	// origins maps a marker's value to the places where it was given.
	origins map[string][]origin
	replies *replyIndex
	// byDigest returns [markersByDigest], which few analyses need.
	byDigest func() map[digestStart]string
	// secrets maps a value to the names that it goes by.
	secrets map[string][]string
	// alwaysReplied holds the words that our replies had in every compared run.
	alwaysReplied map[string]bool
	// firstInput holds the first window of each run in which the server may have had input.
	firstInput map[*evidence.Run]int
	// index is that of one run at a time, since an index is large and the traffic comes run by run.
	index  *evidence.Index
	shared sharedParts

	flows   []*flowBuilder
	byRoute map[route]*flowBuilder
	// relayed holds the routes that carried another tool's input, each with a sentence that says so.
	relayed map[route]string
}

// analyse takes the steps that the package comment describes, in order.
func analyse(runs []*evidence.Run, owner OwnerFunc) []*flowBuilder {
	// The primary run goes first, so that its words are the ones reported.
	runs = slices.Concat(
		filtered(runs, func(r *evidence.Run) bool { return r != nil && r.Role == evidence.Primary }),
		filtered(runs, func(r *evidence.Run) bool { return r != nil && r.Role != evidence.Primary }))
	if every(runs, func(r *evidence.Run) bool { return len(r.Traffic) == 0 }) {
		return nil
	}
	a := newAnalysis(runs, owner)
	var traffic []*exchange
	for _, run := range runs {
		own := a.exchangesOf(run)
		a.findSplitAcrossRequests(own)
		traffic = append(traffic, own...)
	}
	a.shared = sharedParts{} // Its tables are large, and nothing more will be read.
	a.nameHosts(traffic)
	for _, x := range traffic {
		a.addToFlows(x)
	}
	a.assignRelations()
	return a.flows
}

func newAnalysis(runs []*evidence.Run, owner OwnerFunc) *analysis {
	a := &analysis{
		owner:          owner,
		counterfactual: newCounterfactual(runs),
		origins:        map[string][]origin{},
		replies:        newReplyIndex(runs),
		secrets:        map[string][]string{},
		firstInput:     map[*evidence.Run]int{},
		shared:         newSharedParts(),
		byRoute:        map[route]*flowBuilder{},
		relayed:        map[route]string{},
	}
	a.byDigest = sync.OnceValue(func() map[digestStart]string { return markersByDigest(runs) })
	a.alwaysReplied = alwaysReplied(a.counterfactual)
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
