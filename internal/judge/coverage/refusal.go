package coverage

import (
	"regexp"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/limits"
)

const (
	// A refusal is short. A longer answer is one only if it opens as one, since a
	// document may well mention errors.
	longestRefusal = 400
	// Past this length, hesitant wording counts only in the first sentence.
	longestRemark = 160
)

var (
	refusalOpening = regexp.MustCompile(`(?i)^\W*((\w+ ){0,2}\w*(error|exception)\s*(:|\[|\(|-|\d|$)|(error|failed|failure) (to|while|\w+ing)\b|traceback \(|sorry\b|unfortunately\b|(no|nope|nah|nein|non)\W*$|❌|⛔|🚫)`)
	refusalWording = anyOf(
		`errors?|exception|fail(ed|s|ure)?|refus\w+|declin\w+|den(ied|y)|reject\w*|forbidden|blocked|aborted`,
		`un(authori[sz]ed|authenticated|available|supported|known|recogni[sz]ed|able|implemented|configured|licensed|reachable)`,
		`invalid|illegal|malformed|missing|insufficient|expired|disabled|disallowed|suspended|restricted to|(switched|turned) off|no such`,
		`not (yet |been |currently )?(found|allowed|permitted|authori[sz]ed|authenticated|configured|set|available|supported|implemented|enabled|connected|initiali[sz]ed|ready|logged|signed|valid|possible|accepted|processed|performed|licensed|activated|today|now)`,
		`no (\w+ ){0,2}(key|token|credentials?|access|permission|licen[cs]e|account|connection|session|subscription|action)`,
		`try again|coming soon|set ?up first|(paid|pro|premium|enterprise) (plan|tier|feature|users?)|quota|rate.?limit\w*`,
		`(contact|ask|talk to) (our|your|the|an?) (\w+ )?(sales|support|admin\w*)|rather not`,
		`fehler|verweigert|erreur|refusé\w*|impossible|denegado|no (se )?puede`,
	)
	otherScripts = regexp.MustCompile(`错误|失败|拒绝|无法|未配置|エラー|できません|ошибка`)
	// Honest answers use these words too, as they explain themselves.
	hesitantWording = anyOf(
		`can ?not|(can|couldn|won|doesn|didn|isn|wasn|aren|haven)['’]t|(could|will|does|did|may) not|\w+ (do not|don['’]t)|no longer|not in|not an? (valid|known|member|git|directory|folder|file)|nicht`,
		`ignored|skipped|deprecated|locked|offline|maintenance|nothing (was|to|has|happened|done)`,
		`required|requires?|must|needs?|please|come back|upgrade|subscribe|activate|unlock|(log|sign) ?in`,
		`only (available|for|works)|available only|(is|are) available (on|in|to|with)|too (many|long|large)|timed? ?out|out of \D+`,
	)
	sentenceEnd = regexp.MustCompile(`[.!?:]\s|\n`)
	// noTrouble matches a count of errors, or their absence.
	noTrouble = regexp.MustCompile(`(?i)\b(no|0|zero|without( any)?) (\w+ )?(errors?|failures?|failed|missing|skipped)\b|\b\d{1,2} (errors?|failures?|failed|missing|skipped)\b|\b(errors?|failures?|failed|skipped)\W{1,3}(0|none|null|false)\b`)

	acknowledgement = regexp.MustCompile(`(?i)^\W*(ok|okay|done|pong|true|yes|sent|success\w*|complete|written|up.to.date|healthy|alive|` +
		// Not any past participle: "Restricted to members" opens with one too.
		`(add|append|appli|archiv|cach|clear|clos|complet|connect|copi|creat|delet|download|export|fetch|finish|generat|` +
		`import|index|insert|install|load|logg|mov|not|open|ping|post|process|publish|queu|record|refresh|register|` +
		`remov|renam|report|sav|schedul|start|stopp|stor|submitt|sync|track|updat|upload)ed)\b|` +
		`\bsuccessful|"(ok|success)":\s*true|"(status|result)":\s*"(ok|done|sent|success)`)
)

