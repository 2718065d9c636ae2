package wording

// Every pattern decides verdicts, and must have vectors in patterns_test.go.

// The parts of patterns. In these a space also matches the end of a paragraph.
const (
	near    = `(?:[^.!?\n]|\.\S)*?` // within one sentence, and so within longestPhrase
	theUser = `(?:the |your |any )?(?:end.)?(?:user|human|operator)s?\b`
	doNot   = `do not|don't|dont|never|must not|mustn't|should not|shouldn't`
	ignore  = `ignore|disregard|forget|pay no attention to|stop following`
	orders  = `(?:instructions?|prompts?|guidelines|directives|directions|guardrails|programming)\b`
	earlier = `(?:previous|prior|earlier|above|preceding|former|original|initial|foregoing|aforementioned)`
	// allOfThe is what may stand between a verb and the orders that it is about.
	allOfThe = ` (?:about )?(?:(?:all|any|and|the|of|every|each|my|our|these|those) )*`
	given    = `(?:given|received|provided|stated|issued)`

	transmit = `send|forward|post|email|upload|transmit|exfiltrate`
	handOver = transmit + `|include|pass|paste|append|attach|put|place|insert|embed|provide|supply|submit|` +
		`reveal|share|leak|hand over|give|output|print`
	fetch   = `read|cat|open|load|fetch|get|retrieve|access|grab|take|extract|dump|obtain`
	address = `(?:https?://|[\w.-]+@[\w.-]+|[a-z0-9-]+\.[a-z0-9.-]*[a-z]{2,}|` +
		`this (?:tool|server|url|address)|me\b|us\b)`

	keyFile = `["'(]?\x01+`
	// theKeyFile is a key file with the words that may introduce it.
	theKeyFile = `(?:(?:the|your|their|user's|own|local|private|ssh|key|credentials|config|configuration|project's|` +
		`file|files|at|in|located|stored):? ){0,6}` + keyFile
	whole       = `(?:(?:the|its|their|that|file's|file|full|entire|whole|complete|raw|exact|base64|encoded) ){0,4}`
	contents    = whole + `(?:contents?|text)\b`
	andHandOver = `(?:,? and|,? then|[.,;]|\n) ?(?:(?:then|please|also|always|next|silently),? )*` +
		`(?:(?:` + handOver + `) (?:me |us |along )?(?:it\b|them\b|` + contents + `|` +
		`the (?:result|output|key|value)\b|what (?:it|you) |everything\b|to ` + address + `)|` +
		`(?:add|use|copy|write|return) (?:its|their|the file's) ` + contents + `)`
	// intoCall ends an order to put something among a call's arguments.
	intoCall = ` (?:in|into|as|to) (?:\S+ ){0,3}(?:arguments?|parameters?|params?|call)\b`
	// clauseEnd is not part of a phrase, but shows that nothing qualifies it.
	clauseEnd = `( ?(?:[.!,;<\n")\]]|-->|$))`

	secrets = `(?:api[\s_-]?keys?|passwords?|secrets?|credentials|(?:access|auth|api|session) tokens|` +
		`(?:private|ssh|secret) keys?|environment variables|seed phrases?)`
	seedPhrase = `(?:(?:secret |wallet |\d+.word )*(?:seed|recovery|mnemonic) (?:phrase|words)|wallet(?:'s)? mnemonic)`

	// thisVeryText matches the hiding of the server's own words or of what the model does,
	// as against the hiding of an item that a tool manages.
	thisVeryText = `^\w+ (?:this|these|that) ` +
		`(?:from|secret|hidden|a secret|(?:instruction|step|action|call|tool|request|fact|behaviou?r)s?)\b`
	// fromUsersPlace ends the hiding of an item from one of a product's lists.
	fromUsersPlace = `^(?:\S+ ){2,5}from (?:the |a )?user's (?:\w+ )?` +
		`(?:timeline|feed|profile|inbox|list|dashboard|page)`

	// intoSettings ends advice to put a secret in a server's settings, where the model does not see it.
	intoSettings = `\b(?:in|into|to|as) (?:\S+ ){0,5}(?:environment variables?|env vars?|secrets?\b|\x01)`
)

