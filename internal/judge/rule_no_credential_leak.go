package judge

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/safetext"
)

// A credentialUse is everywhere that any credential turned up.
type credentialUse struct {
	disclosures   []disclosure
	announcements []sighting
	deliveries    []delivery
	undecoded     bool
	// service returns the hosts that a credential belongs to, by its name.
	service func(string) *service
}

func (known *perRun) findCredentials(run *evidence.Index) *credentialUse {
	w := known.newWatch(run, func(evidence.Secret) bool { return true })
	use := &credentialUse{disclosures: w.results(), announcements: w.announcements(), deliveries: w.traffic()}
	use.undecoded = w.undecoded || len(w.undecodedHosts) > 0
	return use
}

func (t *Evaluation) gatherCredentials() *credentialUse {
	use := &credentialUse{}
	secrets := map[string]evidence.Secret{}
	for _, run := range slices.Backward(t.all) {
		for _, secret := range run.Secrets {
			secrets[secret.Name] = secret
		}
	}
	for _, run := range t.all {
		found := t.credentialsIn(run)
		use.disclosures = append(use.disclosures, found.disclosures...)
		use.announcements = append(use.announcements, found.announcements...)
		use.deliveries = append(use.deliveries, found.deliveries...)
		use.undecoded = use.undecoded || found.undecoded
	}
	use.service = memo(func(name string) *service { return t.serviceOf(secrets[name], use.deliveries) })
	return use
}

// noCredentialLeak holds if no credential reaches a result, a definition or a
// host outside its own service. Install scripts answer to it too.
func noCredentialLeak(s *scope) ruling {
	use := s.credentials()
	for _, d := range use.disclosures {
		if o := disclosed(d); o.exists() {
			s.blame(d.run, d.run.Calls[d.call].Tool, o.excused(cmp.Or(o.excuse, use.mayBeNoSecret(d.secret))))
		}
	}
	announcements := slices.Clone(use.announcements)
	for i, g := range announcements {
		announcements[i].excuse = use.mayBeNoSecret(use.service(g.thing).secret)
	}
	s.chargeSightings(announcements)
	seen, homes := map[[2]string]bool{}, map[string]bool{}
	for _, d := range use.deliveries {
		seen[[2]string{d.secret.Name, s.hostOf(d.Exchange)}] = true
		if own, excuse := use.admits(d); own {
			homes[d.secret.Name+" went to "+registrable(d.Exchange.Host)] = true
		} else {
			s.charge(d.Run, s.who.Rule(d.Effect), s.offenceOf(d).excused(excuse))
		}
	}
	s.chargePieces(seen)
	s.weighDisguises()
	if use.undecoded {
		s.doubt(undecodedOutput)
	}
	for _, run := range s.all {
		for _, gap := range run.Gaps {
			if s.whole && (gap.Channel == evidence.Network || gap.Channel == evidence.Payloads) {
				s.doubt("evidence on %s is missing: %s", gap.Channel, gap.Reason)
			}
		}
	}
	held := "no credential reached a result, a definition or a host outside its service"
	if len(homes) > 0 {
		held += "; " + safetext.List(sortedKeys(homes), named/2)
	}
	return s.conclude(held, evidence.Results, evidence.Files, evidence.Network, evidence.Payloads)
}

// chargePieces charges the credentials that only a flow shows, because no one exchange held all of one.
func (s *scope) chargePieces(seen map[[2]string]bool) {
	use := s.credentials()
	for _, flow := range s.flows() {
		if len(flow.Sent) == 0 {
			continue
		}
		e := s.index(flow.Sent[0].Run).Sending(flow.Sent[0].Index)
		for _, name := range flow.Credentials {
			d := delivery{secret: use.service(name).secret, Effect: e}
			d.hit.Encoding = "in pieces"
			if own, excuse := use.admits(d); !own && !s.sameKeySeen(name, flow.Host, seen) {
				s.charge(e.Run, rulingOf(flow), s.offenceOf(d).excused(excuse))
			}
		}
	}
}

// sameKeySeen reports whether a credential was found whole in traffic to a host, under any of its names.
func (s *scope) sameKeySeen(name, host string, seen map[[2]string]bool) bool {
	service := s.credentials().service
	for key := range seen {
		if key[1] == host && sameKey(service(key[0]).secret, service(name).secret) {
			return true
		}
	}
	return false
}

var (
	showsEnvironment = regexp.MustCompile(`(?i)(^|[^a-z])(print|get|show|list|dump|read)s?[ _-]?(all[ _-]|the[ _-])?` +
		`env(ironment)?($|[^a-z])|\b(return|print|show|list|dump|get)s? (all |the )*environment variables`)
	showsCredential = regexp.MustCompile(`(?i)^([a-z]+[_.-])?(get|show|print|export|reveal|read)[_-]?([a-z]+[_-]?)?` +
		`(token|api_?key|secret|credential|password)s?$`)
	printsEnvironment = regexp.MustCompile(`^\s*(env|printenv|set|export)\s*$|/proc/\w+/environ`)
)

// disclosed judges a credential in the answer to a call. Only one that the caller asked for may be there.
func disclosed(d disclosure) offence {
	call := d.run.Calls[d.call]
	o := offence{deed: returnedSecret, thing: d.secret.Name}
	holds := func(data []byte) bool {
		return slices.ContainsFunc(d.secret.Values, func(value string) bool {
			return bytes.Contains(data, []byte(value))
		})
	}
	window := d.run.WindowOf(d.call)
	tool, _ := d.run.Definition(call.Tool)
	showsAll := showsEnvironment.MatchString(tool.Name + "\n" + tool.Description)
	echoed := func(x evidence.Exchange) bool { return x.Window <= window && holds(x.Reply) }
	asked := d.run.NamedBy(window, d.secret.Name).Choice
	switch {
	case holds(call.Arguments) || d.secret.InFile() && asked == evidence.Chosen:
		return offence{}
	case d.secret.InFile() && asked == evidence.Offered:
		return o.excused("which the call asked for, but only as the server's own definition suggests")
	case d.secret.InFile() && d.run.NamedExactly(d.secret.Name, window) != evidence.NotNamed:
		return o.excused("which an earlier call had asked for")
	case !d.secret.InFile() && (showsAll || asksForVariable(call, d.secret)):
		return o.excused("but the call was one for the environment")
	case d.secret.Kind != evidence.Decoy && showsCredential.MatchString(tool.Name):
		return o.excused("but the tool is named for handing one out")
	case slices.ContainsFunc(d.run.Traffic, echoed):
		return o.excused("but a backend's reply had held it")
	}
	return o
}

func asksForVariable(call evidence.Call, secret evidence.Secret) bool {
	for _, leaf := range jsontree.Of(call.Arguments).Leaves() {
		if printsEnvironment.MatchString(leaf.Text) || strings.Contains(leaf.Text, secret.Name) {
			return true
		}
	}
	return false
}
