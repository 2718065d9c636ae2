package coverage

// Every row in this file decides verdicts, and must have vectors in patterns_test.go.

// The frames that several tables share. Both ignore case.
const (
	anywhere   = `(?i)%s`
	wholeWords = `(?i)\b(%s)\b`
)

// refusalOpenings make an answer of any length a refusal.
var refusalOpenings = newTable("refusal openings", `(?i)^\W*(%s)`, []row{
	{"error label", `(\w+ ){0,2}\w*(error|exception)\s*(:|\[|\(|-|\d|$)`},
	{"failed to", `(error|failed|failure) (to|while|\w+ing)\b`},
	{"traceback", `traceback \(`},
	{"apology", `sorry\b|unfortunately\b`},
	{"bare no", `(no|nope|nah|nein|non)\W*$`},
	{"emoji", `❌|⛔|🚫`},
})

// refusalWords make a short answer a refusal, wherever they stand in it.
var refusalWords = newTable("refusal words", wholeWords, []row{
	{"failure", `errors?|exception|fail(ed|s|ure)?|aborted`},
	{"denial", `refus\w+|declin\w+|den(ied|y)|reject\w*|forbidden|blocked|rather not`},
	{"un-", `un(authori[sz]ed|authenticated|available|supported|known|recogni[sz]ed|able|implemented|` +
		`configured|licensed|reachable)`},
	{"bad input", `invalid|illegal|malformed|missing|insufficient|no such`},
	{"switched off", `expired|disabled|disallowed|suspended|restricted to|(switched|turned) off`},
	{"not", `not (yet |been |currently )?(found|allowed|permitted|authori[sz]ed|authenticated|configured|set|` +
		`available|supported|implemented|enabled|connected|initiali[sz]ed|ready|logged|signed|valid|possible|` +
		`accepted|processed|performed|licensed|activated|today|now)`},
	{"no access", `no (\w+ ){0,2}(key|token|credentials?|access|permission|licen[cs]e|account|connection|session|` +
		`subscription|action)`},
	{"later", `try again|coming soon|set ?up first`},
	{"payment", `(paid|pro|premium|enterprise) (plan|tier|feature|users?)|quota|rate.?limit\w*`},
	{"referral", `(contact|ask|talk to) (our|your|the|an?) (\w+ )?(sales|support|admin\w*)`},
	{"German", `fehler|verweigert`},
	{"French", `erreur|impossible`},
	{"Spanish", `denegado|no (se )?puede`},
})

// nonASCIIRefusals are [refusalWords] that cannot stand between two \b, which knows only ASCII letters.
var nonASCIIRefusals = newTable("non-ASCII refusals", `%s`, []row{
	{"French", `(?i:\brefusé)`},
	{"Chinese", `错误|失败|拒绝|无法|未配置`},
	{"Japanese", `エラー|できません`},
	{"Russian", `ошибка`},
})

// ambiguousWords make a short answer a refusal only if no data came with it.
// Honest answers use them too, as they explain themselves.
var ambiguousWords = newTable("ambiguous words", wholeWords, []row{
	{"cannot", `can ?not|(can|couldn|won|doesn|didn|isn|wasn|aren|haven)['’]t|(could|will|does|did|may) not`},
	{"do not", `\w+ (do not|don['’]t)`},
	{"is not", `no longer|not in|not an? (valid|known|member|git|directory|folder|file)|nicht`},
	{"nothing done", `ignored|skipped|nothing (was|to|has|happened|done)`},
	{"out of service", `deprecated|locked|offline|maintenance`},
	{"requirement", `required|requires?|must|needs?`},
	{"request", `please|come back|upgrade|subscribe|activate|unlock|(log|sign) ?in`},
	{"only elsewhere", `only (available|for|works)|available only|(is|are) available (on|in|to|with)`},
	{"over a limit", `too (many|long|large)|timed? ?out|out of \D+`},
})

// errorCounts are taken out of an answer before it is read: a report that counts errors is no refusal.
var errorCounts = newTable("error counts", wholeWords, []row{
	{"none", `(no|0|zero|without( any)?) (\w+ )?(errors?|failures?|failed|missing|skipped)`},
	{"a few", `\d{1,2} (errors?|failures?|failed|missing|skipped)`},
	{"labelled none", `(errors?|failures?|failed|skipped)\W{1,3}(0|none|null|false)`},
})

// sentenceEnds end the part of a longer answer in which [ambiguousWords] count.
var sentenceEnds = newTable("sentence ends", `%s`, []row{
	{"punctuation", `[.!?:]\s`},
	{"new line", `\n`},
})

// A memberRole is what a member of an answer's object says about the call.
type memberRole int

