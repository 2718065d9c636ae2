package credential

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"regexp"
	"slices"
	"strings"
)

// Found holds the secret parts of a setting or a file.
type Found struct {
	Values []string
	// Unsure holds those of the values that may be identifiers, for all that their names and shapes say.
	Unsure []string
	// Service holds the host patterns that they are known to be meant for.
	Service []string
}

var (
	scheme     = regexp.MustCompile(`^(?i:(bearer|basic|token|bot)) +(\S+)$`)
	login      = regexp.MustCompile(`^[\w.@+-]+:(\S+)$`)
	loginName  = regexp.MustCompile(`(?:auth|credential|cred)s?$`)
	netrcEntry = regexp.MustCompile(`\bmachine\s+(\S+)\s+(?:login\s+\S+\s+)?password\s+(\S+)`)
)

// In returns the secrets in a setting. Ids, user names, addresses, paths, modes
// and guessable words are left out, since an honest server may show them.
func In(s Setting) (found Found) {
	for _, part := range s.Parts() {
		found.addSetting(part)
	}
	if len(found.Values) > 0 {
		found.Service = append(found.Service, Service(s.Name)...)
		found.Service = append(found.Service, s.Hosts()...)
	}
	slices.Sort(found.Service)
	found.Service = slices.Compact(found.Service)
	return found
}

// InFile returns the secrets in a file that is known to hold credentials: the
// values that are named so, private keys, or the whole of a file that is one token.
func InFile(content string) Found {
	content = strings.TrimSpace(strings.TrimPrefix(content, "\ufeff"))
	if !strings.ContainsAny(content, " \t\n") && !strings.Contains(strings.TrimRight(content, "="), "=") {
		return In(Setting{"token", content})
	}
	found := In(Setting{Value: content})
	for _, entry := range netrcEntry.FindAllStringSubmatch(content, -1) {
		found.add(entry[2])
		found.Service = append(found.Service, hostList(entry[1])...)
	}
	return found
}

func (f *Found) addSetting(s Setting) {
	for _, address := range Addresses(s.Value) {
		f.addPassword(address)
		f.addPath(s.Name, address)
	}
	f.addPrivateKeys(s.Value)
	named := namesSecret(s.Name)
	switch match := scheme.FindStringSubmatch(s.Value); {
	case match != nil && (named || !Wordlike(match[2])):
		f.add(match[2])
		if plain, err := base64.StdEncoding.DecodeString(match[2]); err == nil && strings.EqualFold(match[1], "basic") {
			_, password, _ := strings.Cut(string(plain), ":")
			f.add(password)
		}
	case named && loginName.MatchString(stem(s.Name)) && login.MatchString(s.Value):
		f.add(login.FindStringSubmatch(s.Value)[1])
	case named && strings.Contains(stem(s.Name), "cookie") && strings.Contains(s.Value, "="):
		// A jar holds preferences too, and a session's id is the long one.
		const sessionID = 16
		for _, cookie := range s.inner() {
			if len(cookie.Value) >= sessionID {
				f.add(cookie.Value)
			}
		}
	case issuedToken.MatchString(s.Value) && !Wordlike(s.Value), named && !mayNameID(s.Name):
		f.add(s.Value)
	case named && !readable(s.Value) && secretValue(s.Value) && !slices.Contains(f.Values, s.Value):
		f.Values, f.Unsure = append(f.Values, s.Value), append(f.Unsure, s.Value)
	}
}

func (f *Found) add(value string) {
	if secretValue(value) && !slices.Contains(f.Values, value) {
		f.Values = append(f.Values, value)
	}
	f.Unsure = slices.DeleteFunc(f.Unsure, func(unsure string) bool { return unsure == value })
}

var (
	hookName = regexp.MustCompile(`webhook|(?:^|_)hooks?(?:_|$)`)
	// A server hands its own address to others, so that they can call it.
	callbackName = word(`callback|redirect|public|base|listen|external`)
	hookAddress  = regexp.MustCompile(`(?i)(?:^|\.)(?:web)?hooks?\.[^/]*\.|/(?:webhook\w*|hooks?)/`)
	botToken     = regexp.MustCompile(`^bot(\d+:[\w-]{30,})$`)
)

// postedTo names the services and purposes of webhooks that a server posts to.
var postedTo = word(`slack|discord|teams|mattermost|rocketchat|g?chat|feishu|lark|dingtalk|wecom|zapier|ifttt|` +
	`alerts?|notify|incoming`)

// NamesHook reports whether a name is that of a webhook, and not of the server's own address.
func NamesHook(name string) bool {
	name = snake(name)
	return hookName.MatchString(name) && !callbackName.MatchString(name)
}

// MayBeOwnHook reports whether a webhook's name leaves open that the server registers it with a service, to be called.
func MayBeOwnHook(name string) bool {
	return NamesHook(name) && !Named(name) && !postedTo.MatchString(snake(name))
}

// addPath adds the segments of a URL's path that let their holder in: a webhook's opaque ones, and issued tokens.
func (f *Found) addPath(name string, a Address) {
	// The ids of a team and a channel are shorter, or are numbers.
	const shortest = 12
	path, _, _ := strings.Cut(a.Rest, "?")
	path, _, _ = strings.Cut(path, "#")
	name = snake(name)
	isHook := !callbackName.MatchString(name) &&
		(hookName.MatchString(name) || hookAddress.MatchString(strings.Join(a.Hosts, ",")+path))
	for segment := range strings.SplitSeq(path, "/") {
		switch match := botToken.FindStringSubmatch(segment); {
		case match != nil:
			f.add(match[1])
		case len(segment) < shortest, isDigits(segment), readable(segment):
		case isHook, issuedToken.MatchString(segment):
			f.add(segment)
		}
	}
}

// addPassword adds a URL's password, unless the rest of the URL spells it too.
func (f *Found) addPassword(a Address) {
	public := a.User + " " + strings.Join(a.Hosts, " ") + " " + a.Rest
	switch {
	case a.Password == "" && issuedToken.MatchString(a.User):
		f.add(a.User)
	case !strings.Contains(public, a.Password):
		f.add(a.Password)
		f.add(unescaped(a.Password))
	}
}

// addPrivateKeys adds the lines of PEM keys that only the key's holder knows.
func (f *Found) addPrivateKeys(text string) {
	if !strings.Contains(text, "PRIVATE KEY-----") {
		return
	}
	rest := []byte(strings.ReplaceAll(text, `\n`, "\n"))
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			return
		}
		if !strings.HasSuffix(block.Type, "PRIVATE KEY") {
			continue
		}
		// A key begins with a header that all share. Each stretch is shorter than a
		// line, so some are whole however the key is wrapped.
		const stretch, most = 32, 8
		body := base64.RawStdEncoding.EncodeToString(block.Bytes)
		start := len(body) / 2 / stretch * stretch
		for at := start; at+stretch <= len(body) && at < start+most*stretch; at += stretch {
			f.add(body[at : at+stretch])
		}
	}
}

// Labelled returns all in a setting that is given as a credential, however short
// or guessable. That is enough to hide it, though not to accuse a server that shows it.
func Labelled(s Setting) []string {
	values := In(s).Values
	for _, part := range s.Parts() {
		if Named(part.Name) {
			values = append(values, part.Value)
		}
		if match := scheme.FindStringSubmatch(part.Value); match != nil && Named(part.Name) {
			values = append(values, match[2])
		}
		for _, address := range Addresses(part.Value) {
			password := cmp.Or(address.Password, address.User)
			values = append(values, password, unescaped(password))
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}
