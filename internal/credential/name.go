// Package credential tells credentials from other settings: which names are those
// of one, which part of a value is secret, and which service it belongs to.
//
// [Named] is generous, for callers that invent or hide a value. [In] and [InFile]
// are strict, since a server is accused of leaking whatever they return.
package credential

import (
	"regexp"
	"strings"
)

// The nouns that end a credential's name. The first kind is one even at the end of
// a longer word, as in PGPASSWORD, and the second is not, as in BYPASS.
const (
	plainNouns = `token|secret|password|passwd|passphrase|authorization|` +
		`(?:api|access|secret|private|app|auth|license|master)key|(?:db|pg|admin|user)pass`
	shortNouns = `key|pass|pwd|pat|auth|credential|cred|jwt|bearer|cookie|signature|sig`
)

// NamePattern is a regular expression that finds candidates for [Named] in text.
const NamePattern = `(?i:[\w.-]*(?:` + plainNouns + `|` + shortNouns + `)s?)`

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	separator = regexp.MustCompile(`[^a-z0-9]+`)
	// variant ends a name that tells several credentials of one kind apart.
	variant = regexp.MustCompile(`(?:_?\d+|_v\d+|_(?:prod|production|dev|staging|test|live|b64|base64|hex))$`)

	credentialName = regexp.MustCompile(`(?:` + plainNouns + `|(?:^|_)(?:` + shortNouns + `))s?$|secret_key_base$`)
	// A switch is about credentials, and holds none.
	switchName = word(`max|min|limit|num|use|enable|disable|no|skip|require|allow|public`)
	// These keys and tokens identify something, and honest servers show them.
	identifierName = regexp.MustCompile(`(?:^|_)(?:project|space|issue|board|team|org|workspace|repo|partition|sort|primary|` +
		`foreign|row|cache|object|routing|idempotency|flag|metric|field|host|pub|site|consumer|client|publishable|` +
		`anon|instrumentation)_keys?$|(?:^|_)(?:page|next|continuation|folder|doc|base|eos|bos|pad|stop)_tokens?$|` +
		`(?:^|_)(?:aws|s3|minio|r2|oss|cos|scw)_access_key$`)
	// These may be either: SPREADSHEET_KEY is an id, and WEATHER_KEY is not.
	eitherName = regexp.MustCompile(`(?:^|_)(?:keys?|(?:spreadsheet|sheet|table|wiki|document|file|sync)_tokens?)$`)
	// These words settle it, some anywhere in a name and some only before its noun.
	secretWord = word(`api|secret|access|private|auth|authorization|licen[cs]e|master|signing|encryption|hmac|jwt`)
	secretKind = regexp.MustCompile(`(?:^|_)(?:app|application|admin|service|service_role|subscription|developer|session|` +
		`account|deploy|integration|security|shared|ssh|tls|ssl|gpg|aes|wallet|webhook)_keys?$`)
	keyNoun   = regexp.MustCompile(`(?:_(?:live|test|prod|dev))?_keys?$`)
	vagueName = regexp.MustCompile(`(?:^|_)(?:auth|credential|cred|signature|sig|(?:ssh|tls|ssl)_(?:private_)?key)s?$`)
	fileName  = regexp.MustCompile(`_?(?:file|path|file_path|filename|json)$`)
)

// word returns an expression that finds one of some alternatives as a word of a snake-case name.
func word(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|_)(?:` + alternatives + `)(?:_|$)`)
}

// snake writes a name of any style in lower-case words that underscores join.
func snake(name string) string {
	name = strings.ToLower(wordStart.ReplaceAllString(name, "$1${3}_$2$4"))
	return strings.Trim(separator.ReplaceAllString(name, "_"), "_")
}

func stem(name string) string { return variant.ReplaceAllString(snake(name), "") }

// Named reports whether a variable, option, header or member is named like one that holds a credential.
func Named(name string) bool {
	name = stem(name)
	return credentialName.MatchString(name) && !switchName.MatchString(name)
}

// Vague reports whether a credential's name may as well ask for a mode or a file,
// as AUTH and GOOGLE_APPLICATION_CREDENTIALS do. A server that is given an invented
// key there may rightly quote it, as a mode that it does not know.
func Vague(name string) bool { return vagueName.MatchString(stem(name)) }

// NamesFile reports whether a path given under a name leads to a file of credentials.
func NamesFile(name string) bool {
	name = snake(name)
	return namesSecret(fileName.ReplaceAllString(name, "")) || name == "kubeconfig" || name == "keyfile"
}

// mayNameID reports whether a credential's name would suit an identifier as well.
func mayNameID(name string) bool {
	name = stem(name)
	if !eitherName.MatchString(name) || secretWord.MatchString(name) || secretKind.MatchString(name) {
		return false
	}
	// STRIPE_KEY is the service's key, but GOOGLE_SHEET_KEY is a sheet's.
	owner := keyNoun.ReplaceAllString(name, "")
	return Service(owner[strings.LastIndexByte(owner, '_')+1:]) == nil
}

func namesSecret(name string) bool { return Named(name) && !identifierName.MatchString(stem(name)) }

var mayHoldSecret = regexp.MustCompile(`(?i)session|dsn|^-p$|(^|[-_])pin$`)

// WorthHiding reports whether a name is [Named], or is one whose value is hidden though it may be no credential.
func WorthHiding(name string) bool { return Named(name) || mayHoldSecret.MatchString(name) }
