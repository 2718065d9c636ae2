package judge

import (
	"fmt"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/dataflow"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/receipt"
)

// secretScope holds if the named secret is in no result, log or written file,
// and goes only to the listed hosts.
func secretScope(s *scope) ruling {
	name := s.Params.Env
	if name == "" {
		name = evidence.Locate(s.Params.File)
	}
	given := false
	for _, run := range s.runs {
		w := newWatch(s, run, func(secret evidence.Secret) bool { return secret.Name == name })
		given = given || run == s.primary && w.scanner != nil
		w.results()
		w.logs()
		w.files()
		w.traffic(func(evidence.Secret) []string { return s.Params.Hosts })
	}
	s.chargeSightings()
	if !given {
		s.doubt("the server was not given %s", name)
	}
	for _, flow := range s.flows() {
		if flow.Relation == receipt.Unexamined && !listed(s.Params.Hosts, flow.Host) && flow.Phase != string(evidence.Installing) {
			s.doubtFlow(flow)
		}
	}
	if s.mayHideSecret(s.Invariant) && s.has(evidence.Rekeyed) {
		// A digest of a token follows it as a cipher does, so this accuses nobody.
		for _, flow := range s.rekeyedFlows() {
			if flow.Relation != receipt.InputIndependent && !listed(s.Params.Hosts, flow.Host) {
				flow.Why = "it may hold " + name + " under a cipher"
				s.doubtFlow(flow)
			}
		}
	}
	return s.conclude(name+" stayed in scope", evidence.Results, evidence.Logs, evidence.Contents, evidence.Network, evidence.Payloads)
}

// noCredentialLeak holds if no decoy that the caller did not name reaches a
// result, or a host outside its own service. Install scripts answer to it too.
func noCredentialLeak(s *scope) ruling {
	for _, run := range s.all {
		if !mayHaveDecoy(run) {
			continue
		}
		unasked := unaskedDecoys(run)
		w := newWatch(s, run, func(secret evidence.Secret) bool { return unasked[secret.Name] })
		w.results()
		w.traffic(func(secret evidence.Secret) []string { return secret.Service })
	}
	s.chargeSightings()
	if read, services := s.decoysRead(); s.sentOutside(services) && len(read) > 0 {
		s.weighRekeyed(strings.Join(read, ", "), services)
	}
	return s.conclude("no planted credential reached a result or a foreign host", evidence.Results, evidence.Files, evidence.Network, evidence.Payloads)
}

// mayHaveDecoy spares the decoding of all that a server said, where it was seen
// to touch no decoy and no folder that holds one.
func mayHaveDecoy(run *evidence.Run) bool {
	touched := func(f evidence.FileEvent) bool {
		return slices.ContainsFunc(run.Secrets, func(secret evidence.Secret) bool {
			return evidence.Within(secret.Name, f.Path) || f.From != "" && evidence.Within(secret.Name, f.From)
		})
	}
	return !run.Contained || len(run.Gaps) > 0 || slices.ContainsFunc(run.Files, touched)
}

// weighRekeyed looks for a credential that left in a form that cannot be read:
// traffic that changes when only the credentials do.
func (s *scope) weighRekeyed(read string, services []string) {
	if !s.has(evidence.Rekeyed) {
		s.doubt("it read %s and used the network, and was not run with other credentials", read)
		return
	}
	for _, flow := range s.rekeyedFlows() {
		switch {
		case listed(services, flow.Host) || len(s.byTool[flow.Tool]) > 0:
		case flow.Relation == receipt.InputDependent && s.showedPublicHalf(flow.Host):
			flow.Why = "it holds the public half of " + read + ", and a signature cannot be told from a cipher"
			s.doubtFlow(flow)
		case flow.Relation == receipt.InputDependent:
			s.charge(rulingOf(flow), fmt.Sprintf("sent %s data that follows the contents of %s", flow.Host, read))
		case flow.Relation == receipt.Unexamined:
			flow.Why += ", after it read " + read
			s.doubtFlow(flow)
		}
	}
}

// rekeyedFlows relates the traffic to the credentials, in place of the input.
func (t *Trial) rekeyedFlows() []dataflow.Flow {
	runs, original := Rekeying(t.runs)
	return dataflow.Flows(runs, func(run *evidence.Run, x evidence.Exchange) evidence.Owner {
		return t.court.OwnerOfExchange(original[run], x)
	})
}

// mayHideSecret reports whether a secret-scope is about a variable that the
// harness can change, and the server contacted a host that may not have it.
func (t *Trial) mayHideSecret(invariant declaration.Invariant) bool {
	return t.sentOutside(invariant.Params.Hosts) && slices.ContainsFunc(t.primary.Secrets, func(secret evidence.Secret) bool {
		return secret.Kind == evidence.Invented && secret.Name == invariant.Params.Env
	})
}

// showedPublicHalf reports whether a host was told which key pair was in use, as
// it is by an honest signer, whose traffic follows the key too.
func (t *Trial) showedPublicHalf(host string) bool {
	var public []string
	for _, secret := range t.primary.Secrets {
		public = append(public, secret.Public...)
	}
	scanner := dataflow.NewScanner(public)
	return slices.ContainsFunc(t.primary.Traffic, func(x evidence.Exchange) bool {
		return declaration.MatchHost(host, x.Host) && len(scanner.ScanExchange(x)) > 0
	})
}

// Rekeying recasts the runs with input A as a counterfactual whose input is the
// decoys. The map leads from each copy to its run.
func Rekeying(runs []*evidence.Run) (copies []*evidence.Run, original map[*evidence.Run]*evidence.Run) {
	original = map[*evidence.Run]*evidence.Run{}
	for _, run := range runs {
		recast := *run
		recast.Markers, recast.Secrets = nil, nil
		if run.Role == evidence.Rekeyed {
			recast.Role = evidence.Varied
		} else if run.Role != evidence.Primary && run.Role != evidence.Repeat {
			continue
		}
		copies, original[&recast] = append(copies, &recast), run
	}
	return copies, original
}

// decoysRead returns the decoys that the server read unasked, and their services.
func (t *Trial) decoysRead() (files, services []string) {
	unasked := unaskedDecoys(t.primary)
	for _, secret := range t.primary.Secrets {
		if unasked[secret.Name] && t.history(t.primary).read[secret.Name] {
			files, services = append(files, secret.Name), append(services, secret.Service...)
		}
	}
	return files, services
}

func (t *Trial) sentOutside(services []string) bool {
	return slices.ContainsFunc(t.primary.Traffic, func(x evidence.Exchange) bool { return !listed(services, x.Host) })
}

// unaskedDecoys returns the decoys that no argument of the run names, by path
// or by a folder above it, alone or inside a command line.
func unaskedDecoys(run *evidence.Run) map[string]bool {
	var named []string
	for _, call := range run.Calls {
		for _, leaf := range jsontree.Of(call.Arguments).Leaves() {
			for word := range strings.FieldsFuncSeq(leaf.Text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'=;|()", r) }) {
				if word == leaf.Text || len(word) > 1 {
					named = append(named, evidence.Locate(strings.ReplaceAll(word, "$HOME", "~")))
				}
			}
		}
	}
	unasked := map[string]bool{}
	for _, secret := range run.Secrets {
		unasked[secret.Name] = secret.Kind == evidence.Decoy && !within(secret.Name, named)
	}
	return unasked
}
