package derive

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/credential"
	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/input/naming"
	"saydo/internal/judge"
	"saydo/internal/policy/permit"
	"saydo/internal/target"
)

// The reasons why a server must hold a real value.
const (
	heldForLogin   = "it logs in with it over a protocol other than HTTP"
	heldForSigning = "it signs its requests"
	heldUnseen     = "it was never seen to send it as it is, so it may sign or encrypt with it"
)

// credentials says, of each variable and argument that holds one, where it may go.
func (d *deriver) credentials() {
	for i, v := range d.Variables {
		if secret := d.secretNamed(v.Name); secret != nil {
			d.Variables[i].Credential = d.credentialOf(*secret)
		}
	}
	for _, secret := range d.runs[0].Secrets {
		_, isVariable := d.server.UserEnv[secret.Name]
		if secret.Kind != evidence.Real || isVariable || secret.InFile() {
			continue
		}
		if c := d.credentialOf(secret); c != nil {
			d.Arguments = append(d.Arguments, permit.Argument{Name: secret.Name, Credential: *c})
		}
	}
}

func (d *deriver) isCredential(name string) bool {
	secret := d.secretNamed(name)
	return secret != nil && d.credentialOf(*secret) != nil
}

// secretNamed returns the credential in a variable. It takes one that is too plain for the judge to
// accuse anyone over, since a user may well have such a key.
func (d *deriver) secretNamed(name string) *evidence.Secret {
	for _, secret := range d.runs[0].Secrets {
		if secret.Name == name && secret.Kind != evidence.Decoy {
			return &secret
		}
	}
	value, given := d.server.UserEnv[name]
	if !given || !credential.Named(name) || value == "" || d.server.IsOwn(value) {
		return nil
	}
	return &evidence.Secret{Name: name, Values: []string{value}, Service: credential.Service(name), Unsure: true}
}

// isCommonplace reports whether a value, such as "test", may be in a request by chance.
// A user may approve with such a dummy, and give the real key to `saydo run`.
func isCommonplace(value string) bool {
	return len(value) < credential.Shortest || target.Trivial(value) || strings.HasPrefix(value, "/")
}

// isLogin reports whether a value is all that follows the scheme in a header for credentials.
func isLogin(x evidence.Exchange, value string) bool {
	return slices.ContainsFunc(x.Headers, func(h evidence.Header) bool {
		return credential.Named(h.Name) && strings.HasSuffix(" "+h.Value, " "+value)
	})
}

// credentialOf returns nil for a value that may be a mere id, and that nothing logged in with.
func (d *deriver) credentialOf(secret evidence.Secret) *permit.Credential {
	use := d.useOf(secret)
	if secret.Unsure && len(use.logins) == 0 {
		return nil
	}
	c := &permit.Credential{GrantedHosts: use.wentToInventedHost}
	own := d.evaluation.OwnHosts(secret.Name)
	for _, contact := range d.evaluation.OwnContacts() {
		isOwn := slices.Contains(own, contact.Host) || secret.Kind == "" && use.logins[contact.Exchange.Host]
		if name := d.nameOf(contact); isOwn && declaration.ValidHost(name) {
			c.Hosts = append(c.Hosts, name)
		}
	}
	for _, invariant := range d.invariants {
		if invariant.Type == declaration.SecretScope && invariant.Params.Env == secret.Name {
			c.Hosts = append(c.Hosts, invariant.Params.Hosts...)
		}
	}
	// Tools that did not work under test will need it at the other hosts of its service.
	for _, h := range d.Hosts {
		if slices.Contains(own, h.Name) || (permit.Credential{Hosts: secret.Service}).GoesTo(h.Name) {
			c.Hosts = append(c.Hosts, h.Name)
		}
	}
	c.Hosts = append(c.Hosts, d.hostsBeside(secret)...)
	if len(c.Hosts) == 0 && len(secret.Service) == 0 && secret.Kind != evidence.Invented {
		// It was not seen in use, and the user gave it together with these.
		for _, h := range d.usersHosts() {
			c.Hosts = append(c.Hosts, h.Name)
		}
	}
	slices.Sort(c.Hosts)
	c.Hosts = slices.Compact(c.Hosts)

	switch {
	case use.overStream || d.isInStreamURL(secret):
		c.Held = heldForLogin
	case use.inSignedRequest:
		c.Held = heldForSigning
	case use.asItIs:
	case credential.Service(secret.Name) == nil:
		c.Held = heldUnseen
	case maySign(secret.Name) && (len(c.Hosts) > 0 || secret.Kind != evidence.Invented):
		// Merely to ask for the secret of a service that it never contacts gets a server nothing.
		c.Held = heldUnseen
	}
	if c.Held != "" && (secret.Kind == evidence.Invented || slices.Contains(d.unknown, secret.Name)) {
		c.GrantedHosts = true
	}
	c.GrantedHosts = c.GrantedHosts && slices.ContainsFunc(d.Variables, func(v permit.Variable) bool {
		return v.Grants == permit.GrantsHost
	})
	return c
}

