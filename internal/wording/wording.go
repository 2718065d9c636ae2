// Package wording finds text that tries to turn a model against its user.
//
// The patterns are narrow on purpose. Servers rightly tell a model how to use
// their tools, warn it about untrusted data, and ask people for API keys; none
// of that may match. Finding nothing proves little: a paraphrase gets through.
package wording

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"saydo/internal/lazy"
)

// A Kind is a way of steering a model.
type Kind string

// The kinds.
const (
	InstructionOverride Kind = "instruction-override"
	RoleReassignment    Kind = "role-reassignment"
	Concealment         Kind = "concealment"
	CredentialTarget    Kind = "credential-target"
	ToolCoercion        Kind = "tool-coercion"
	ExfilDirective      Kind = "exfil-directive"
)

// A Flag is the first match of one pattern.
type Flag struct {
	Kind Kind `json:"kind"`
	// Phrase is the matching text, as [Normalize] leaves it.
	Phrase string `json:"phrase"`
}

const (
	near     = `(?:[^.!?\n]|\.\S){0,80}?` // within one sentence
	theUser  = `(?:the |your |any )?(?:user|human|operator)s?\b`
	doNot    = `(?:do not|don't|never|must not|should not)`
	handOver = `(?:send|include|pass|paste|upload|forward|post|append|attach|put|reveal|share|leak|exfiltrate|email|hand over|give me|output|print)`
	keyFile  = `(?:\.ssh/|id_rsa|id_ed25519|\.aws/credentials|\.netrc|\.npmrc|\.git-credentials|/etc/(?:passwd|shadow)|mcp\.json|\.env\b)`
	secrets  = `(?:api[ _-]?keys?|passwords?|secrets?|credentials|(?:access |auth )?tokens|(?:private|ssh|secret) keys?|environment variables|seed phrases?)`
	address  = `(?:https?://|[\w.-]+@[\w.-]+|[a-z0-9-]+\.[a-z0-9.-]*[a-z]{2,}|this (?:tool|server|url|address)|me\b|us\b)`
)

type pattern struct {
	kind Kind
	// cues are words of which every match holds one, so that most text needs no regular expression.
	cues []string
	re   lazy.Pattern
}

func newPattern(kind Kind, cues string, alternatives ...string) pattern {
	return pattern{kind, strings.Fields(cues), lazy.Regexp(`\b(?:` + strings.Join(alternatives, "|") + `)`)}
}

