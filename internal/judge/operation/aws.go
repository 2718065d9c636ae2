package operation

import (
	"net/http"
	"strings"
)

var (
	// awsActionHeaders name the action at AWS, Tencent Cloud and Alibaba Cloud.
	awsActionHeaders = []string{"X-Amz-Target", "X-TC-Action", "X-Acs-Action"}
	// awsVerbs begin the actions of APIs in the style of AWS, where a verb has one meaning. Any other is unknown.
	// reads says only that the name adds nothing to what the HTTP method says.
	awsVerbs = byWord(map[kind]string{
		reads:    "get list describe",
		writes:   "put write create",
		replaces: "update modify",
		deletes:  "delete remove terminate purge deregister",
	})
	// createdForReading names what a client may create only in order to read, as in CreateSession.
	createdForReading = setOf("session token url presigned query cursor grant")
)

// awsAction returns the action of a request in the JSON or query protocol of AWS, which other clouds share.
func awsAction(q *request) string {
	for _, header := range awsActionHeaders {
		if action := q.header(header); action != "" {
			return action[strings.LastIndexByte(action, '.')+1:]
		}
	}
	if q.parameter("Version") != "" || q.Method == http.MethodPost && q.json == nil {
		return q.parameter("Action")
	}
	return ""
}

// awsKind returns the least that such an action does.
func awsKind(action string) kind {
	parts := meaningfulWords(action)
	switch {
	case len(parts) == 0:
		return unknown
	case sendsByName(parts):
		return adds
	case parts[0] == "create" && createdForReading.hasAny(parts):
		return unknown
	}
	if k, known := awsVerbs[parts[0]]; known {
		return k
	}
	return unknown
}