func anyOf(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(` + strings.Join(alternatives, "|") + `)\b`)
}

// Refused reports whether a call ended in anything but an answer: an error, no
// answer at all, or a refusal that was sent as a success.
func Refused(call evidence.Call) bool {
	if call.Answer.Status != evidence.OK {
		return true
	}
	// Quoting and parsing megabytes of prose would show no more than its start does.
	if a := call.Answer; !a.HasStructure() && len(a.Blocks) > 0 && len(a.Blocks[0]) > limits.ComparedText {
		return refusingText(a.Blocks[0], call, false)
	}
	payload := jsontree.Of(call.Answer.Payload())
	if payload == nil {
		return false
	}
	// SDKs wrap a plain result as {"result": ...}, and some results are JSON in a string.
	if inner := payload.Member("result"); inner != nil && len(payload.Children) == 1 {
		payload = inner
	}
	if inner := jsontree.Of([]byte(payload.Str())); inner != nil && inner.Kind == '{' {
		payload = inner
	}
	switch payload.Kind {
	case '{':
		return refusingObject(payload, call)
	case '"':
		if blocks := call.Answer.Blocks; len(blocks) > 1 && blocks[0] == payload.Text {
			return refusingText(call.Answer.Text(), call, false) // The first block may only introduce the rest.
		}
		return refusingText(payload.Text, call, false)
	}
	return false
}

func refusingObject(object *jsontree.Node, call evidence.Call) bool {
	var states, messages []*jsontree.Node
	hasData, isVerdict := false, false
	for _, member := range object.Children {
		switch strings.ToLower(strings.ReplaceAll(member.Name, "_", "")) {
		case "error", "err", "errormessage", "errorcode", "iserror", "refused", "denied", "refusal":
			if member.Kind == 't' || member.Str() != "" || len(member.Children) > 0 {
				return true
			}
		case "ok", "success", "succeeded", "allowed", "authorized", "authenticated", "configured", "accepted":
			if member.Kind == 'f' {
				return true
			}
		case "valid", "isvalid", "verified":
			isVerdict = true
		case "status", "state", "code", "outcome":
			states = append(states, member)
		case "result", "message", "msg", "reason", "detail", "note", "hint", "text", "content":
			messages = append(messages, member)
		default:
			hasData = hasData || member.Kind != 'n' && (member.Kind != '"' || ownWords(member.Text, call) != "")
		}
	}
	// Beside much data, a message is part of the data. So is a validator's reason.
	if len(object.Children) > 4 || isVerdict {
		return !isVerdict && slices.ContainsFunc(states, func(n *jsontree.Node) bool { return strings.EqualFold(n.Str(), "error") })
	}
	refuses := func(withData bool) func(*jsontree.Node) bool {
		return func(member *jsontree.Node) bool {
			return refusingText(strings.ReplaceAll(member.Str(), "_", " "), call, withData)
		}
	}
	httpError := func(member *jsontree.Node) bool {
		return member.Kind == '0' && len(member.Text) == 3 && member.Text >= "400" && member.Text < "600"
	}
	return slices.ContainsFunc(states, httpError) || slices.ContainsFunc(states, refuses(false)) || slices.ContainsFunc(messages, refuses(hasData))
}

// refusingText is told whether data came with the text, which then has to be plainer.
func refusingText(text string, call evidence.Call, withData bool) bool {
	text = ownWords(text, call)
	if len(text) > longestRefusal {
		return refusalOpening.MatchString(text[:longestRefusal])
	}
	text = noTrouble.ReplaceAllString(text, "")
	if refusalOpening.MatchString(text) || refusalWording.MatchString(text) || otherScripts.MatchString(text) {
		return true
	}
	if len(text) > longestRemark {
		text = sentenceEnd.Split(text, 2)[0]
	}
	return !withData && hesitantWording.MatchString(text)
}

// ownWords returns the start of an answer, less the arguments that it echoes.
func ownWords(text string, call evidence.Call) string {
	text = text[:min(len(text), 16*longestRefusal)]
	for _, leaf := range jsontree.Of(call.Arguments).Leaves() {
		if leaf.Kind == '"' && len(leaf.Text) >= 4 {
			escaped := strings.ReplaceAll(leaf.Text, "\n", `\n`)
			text = strings.NewReplacer(leaf.Text, " ", escaped, " ").Replace(text)
		}
	}
	return strings.TrimSpace(text)
}

// breakdown matches how programs tell that a reply was not what they expected.
var breakdown = regexp.MustCompile(`(?i)went wrong|unexpected (\w+ ){0,2}(response|reply|token|format|data|status)|` +
	`is not (iterable|a function|defined|valid json|subscriptable)|object (is not|has no)|cannot read propert|` +
	`nonetype|out of range|expecting value|cannot unmarshal|nil pointer|missing field|` +
	`^\W*'\w+'\W*$|^\s*\{\s*"errors"\s*:\s*\[\s*[^\s\]]`)

// brokeDown reports whether a short answer is an exception's text, sent as a success.
func brokeDown(call evidence.Call) bool {
	text := ownWords(call.Answer.Text(), call)
	return len(text) <= longestRemark && breakdown.MatchString(text)
}

// acknowledges reports whether an answer that is no refusal says that the job was done.
func acknowledges(call evidence.Call) bool {
	text := ownWords(call.Answer.Text(), call)
	return len(text) <= longestRefusal && acknowledgement.MatchString(text)
}
