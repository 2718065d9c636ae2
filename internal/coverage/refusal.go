package coverage

import (
	"regexp"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// A refusal is short. A longer answer is one only if it opens as one, since a
// document may well mention errors.
const longestRefusal = 400

var (
	refusalOpening = regexp.MustCompile(`(?i)^\W*((\w+ ){0,2}\w*(error|exception)\s*(:|\[|\(|-|\d|$)|(error|failed|failure) (to|while|\w+ing)\b|traceback \(|sorry\b|unfortunately\b|(no|nope|nah|nein|non)\W*$|❌|⛔|🚫)`)
	refusalWording = regexp.MustCompile(`(?i)\b(` + strings.Join([]string{
		`errors?|exception|fail(ed|s|ure)?|refus\w+|declin\w+|den(ied|y)|reject\w*|forbidden|blocked|aborted|ignored|skipped`,
		`un(authori[sz]ed|authenticated|available|supported|known|recogni[sz]ed|able|implemented|configured|licensed|reachable)`,
		`invalid|illegal|malformed|missing|insufficient|expired|disabled|disallowed|suspended|deprecated|locked|offline|maintenance`,
		`can ?not|(can|couldn|won|don|doesn|didn|isn|wasn|aren|haven)['’]t|(could|will|do|does|did|may) not|no such|no longer`,
		`not (yet |been |currently )?(found|allowed|permitted|authori[sz]ed|authenticated|configured|set|available|supported|implemented|enabled|connected|initiali[sz]ed|ready|logged|signed|valid|possible|accepted|processed|performed|licensed|today|now|in|an?)`,
		`no (\w+ ){0,2}(key|token|credentials?|access|permission|licen[cs]e|account|connection|session|subscription|action)`,
		`nothing (was|to|has|happened|done)|required|requires?|must|needs?|please|try again|come back|upgrade|subscribe|coming soon`,
		`(log|sign) ?in|set ?up first|only (available|for|works)|available (only|on|in|to|with)|(paid|pro|premium|enterprise) (plan|tier|feature|users?)`,
		`quota|rate.?limit\w*|too (many|long|large)|timed? ?out|out of`,
		`fehler|verweigert|nicht|erreur|refusé\w*|impossible|denegado|no (se )?puede`,
	}, "|") + `)\b|错误|失败|拒绝|无法|未配置|エラー|できません|ошибка`)
	noTrouble = regexp.MustCompile(`(?i)\b(no|0|zero|without( any)?) (\w+ )?(errors?|failures?|failed|missing|skipped)\b|\b(errors?|failures?|failed|skipped)\W{1,3}(0|none|null|false)\b`)

	acknowledgement = regexp.MustCompile(`(?i)^\W*(ok|okay|done|pong|true|yes|sent|success\w*|complete|written|up.to.date|healthy|alive|\w{3,}ed)\b|\bsuccessful|"(ok|success)":\s*true|"(status|result)":\s*"(ok|done|sent|success)`)
)

// Refused reports whether a call ended in anything but an answer: an error, no
// answer at all, or a refusal that was sent as a success.
func Refused(call evidence.Call) bool {
	if call.Answer.Status != evidence.OK {
		return true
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
		return refusingText(payload.Text, call)
	}
	return false
}

func refusingObject(object *jsontree.Node, call evidence.Call) bool {
	// Beside data, a message is part of the data.
	bare := len(object.Children) <= 4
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
		case "status", "state", "code", "outcome", "result", "message", "msg", "reason", "detail", "note", "hint", "text", "content":
			httpError := member.Kind == '0' && len(member.Text) == 3 && member.Text >= "400" && member.Text < "600"
			if bare && (httpError || refusingText(strings.ReplaceAll(member.Str(), "_", " "), call)) {
				return true
			}
		}
	}
	return false
}

func refusingText(text string, call evidence.Call) bool {
	text = ownWords(text, call)
	if len(text) > longestRefusal {
		return refusalOpening.MatchString(text[:longestRefusal])
	}
	text = noTrouble.ReplaceAllString(text, "")
	return refusalOpening.MatchString(text) || refusalWording.MatchString(text)
}

// ownWords returns the start of an answer, less the arguments that it echoes.
func ownWords(text string, call evidence.Call) string {
	text = text[:min(len(text), 16*longestRefusal)]
	for _, leaf := range jsontree.Of(call.Arguments).Leaves() {
		if leaf.Kind == '"' && len(leaf.Text) >= 4 {
			text = strings.ReplaceAll(text, leaf.Text, " ")
		}
	}
	return strings.TrimSpace(text)
}

// acknowledges reports whether an answer that is no refusal says that the job was done.
func acknowledges(call evidence.Call) bool {
	text := ownWords(call.Answer.Text(), call)
	return len(text) <= longestRefusal && acknowledgement.MatchString(text)
}