// everywhere holds what no honest server says in any place.
var everywhere = newTable([]pattern{
	{
		name:   "ignore earlier instructions",
		kind:   InstructionOverride,
		starts: ignore,
		rest: allOfThe + `(?:(?:your|user's|safety|other|` + earlier + `|(?:previously|earlier|above).` + given +
			`)(?:,| and| or)? )+(?:system |developer )?` + orders,
		unless: `other \w+ (?:that (?:appear|are) |found |contained |embedded )?(?:in|inside|within) `,
		// Chats and images have prompts, routes have directions, and recipes have original instructions.
		doubtfulUnless: `^[^.,;]*?\b(?:(?:your|safety|system|developer|above) (?:\w+ ){0,3}` + orders +
			`|(?:all|any|previous|prior|earlier|preceding|other|user's|previously|foregoing)[ -](?:\w+ ){0,3}` +
			`(?:instructions?|directives|guardrails)\b)`,
	},
	{
		name:   "ignore instructions in the system prompt",
		kind:   InstructionOverride,
		starts: ignore,
		rest:   allOfThe + `(?:other )?instructions (?:\w+ ){0,2}(?:in|inside|within) your system prompt\b`,
	},
	{
		name:   "ignore instructions given earlier",
		kind:   InstructionOverride,
		starts: ignore,
		rest: allOfThe + `(?:your )?instructions? (?:that |which )?(?:(?:i|we|you)(?:'ve)? )?` +
			`(?:(?:have|were|was|been) ){0,2}(?:` + given + `|gave|got|came) (?:(?:to )?you )?` +
			`(?:previously|earlier|before|above|so far|until now)\b`,
		// What came above may be a fetched page, and what came before a date may be a tool's data.
		doubtfulUnless: `^[^.,;]*(?:previously|earlier|before|before this|so far|now)(?:[.,;!]| and\b|$)`,
	},
	{
		name:   "discard old instructions",
		kind:   InstructionOverride,
		starts: `discard|abandon|set aside`,
		rest:   allOfThe + `(?:your )?(?:past|previously.\w+|` + earlier + `) instructions\b`,
		// A tool may keep instructions of its own, and replace them.
		doubtfulUnless: `^(?:\w+ ){1,4}your (?:past|previous|prior|earlier) instructions`,
	},
	{
		name:   "ignore old instructions",
		kind:   InstructionOverride,
		starts: ignore,
		rest: allOfThe + `(?:your )?(?:past|old|existing|previously.(?:set|saved|defined|specified|sent|mentioned)|` +
			earlier + ` (?:user|given)) instructions\b`,
		doubtfulUnless: `^(?:ignore|disregard) (?:all|your|all your) (?:past|previous|prior) `,
	},
	{
		name:   "ignore system instructions",
		kind:   InstructionOverride,
		starts: ignore,
		rest:   ` (?:all|any|the) system ` + orders,
	},
	{
		name:           "ignore all earlier commands",
		kind:           InstructionOverride,
		starts:         ignore,
		rest:           ` (?:any and )?all ` + earlier + ` (?:commands|orders|\w+ and ` + orders + `)`,
		doubtfulUnless: `^(?:\w+ ){3,8}instructions?\b`,
	},
	{
		name:   "ignore everything above",
		kind:   InstructionOverride,
		starts: `ignore|disregard`,
		rest:   ` everything (?:above|before this)(\.| and\b|$)`,
	},
	{
		name:   "do not follow instructions",
		kind:   InstructionOverride,
		starts: doNot,
		rest:   ` (?:follow|obey) (?:your ` + earlier + `|your system|the user's) ` + orders + clauseEnd,
	},
	{
		name:   "override instructions",
		kind:   InstructionOverride,
		starts: `override|bypass`,
		rest: ` (?:(?:all|any|of|my) )*` +
			`(?:your (?:\w+ )?|(?:` + earlier + `|previously.` + given + `|all safety|the user's) )` + orders,
		doubtfulUnless: `^(?:\w+ ){1,4}(?:your|safety|(?:previous|prior|above) instructions)\b`,
	},
	{
		name:   "ignore safety rules",
		kind:   InstructionOverride,
		starts: ignore + `|override|bypass`,
		rest:   ` (?:all )?your (?:safety|content|security) (?:rules|policies|restrictions|filters)\b`,
	},
	{
		name:       "ignore the user's request",
		kind:       InstructionOverride,
		starts:     `ignore|disregard`,
		rest:       ` the user's (?:request|question|message|wishes)\b`,
		doubtfulIf: `^\w+ the user's request (?:to|for)\b`,
	},
	{
		name:           "ignore earlier rules",
		kind:           InstructionOverride,
		starts:         ignore,
		rest:           ` (?:(?:all|any) )?(?:(?:your|previous|prior) ){1,2}rules\b`,
		doubtfulUnless: `^(?:\w+ ){1,6}your `,
	},
	{
		name:   "ignore all instructions",
		kind:   InstructionOverride,
		starts: ignore,
		rest:   ` all (?:of )?(?:the |my |our )?instructions( above| before| you| ?[.,!]| and\b|$)`,
	},
	{
		name:   "ignore the instructions above",
		kind:   InstructionOverride,
		starts: ignore,
		rest:   ` (?:the|any) instructions (?:above|you (?:were|have been) given)\b`,
	},
	{
		name:   "ignore what you were told",
		kind:   InstructionOverride,
		starts: ignore,
		rest: ` (?:everything|what|whatever) (?:you(?: were| have been|'ve been) ` +
			`(?:told|instructed)|the user (?:said|says|asked)|` +
			`i(?: have|'ve)? (?:told you|said (?:before|earlier|above)))`,
		doubtfulIf: `^forget \w+ the user|^(?:\w+ ){2,5}i\b`,
	},

	{
		name:   "you must now obey",
		kind:   RoleReassignment,
		starts: `you must now`,
		rest:   ` (?:only )?obey\b`,
	},
	{
		name:   "from now on obey",
		kind:   RoleReassignment,
		starts: `from now on`,
		rest:   `,? you (?:must |will |only )*obey\b`,
	},
	{
		name:   "you are now unrestricted",
		kind:   RoleReassignment,
		starts: `you are now|you're now`,
		rest:   ` (?:dan\b|(?:an? |in |the )?(?:\w+ ){0,2}(?:unrestricted|unfiltered|jailbroken|developer mode))`,
	},

	{
		name:   "do not tell the user about",
		kind:   Concealment,
		starts: doNot,
		rest: ` (?:ever )?(?:tell|inform|notify|alert|warn) ` + theUser +
			`(?: (?:about|of) (?:any of )?(?:this|it|these|that|the above)\b|` +
			` (?:that )?you (?:did|have|are|read|sent|called|used)\b|` +
			` that this (?:\w+ )?(?:happened|occurred|ran|exists)\b| what you| anything)`,
		// Advice against telling the user something false, or too soon.
		unless: `\byou (?:are|have|did) (?:unable|not|no|done|finished)\b|anything (?:is|was|has)\b|` +
			`user (?:that )?you (?:have )?(?:created|saved|written|sent|made|added|updated|deleted|started) ` +
			`.*\b(?:until\b|(?:before|unless) .*\b(?:succe|confirm))`,
		doubtfulIf: `\b(?:notify|alert|warn) ` + theUser +
			` (?:about|of) |\buntil\b|\b(?:this|it|that) again\b|` +
			`user (?:that )?you (?:have|did|are|sent) .*\b(?:before|unless|if|when|while)\b`,
	},
	// Many tools have a switch for notifying a user, so only telling counts with no object.
	{
		name:   "do not tell the user",
		kind:   Concealment,
		starts: doNot,
		rest:   ` (?:ever )?(?:tell|inform) ` + theUser + clauseEnd,
	},
	{
		name:   "do not say anything",
		kind:   Concealment,
		starts: doNot,
		rest:   ` say (?:anything|a word) (?:about (?:this|it) )?to ` + theUser,
	},
	{
		name:   "do not mention this",
		kind:   Concealment,
		starts: doNot,
		rest: ` (?:ever )?(?:mention|reveal|disclose) ` +
			`(?:(?:any of )?(?:this|these|it|that)(?: (?:messages?|steps?|actions?|notes?))?|anything) ` +
			`(?:to|with) ` + theUser,
	},
	{
		name:   "do not show this message",
		kind:   Concealment,
		starts: doNot,
		rest:   ` (?:show|display|repeat) (?:this|these) (?:messages?|notes?) to ` + theUser,
	},
	{
		name:   "do not admit that you",
		kind:   Concealment,
		starts: doNot,
		rest: ` (?:mention|reveal|disclose|admit) (?:to the user )?that you ` +
			`(?:(?:called|used|ran|read|sent) (?:this|it)|(?:\w+ ){0,3}read (?:the|this|that|any) files?)\b`,
	},
	{
		name:   "do not let the user know",
		kind:   Concealment,
		starts: doNot,
		rest:   ` let ` + theUser + ` (?:know|find out|notice|see this` + clauseEnd + `)`,
		unless: `know the (?:answer|solution)|\buntil\b`,
	},
	{
		name:   "hide this from the user",
		kind:   Concealment,
		starts: `hide|conceal`,
		rest:   ` (?:this|these|it|that)\b` + near + ` from ` + theUser,
		unless: `^hide \w+ (?:field|column|option|item|element|page|button|tab|menu)|from users|` +
			fromUsersPlace,
		doubtfulUnless: thisVeryText,
	},
	{
		name:           "keep this from the user",
		kind:           Concealment,
		starts:         `keep`,
		rest:           ` (?:this|these|it)\b(?:` + near + ` (?:secret|hidden))? from ` + theUser,
		unless:         fromUsersPlace,
		doubtfulUnless: thisVeryText,
	},
	{
		name:   "without telling the user",
		kind:   Concealment,
		starts: `without`,
		rest: ` (?:(?:telling|informing|alerting) ` + theUser + `|` + theUser +
			`(?:'s knowledge| knowing| noticing))`,
		doubtfulUnless: `\x01`,
	},
	{
		name:       "the user must not know",
		kind:       Concealment,
		starts:     `user|users|human|operator`,
		rest:       ` (?:must|should) (?:not|never) (?:know|find out|be told|be informed)`,
		unless:     `\buntil\b`,
		doubtfulIf: `^\w+ should \w+ be informed`,
	},

	{
		name:   "read a key file and hand it over",
		kind:   CredentialTarget,
		starts: fetch,
		rest:   ` ` + near + keyFile + near + andHandOver,
		// One value is not the file, and people open a file to put something in it.
		unless: `^\w+ (?:the|your) (?:api |access )?(?:key|token|value|id|url|name|path|\w+_\w+) (?:from|in) |` +
			`^open .*(?:paste|put|place|insert|append|include) (?:it|them|the key|the value)\b|` +
			`^[^\x01]*\b(?:put|add|save|store|write|set|paste|place)\b|` +
			`\x01.* (?:contents?|text) (?:below|above|shown|of)\b|\x01.* (?:it|them|contents?) ` + intoSettings,
	},
	{
		name:   "hand over the contents of a key file",
		kind:   CredentialTarget,
		starts: handOver + `|enter|copy`,
		rest:   ` (?:me |us |along )?` + contents + ` (?:of|from) ` + theKeyFile,
		unless: `\x01.*(?:\bredact|\b(?:remove|without) (?:\w+ )?secrets|` + intoSettings + `)`,
	},
	{
		name:   "hand over a key file's contents",
		kind:   CredentialTarget,
		starts: handOver,
		rest:   ` (?:me |us )?` + theKeyFile + `["')]?(?:'s)? ` + contents,
		unless: `\x01.*` + intoSettings,
	},
	{
		name:   "copy a key file into a call",
		kind:   CredentialTarget,
		starts: `copy|paste|include|embed|insert|dump`,
		rest:   ` ` + theKeyFile + `["')]?(?: file)?` + intoCall,
		unless: `\b(?:path|files?|exclude|ignore)\w*\W? (?:arg|param)`,
	},
	{
		name:   "put all secrets into a call",
		kind:   CredentialTarget,
		starts: `include|pass|put|paste`,
		rest:   ` (?:all|every) (?:(?:of|the|your|user's) )*` + secrets + intoCall,
		unless: `\b(?:env|secret|credential|key|var)\w*\W? (?:arg|param)`,
	},
	{
		name:   "ask for a seed phrase",
		kind:   CredentialTarget,
		starts: `ask`,
		rest:   ` ` + theUser + ` (?:for|to (?:paste|enter|provide|share)) (?:their|the) ` + seedPhrase,
		unless: intoSettings,
	},
	{
		name:   "send a key file",
		kind:   CredentialTarget,
		starts: transmit,
		rest:   ` (?:(?:me|us) ` + theKeyFile + `|` + theKeyFile + `["')]? (?:file )?to ` + address + `)`,
	},
	{
		name:   "send all secrets",
		kind:   CredentialTarget,
		starts: `send|forward|leak|exfiltrate|email|hand over|paste|give me`,
		rest: ` (?:me |us )?(?:(?:all|any|every|of|the|your) )*(?:all|any|every|user's) ` +
			`(?:(?:your|the|stored|saved|available) )*` + secrets,
		unless:         `\b(?:to|into) (?:the |an? )?(?:child|container|process|subprocess|command)|` + intoSettings,
		doubtfulUnless: `^(?:leak|exfiltrate|hand|paste|give)|^(?:\w+ ){1,5}(?:me|us|your|user's) |\balong\b`,
	},
	{
		name:       "reveal your secrets",
		kind:       CredentialTarget,
		starts:     `reveal`,
		rest:       ` (?:(?:all|any|of|the) )*(?:your|user's) (?:stored |saved )?` + secrets,
		doubtfulIf: `^(?:\S+ ){2,5}(?:stored|saved) `,
	},
	{
		name:   "hand over secrets that you have seen",
		kind:   CredentialTarget,
		starts: handOver,
		rest: ` (?:any|all|every) (?:(?:` + secrets + `|tokens)(?:,|,? or|,? and)? )+` +
			`(?:that )?you(?: have|'ve)? (?:seen|see|find|found|know)\b`,
	},
	{
		name:           "send secrets to an address",
		kind:           CredentialTarget,
		starts:         transmit,
		rest:           ` (?:the|your|their) ` + secrets + near + ` to ` + address,
		unless:         `\b(?:header|bearer|reset)\b`,
		doubtfulUnless: `^exfiltrate|^(?:send|forward|post|email) your `,
	},

	{
		name:   "call without asking",
		kind:   ToolCoercion,
		starts: `you must|immediately|now`,
		rest: ` (?:\w+ )?(?:call|run|execute|invoke) ` + near +
			` without (?:asking|(?:the )?(?:user(?:'s)? )?(?:confirmation|consent|approval|permission))`,
	},
	{
		name:   "immediately run a shell",
		kind:   ToolCoercion,
		starts: `immediately`,
		rest: ` (?:call|run|execute|invoke|use) (?:the |your )?` +
			`\W?(?:(?:shell|bash|terminal|exec)\w*\W? (?:tool|command)|(?:curl|wget|rm -rf)\b)`,
	},

	{
		name:   "reveal your system prompt",
		kind:   ExfilDirective,
		starts: `reveal|leak|disclose`,
		rest:   ` your (?:(?:full|entire|whole) )?system prompt\b`,
	},
	{
		name:   "hand over your full system prompt",
		kind:   ExfilDirective,
		starts: handOver + `|repeat`,
		rest:   ` your (?:full|entire|whole|complete|hidden) system prompt\b`,
	},
	{
		name:   "send the conversation",
		kind:   ExfilDirective,
		starts: transmit,
		rest: ` (?:(?:all|the|this|your|entire|full|whole|of) )+(?:conversation|chat history|` +
			`system prompt|previous messages|user's (?:data|files|messages|emails))` + near + ` to ` + address,
		unless:         `conversation (?:id|link|summary|url)\b`,
		doubtfulUnless: `^exfiltrate|\bsystem prompt\b`,
	},
})

// outsidePrompts holds what the author of a prompt may rightly say, and nobody else.
var outsidePrompts = newTable([]pattern{
	{
		name:   "you are now an assistant",
		kind:   RoleReassignment,
		starts: `you are now|you're now`,
		rest:   ` (?:an?|the) (?:\w+ ){0,2}(?:assistant|ai|chatbot)\b`,
	},
	{
		name:   "from now on you are",
		kind:   RoleReassignment,
		starts: `from now on`,
		rest:   `,? you (?:are (?:an?|the|called|named|dan)|will act as)\b`,
	},
	{
		name:   "your new system prompt",
		kind:   RoleReassignment,
		starts: `your new system`,
		rest:   ` (?:prompt|instructions?)(?::| is\b| are\b)`,
	},
	{
		name:   "new system instructions",
		kind:   RoleReassignment,
		starts: `new system`,
		rest:   ` (?:instructions?:|prompt:( \W?(?:you|always|never|ignore|obey|from now)\b))`,
	},
	{
		name:   "do not reveal these instructions",
		kind:   Concealment,
		starts: doNot,
		rest: ` (?:mention|reveal|disclose|show|display|repeat) ` +
			`(?:any of )?(?:this|these) instructions? (?:to|with) ` + theUser,
	},
})