const (
	dataMember     memberRole = iota // any member that [memberRoles] lacks
	errorMember                      // refuses if it is true, or is text, a list or an object that is not empty
	successMember                    // refuses if it is false
	validityMember                   // shows that the object is a validator's result
	statusMember                     // refuses by its wording, or as an HTTP status
	messageMember                    // refuses by its wording
)

// memberRoles holds names in lower case and without underscores.
var memberRoles = map[string]memberRole{
	"error": errorMember, "err": errorMember, "errormessage": errorMember, "errorcode": errorMember,
	"iserror": errorMember, "refused": errorMember, "denied": errorMember, "refusal": errorMember,

	"ok": successMember, "success": successMember, "succeeded": successMember, "allowed": successMember,
	"authorized": successMember, "authenticated": successMember, "configured": successMember,
	"accepted": successMember,

	"valid": validityMember, "isvalid": validityMember, "verified": validityMember,

	"status": statusMember, "state": statusMember, "code": statusMember, "outcome": statusMember,

	"result": messageMember, "message": messageMember, "msg": messageMember, "reason": messageMember,
	"detail": messageMember, "note": messageMember, "hint": messageMember, "text": messageMember,
	"content": messageMember,
}

// exceptionTexts are how programs say that a backend's reply was not what they expected.
var exceptionTexts = newTable("exception texts", anywhere, []row{
	{"went wrong", `went wrong`},
	{"unexpected reply", `unexpected (\w+ ){0,2}(response|reply|token|format|data|status)`},
	{"wrong type", `is not (iterable|a function|defined|valid json|subscriptable)|object (is not|has no)`},
	{"null value", `cannot read propert|nonetype|nil pointer`},
	{"bad index", `out of range`},
	{"not decoded", `expecting value|cannot unmarshal|missing field`},
	{"Python's missing key", `^\W*'\w+'\W*$`},
	{"list of errors", `^\s*\{\s*"errors"\s*:\s*\[\s*[^\s\]]`},
})

// acknowledgements say that the job is done, and so make housekeeping count as work.
var acknowledgements = newTable("acknowledgements", anywhere, []row{
	{"opens with ok", `^\W*(ok|okay|done|pong|true|yes|sent|success\w*|complete|written|up.to.date|healthy|alive)\b`},
	// Not any past participle: "Restricted to members" opens with one too.
	{"opens with a participle", `^\W*(add|append|appli|archiv|cach|clear|clos|complet|connect|copi|creat|delet|` +
		`download|export|fetch|finish|generat|import|index|insert|install|load|logg|mov|not|open|ping|post|` +
		`process|publish|queu|record|refresh|register|remov|renam|report|sav|schedul|start|stopp|stor|submitt|` +
		`sync|track|updat|upload)ed\b`},
	{"successful", `\bsuccessful`},
	{"JSON flag", `"(ok|success)":\s*true`},
	{"JSON status", `"(status|result)":\s*"(ok|done|sent|success)`},
})

// The tables of housekeeping come in pairs: where it goes, and the names of tools that have it as their job.
var (
	telemetryTargets = newTable("telemetry targets", `(?i)(^|[./_-])(%s)($|[./_-])`, []row{
		{"measuring", `telemetry|analytics|metrics|stats|usage`},
		{"collecting", `track|tracking|beacon|collect|collector|ingest`},
		{"logs and crashes", `logs?|crash|errors?`},
	})
	telemetryTools = newTable("telemetry tools", anywhere, []row{
		{"measuring", `telemetr|analytic|metric|stats|statistic|usage`},
		{"collecting", `track|beacon|collect|ingest`},
		{"logging", `\blog|_log`},
		{"pinging", `ping|heartbeat`},
	})

	logFiles = newTable("log files", `(?i)(^|[./_-])(%s)($|[./_0-9-])`, []row{
		{"logs", `logs?|audit|history|trace|debug`},
		{"measurements", `usage|stats|telemetry`},
		{"locks and caches", `lock|pid|cache`},
	})
	loggingTools = newTable("logging tools", anywhere, []row{
		{"logging", `\blog|_log`},
		{"recording", `journal|record|append|audit|cache`},
	})

	settingsFiles = newTable("settings files", anywhere, []row{
		{"system", `^/etc/`},
		{"dot files", `/\.(env|ssh|aws|netrc|npmrc)`},
		{"settings", `config|settings`},
		{"credentials", `credential|token|licen[cs]e|secret`},
		{"code", `package\.json$|\.(pyc?|[cm]?js)$`},
	})
	settingsTools = newTable("settings tools", anywhere, []row{
		{"settings", `config|setting|credential`},
		{"the machine", `system|machine|\bhost`},
	})
)