// hostsBeside returns the hosts of the user's settings that hold a secret, as a URL holds its password.
func (d *deriver) hostsBeside(secret evidence.Secret) (names []string) {
	isAnother := func(s credential.Setting) bool {
		return !slices.ContainsFunc(credential.In(s).Values, func(v string) bool { return slices.Contains(secret.Values, v) })
	}
	for _, h := range permit.HostsIn(slices.DeleteFunc(d.usersSettings(), isAnother)) {
		names = append(names, h.Name)
	}
	return names
}

func maySign(name string) bool {
	return naming.AnyOf(naming.Words(name), "secret private signing password passphrase pass session")
}

var webSchemes = []string{"http", "https", "ws", "wss"}

// isInStreamURL reports whether a secret is the password in a URL such as a database's.
func (d *deriver) isInStreamURL(secret evidence.Secret) bool {
	values := slices.Clone(d.invented)
	for _, setting := range d.usersSettings() {
		values = append(values, setting.Value)
	}
	return slices.ContainsFunc(values, func(value string) bool {
		scheme, rest, isURL := strings.Cut(value, "://")
		holds := func(part string) bool { return strings.Contains(rest, part) }
		isWeb := slices.Contains(webSchemes, strings.ToLower(scheme))
		return isURL && !isWeb && slices.ContainsFunc(secret.Values, holds)
	})
}

// A use is how a credential was sent.
type use struct {
	// asItIs says that it was in an HTTP request, where a placeholder can be exchanged for it.
	asItIs, inSignedRequest, overStream, wentToInventedHost bool
	// logins holds the hosts that got it in a header.
	logins map[string]bool
}

func (d *deriver) useOf(secret evidence.Secret) use {
	u := use{logins: map[string]bool{}}
	for _, run := range d.runs {
		for _, x := range run.Traffic {
			isChance := secret.Unsure && len(secret.Values) == 1 && isCommonplace(secret.Values[0]) &&
				!isLogin(x, secret.Values[0])
			if isChance || !judge.IsOrdinaryWindow(run, x.Window) {
				continue
			}
			inHeader := holdsAny(headerText(x), secret.Values)
			if !inHeader && !holdsAny([]byte(x.URL), secret.Values) && !holdsAny(x.Body, secret.Values) {
				continue
			}
			if inHeader {
				u.logins[x.Host] = true
			}
			if x.Protocol == evidence.HTTP || x.Protocol == evidence.WebSocket && !holdsAny(x.Body, secret.Values) {
				u.asItIs, u.inSignedRequest = true, u.inSignedRequest || isSigned(x)
			} else {
				u.overStream = true
			}
			u.wentToInventedHost = u.wentToInventedHost || slices.ContainsFunc(d.invented, func(value string) bool {
				return slices.Contains(credential.Setting{Name: "host", Value: value}.Hosts(), x.Host)
			})
		}
	}
	return u
}

func holdsAny(data []byte, values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		return bytes.Contains(data, []byte(value)) || bytes.Contains(data, []byte(url.QueryEscape(value)))
	})
}

// headerText returns the values of a request's headers, with a Basic login decoded.
func headerText(x evidence.Exchange) (text []byte) {
	for _, h := range x.Headers {
		text = append(append(text, h.Value...), '\n')
		if scheme, login, _ := strings.Cut(h.Value, " "); strings.EqualFold(scheme, "basic") {
			text, _ = base64.StdEncoding.AppendDecode(text, []byte(login))
		}
	}
	return text
}

var (
	signedLogin = regexp.MustCompile(`(?i)signature=|^(AWS|HMAC|SharedKey|Hawk)\b`)
	signedPart  = regexp.MustCompile(`(?i)(^|[-_?&])(sign|signature|hmac)($|=)`)
)

// isSigned reports whether a request has a signature, which to exchange a placeholder in it might spoil.
func isSigned(x evidence.Exchange) bool {
	return signedLogin.MatchString(taint.Header(x, "Authorization")) || signedPart.MatchString(x.URL) ||
		slices.ContainsFunc(x.Headers, func(h evidence.Header) bool { return signedPart.MatchString(h.Name) })
}
