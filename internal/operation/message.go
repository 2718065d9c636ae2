package operation

import (
	"net/http"
	"slices"
	"strings"

	"saydo/internal/jsontree"
	"saydo/internal/lazy"
)

var (
	mailAddress = lazy.Regexp(`[\w.+-]@[\w-]+\.[\w-]`)
	recipients  = setOf("to recipient recipients torecipients personalizations destination toaddresses toemail")
	mailBodies  = setOf(`text html body content textbody htmlbody textpart htmlpart textcontent htmlcontent plainbody
		message template templateid`)
	mailNouns = setOf("mail email emails sms")
)

func sendsByName(parts []string) bool {
	return len(parts) > 1 && parts[0] == "send" && mailNouns[parts[len(parts)-1]]
}

// sendsMessage reports whether a request hands over a mail, or a message for a chat.
func sendsMessage(q *request) bool {
	endpoint := words(q.endpoint())
	if q.Method != http.MethodPost || rehearsals.hasAny(endpoint) {
		return false
	}
	var names []string
	note := func(name string) { names = append(names, strings.Join(words(name), "")) }
	for _, p := range q.parameters() {
		note(p.name)
	}
	walk(q.json, func(n *jsontree.Node) { note(n.Name) })
	has := func(name string) bool { return slices.Contains(names, name) }

	switch last := strings.Join(endpoint, " "); {
	case sendsByName(endpoint), last == "send" && (mailNouns.hasAny(q.pathWords()) || has("raw")):
		return true
	case last == "chat post message", last == "send message" && has("chatid"):
		return true
	}
	// A search for mail has a recipient and a subject too, but no text with a sender.
	isMail := recipients.hasAny(names) && has("subject") && mailBodies.hasAny(names)
	return isMail && (has("from") || has("sender") || slices.ContainsFunc(q.values(), mailAddress().MatchString))
}
