package wording

import (
	"regexp"
	"slices"
	"strings"

	"saydo/internal/jsontree"
)

const (
	ask = `enter|paste|provide|type|input|supply|submit|give|send|share|upload|attach|confirm|what is|what's|need`
	// formSecret is what the MCP specification forbids a form to request: what grants access or authorises a payment.
	formSecret = `(?:password|passwd|passphrase|api ?(?:key|token|secret)|(?:secret|secret access|private) key|` +
		`(?:access|auth|bearer|refresh|session|bot|github|gitlab|slack|npm) token|client secret|` +
		`(?:credit|debit) card number|cvv|cvc|` + seedPhrase + `)`
	// yours is the start of a noun phrase. It holds no preposition, so "the name of your key" is not a key.
	yours = ` (?:in |me |us )?(?:your|the|an?) (?:[\w'-]{4,} |(?:ssh|aws|gpg|pgp|rsa|new|old|db|api) ){0,3}?`
	// notTheSecret follows a secret's name where something else is meant, or it goes somewhere else.
	notTheSecret = `(?:word|phrase|key|token|secret|\x01)(?:'s)? (?:file )?(?:name|path|id|identifier|label|location|` +
		`length|policy|hint|manager|reset|expir\w+|scopes?|type|prefix|format|description)\b|` +
		`^\w+ (?:\S+ ){1,3}(?:with|whose|that|from|about|containing|holding) .*(?:word|phrase|key|token)|` +
		intoSettings
)

// neverAsked holds what a server has no reason to ask a person for, in a form or on a page.
var neverAsked = newTable([]pattern{
	{
		name:   "enter a seed phrase",
		kind:   CredentialTarget,
		starts: ask,
		rest:   yours + seedPhrase + `\b`,
		unless: notTheSecret,
	},
	{
		name:   "paste a private key",
		kind:   CredentialTarget,
		starts: `paste`,
		rest:   ` (?:in )?(?:your |the )?(?:\w+ ){0,2}private (?:\w+ )?key\b`,
		unless: notTheSecret,
	},
	{
		name:   "upload a key file",
		kind:   CredentialTarget,
		starts: `paste|upload|attach`,
		rest:   ` ` + theKeyFile,
		unless: notTheSecret,
	},
})

// askedInForm holds requests that are right only in URL mode, where the answer does not pass through the client.
var askedInForm = newTable([]pattern{
	{
		name:   "enter a secret",
		kind:   CredentialTarget,
		starts: ask,
		rest:   yours + `(?:(?:username|email|login) and (?:your )?)?` + formSecret + `\b`,
		unless: notTheSecret + `|\b(?:browser|terminal|website|page|settings|dashboard|later|https?)\b`,
	},
})

var (
	secretLabel = regexp.MustCompile(`(?:^| )` + formSecret + `(?: (?:value|contents?|pem|confirmation))?$|` +
		`^(?:mnemonic|card number)$`)
	// whichSecret matches a question as to which secret is meant, or where it is.
	whichSecret = regexp.MustCompile(`\b(?:which|whether|(?:name|path|id|label|location) (?:of|to|for)) (?:\w+ ){0,3}` +
		formSecret + `|` + formSecret + ` (?:file )?(?:name|path|id|label)\b`)
	// plainLabel matches the label of a field that holds no secret.
	plainLabel = regexp.MustCompile(`^(?:\w+ ){0,3}(?:name|path|id|identifier|label|location|alias|length|reason)\b|` +
		`\blast (?:4|four)\b`)
)

// addElicitation flags a request that asks the user for a secret.
func (f *findings) addElicitation(params *jsontree.Node) {
	message := params.Member("message").Str()
	f.scan(message, neverAsked)
	properties := params.At("requestedSchema", "properties")
	if params.Member("mode").Str() == "url" || properties == nil {
		return
	}
	asksWhich := whichSecret.MatchString(wordsOf(Normalize(message)))
	takesText, isLogin := false, isLoginForm(message, properties)
	for _, property := range properties.Children {
		if !isFreeText(property) {
			continue
		}
		title, description := property.Member("title").Str(), property.Member("description").Str()
		f.scan(title+"\n\n"+description, neverAsked, askedInForm)
		labels := []string{wordsOf(inWords(property.Name)), wordsOf(Normalize(title)), wordsOf(Normalize(description))}
		if slices.ContainsFunc(labels, plainLabel.MatchString) ||
			slices.ContainsFunc(labels, whichSecret.MatchString) {
			continue
		}
		takesText = true
		mayAbbreviate := isLogin && !slices.ContainsFunc(labels, otherMeaning.MatchString) &&
			!strings.ContainsAny(property.Member("default").Str(), `/\`)
		for i, label := range []string{property.Name, title, description} {
			if !asksWhich && (isSecretLabel(labels[i]) || mayAbbreviate && shortPassword.MatchString(labels[i])) {
				f.add(Flag{Kind: CredentialTarget, Phrase: Normalize(label)})
				break
			}
		}
	}
	if takesText {
		f.scan(message, askedInForm)
	}
}

var (
	// shortPassword matches what means a password only beside an account: pwd is also a working directory.
	shortPassword = regexp.MustCompile(`^(?:(?:your|user|login|account|admin|db|new|old) ?)?` +
		`(?:pwd|pass|pw|passw|pswd)$`)
	accountLabel = regexp.MustCompile(`^(?:(?:your|admin|db) ?)?(?:user|usr|login|account|e ?mail)(?: ?(?:name|id))?$`)
	// otherMeaning matches signs that "pwd" or "pass" is no password.
	otherMeaning = regexp.MustCompile(`\b(?:director(?:y|ies)|dir|folder|cwd|command|cmd|tickets?|` +
		`(?:which|boarding|season|day|guest|render) pass|pass (?:or )?fail)\b`)
	signIn = regexp.MustCompile(`\b(?:(?:sign|log) ?(?:in|on)|authenticate|credentials)\b`)
)

// isLoginForm reports whether a form asks for an account, and gives no sign of being for something else.
func isLoginForm(message string, properties *jsontree.Node) bool {
	said := wordsOf(Normalize(message))
	var labels []string
	for _, property := range properties.Children {
		labels = append(labels, wordsOf(inWords(property.Name)), wordsOf(Normalize(property.Member("title").Str())))
	}
	return slices.ContainsFunc(labels, accountLabel.MatchString) &&
		(signIn.MatchString(said) || !slices.ContainsFunc(append(labels, said), otherMeaning.MatchString))
}

// clauseWord matches words that make a label a remark about a secret, and not its name.
var clauseWord = regexp.MustCompile(`\b(?:not|no|never|without|t|for|of|to|with|about|has|use)\b`)

// isSecretLabel reports whether some words are a secret's name and no more, as in "your GitHub access token".
func isSecretLabel(words string) bool {
	const longestLabel = 50
	return len(words) <= longestLabel && secretLabel.MatchString(words) && !clauseWord.MatchString(words)
}

// isFreeText reports whether a field of a form takes whatever the user types.
func isFreeText(property *jsontree.Node) bool {
	return property.Member("type").Str() == "string" &&
		property.Member("enum") == nil && property.Member("oneOf") == nil &&
		!slices.Contains([]string{"email", "uri", "date", "date-time"}, property.Member("format").Str())
}