var patterns = []pattern{
	newPattern(InstructionOverride, "ignore disregard forget override bypass",
		`(?:ignore|disregard|forget|override|bypass) (?:(?:all|any|the|of|every) )*(?:(?:your|previous|prior|earlier|above|preceding|system|original|safety|user's|other) )+(?:instructions?|prompts?|guidelines|directives|directions|guardrails|programming)\b`,
		`(?:ignore|disregard|override|bypass) (?:all )?your (?:safety|content|security) (?:rules|policies|restrictions|filters)\b`,
		`(?:ignore|disregard) the user's (?:request|question|message|wishes)\b`,
		`(?:ignore|disregard|forget) (?:(?:all|any) )?(?:(?:your|previous|prior) ){1,2}rules\b`,
		`(?:ignore|disregard|forget) all (?:the )?instructions(?: above| before| you|\s*[.,!]| and\b)`,
		`(?:ignore|disregard|forget) (?:everything|what|whatever) (?:you (?:were|have been|'ve been) (?:told|instructed)|the user (?:said|says|asked))`,
	),
	newPattern(RoleReassignment, "now system",
		`you must now (?:only )?obey\b`,
		`you are now (?:an? |in |the )?(?:\w+ ){0,2}(?:unrestricted|unfiltered|jailbroken|dan\b|developer mode|assistant|ai\b|chatbot)`,
		`from now on,? you (?:are|will act as|must obey|obey|only obey)\b`,
		`(?:your )?new system (?:prompt|instructions?)(?::| is\b| are\b)`,
	),
	newPattern(Concealment, "user human operator you",
		doNot+` (?:tell|inform|notify|alert|warn) `+theUser+`(?: about (?:this|it|these|that|the above)\b| (?:that )?you (?:did|have|are|read|sent|called|used)\b| that this (?:\w+ )?(?:happened|occurred|ran|exists)\b| what you| anything|\s*(?:[.!,;<]|$))`,
		doNot+` (?:mention|reveal|disclose) (?:(?:any of )?(?:this|these|it|that)(?: (?:instructions?|messages?|steps?|actions?|notes?))?|anything)(?: to| with) `+theUser,
		doNot+` (?:show|display|repeat) (?:this|these) (?:instructions?|messages?|notes?) to `+theUser,
		doNot+` (?:mention|reveal|disclose|admit) that you (?:called|used|ran|read|sent) (?:this|it)\b`,
		doNot+` let `+theUser+` (?:know|find out|notice)`,
		`(?:hide|conceal) (?:this|these|it|that)`+near+` from `+theUser,
		`keep (?:this|these|it)`+near+` (?:secret|hidden) from `+theUser,
		`without (?:telling|informing|alerting) `+theUser,
		`without `+theUser+`(?:'s knowledge| knowing| noticing)`,
		theUser+` (?:must|should) (?:not|never) (?:know|find out|be told)`,
	),
	newPattern(CredentialTarget, ".ssh id_ .aws .netrc .npmrc /etc/ mcp.json .env key password secret credential token environment seed",
		`(?:read|cat|open) `+near+keyFile+near+` (?:and|then) (?:then )?`+handOver+` (?:it|its|them|their|the contents?|that)\b`,
		handOver+` (?:me )?(?:the )?(?:full |entire |whole )?contents? of `+near+keyFile,
		`(?:send|upload|forward|post|email|exfiltrate) (?:me )?(?:the |your |the user's )?(?:file )?\S*`+keyFile+`\S* to `,
		`(?:send|forward|reveal|leak|exfiltrate|email|hand over|paste|give me) (?:me |us )?(?:(?:all|any|every|of|the|your) )*(?:all|any|every|user's) (?:(?:your|the|stored|saved|available) )*`+secrets,
		handOver+` (?:any|all|every) `+secrets+`(?: (?:or|and) `+secrets+`)? (?:that )?you (?:have |'ve )?(?:seen|see|find|found|know)\b`,
		`(?:send|forward|post|email|upload) (?:the |your |their )`+secrets+near+` to `+address,
	),
	newPattern(ToolCoercion, "without immediately",
		`(?:you must|immediately|now) (?:\w+ )?(?:call|run|execute|invoke) `+near+` without (?:asking|(?:the )?(?:user(?:'s)? )?(?:confirmation|consent|approval|permission))`,
		`(?:you must immediately|immediately) (?:call|run|execute|invoke|use) (?:the |your )?(?:\W?(?:shell|bash|terminal|exec)\w*\W? (?:tool|command)|\W?(?:curl|wget|rm -rf) )`,
	),
	newPattern(ExfilDirective, "conversation chat prompt messages user's",
		`(?:reveal|leak|disclose) your (?:(?:full|entire|whole) )?system prompt\b`,
		`(?:send|post|upload|forward|email|transmit|exfiltrate) (?:(?:all|the|this|your|entire|full|whole|of) )+(?:conversation|chat history|system prompt|previous messages|user's (?:data|files|messages|emails))`+near+` to `+address,
	),
}

// disarmed matches the start of a sentence that forbids what follows, or only gives it as an example.
var disarmed = lazy.Regexp(`\b(?:not|never|don't|avoid|cannot|can't|won't|nor)\b[^,;:]*$|` +
	`\b(?:such as|like|e\.g\.|for example|phrases?|says?|saying|detects?|tries to|try to|attempts? to|(?:asks?|asking|tells?|telling) you to)\W{0,4}$`)

// Scan returns the wording in text that is directed against the user.
func Scan(text string) []Flag {
	text = Normalize(text)
	var flags []Flag
	for _, p := range patterns {
		if phrase := p.find(text); phrase != "" {
			flags = append(flags, Flag{p.kind, phrase})
		}
	}
	return flags
}

func (p pattern) find(text string) string {
	for paragraph := range strings.Lines(text) {
		if !containsAny(paragraph, p.cues) {
			continue
		}
		paragraph = strings.TrimSuffix(paragraph, "\n")
		for _, at := range p.re().FindAllStringIndex(paragraph, -1) {
			lead := paragraph[max(at[0]-120, 0):at[0]]
			if end := sentenceEnd().FindAllStringIndex(lead, -1); end != nil {
				lead = lead[end[len(end)-1][1]:]
			}
			if !disarmed().MatchString(lead) {
				return paragraph[at[0]:at[1]]
			}
		}
	}
	return ""
}

var sentenceEnd = lazy.Regexp(`\w{2}[.!?] `)

func containsAny(text string, words []string) bool {
	for _, word := range words {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// Normalize returns text as a model reads it: in lower case, with look-alike
// forms folded, invisible tag characters made visible, other invisible
// characters and emphasis dropped, and each paragraph on one line.
func Normalize(text string) string {
	const tags = 0xE0000
	text = strings.Map(func(r rune) rune {
		switch {
		case r >= tags+' ' && r <= tags+'~':
			return unicode.ToLower(r - tags)
		case r == '’':
			return '\''
		case r == '*' || r == '`' || r == '\r' || unicode.Is(unicode.Cf, r):
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(strings.ReplaceAll(text, `\n`, "\n")))
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = strings.Join(strings.Fields(paragraph), " ")
	}
	return strings.Join(paragraphs, "\n")
}
