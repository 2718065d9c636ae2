package operation

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/jsontree"
)

// Many APIs send everything by POST and name the action elsewhere. A name can
// show that a request writes, where it has no other meaning. It never shows that one only reads.

var (
	// bareVerbs are unmistakable when they stand alone, as in chat.update or /items/1/remove.
	// With an object they are not: remove-background and update-check change nothing.
	bareVerbs = map[string]kind{
		"delete": deletes, "remove": deletes, "destroy": deletes, "purge": deletes, "truncate": deletes,
		"trash": deletes, "update": replaces, "overwrite": replaces, "rename": replaces,
		"upsert": writes, "insert": writes,
	}
	// catalogueVerbs begin the actions of APIs in the style of AWS, where a verb has one meaning.
	catalogueVerbs = map[string]kind{
		"delete": deletes, "remove": deletes, "terminate": deletes, "purge": deletes, "deregister": deletes,
		"update": replaces, "modify": replaces, "put": writes, "write": writes, "create": writes,
	}
	// fillers add nothing to a verb's meaning.
	fillers = setOf("batch bulk transact admin permanently force all one many json php v1 v2 v3")
	// rehearsals are words that make an action a question about it.
	rehearsals = setOf(`check preview validate verify status dry dryrun estimate simulate plan list get search query
		count history info log logs impact render test lint explain analyze analyse`)
	// passing names what is created only in order to read.
	passing = setOf("session token url presigned query cursor grant")
)

// actionOf returns the action that a request names apart from its path, if any, and the
// least that the request does. That is reads if no name says more than the method does.
func actionOf(q *request, n namer) (name string, k kind) {
	if name = catalogueAction(q); name != "" {
		name = n.name(name)
		if k = catalogueKind(name); isRehearsal(q) {
			k = min(k, unknown)
		}
		return name, k
	}
	if k = verbKind(q.endpoint()); !q.namesObject() {
		k = min(k, unknown)
	}
	for _, action := range calledActions(q) {
		action = n.template(action)
		if named := verbKind(action); name == "" || named > k {
			name, k = action, max(k, named)
		}
	}
	if q.Method != http.MethodPost && q.hasOperands() && isCommand(q.endpoint()) {
		k = max(k, unknown)
	}
	for _, p := range q.parameters() {
		if actionParameters[strings.ToLower(p.name)] && (verbKind(p.value) > reads || isCommand(p.value)) {
			// It may as well filter a list, such as an audit log's.
			k = max(k, unknown)
		}
	}
	if sendsMessage(q) {
		k = max(k, adds)
	}
	// A GET of /docs/delete is a page about deleting, but some APIs do act on a GET.
	if q.Method != http.MethodPost || isRehearsal(q) {
		k = min(k, unknown)
	}
	return name, k
}

var (
	plainDeletions = setOf("delete destroy purge")
	objectWords    = setOf("id ids key keys path")
	// nounVerbs can also name a thing to list, as a drive's trash does.
	nounVerbs = setOf("trash update")
	// pagingMembers ask for a part of a list, and searchMembers hold a search's conditions.
	pagingMembers = setOf("limit offset page pagesize perpage pagetoken cursor maxresults sort sortby orderby")
	searchMembers = setOf("filter filters query where q search criteria conditions")
	// commandVerbs begin the names of actions that some APIs take by GET.
	commandVerbs = setOf(`send post publish submit forward reply create add set edit save write upload move cancel
		revoke ban kick invite subscribe unsubscribe enable disable reset restart approve reject transfer`)
)

// namesObject reports whether the verb in a path is about stored data. Without an id,
// /update may ask for a new release, and /remove may take the background from a picture.
func (q *request) namesObject() bool {
	endpoint := q.endpoint()
	parts := words(endpoint)
	if nounVerbs.hasAny(parts) && q.hasMember(pagingMembers) && !strings.HasPrefix(endpoint, "_") ||
		slices.Contains(parts, "trash") && q.hasMember(searchMembers) {
		return false
	}
	if plainDeletions.hasAny(parts) || strings.HasPrefix(endpoint, "_") || strings.Contains(q.target, "{") {
		return true
	}
	isMethod := strings.Contains(strings.TrimSuffix(strings.TrimSuffix(endpoint, ".json"), ".php"), ".")
	return isMethod || slices.ContainsFunc(q.parameters(), func(p parameter) bool {
		return objectWords.hasAny(words(p.name)) && !senderName.MatchString(p.name)
	})
}

func (q *request) hasMember(names set) bool {
	return slices.ContainsFunc(q.parameters(), func(p parameter) bool { return names[joinedWords(p.name)] })
}

// hasOperands reports whether a request gives its endpoint something to act on: a parameter, or a value before it.
func (q *request) hasOperands() bool {
	return len(q.parameters()) > 0 || strings.Contains(q.target, "{") && !strings.HasSuffix(q.target, "}")
}

// isCommand reports whether a name begins with a verb of change, as sendMessage and chat.postMessage do.
func isCommand(name string) bool {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".json"), ".php")
	name = name[strings.LastIndexAny(name, "./")+1:]
	parts := meaningfulWords(name)
	if len(parts) == 0 || rehearsals.hasAny(parts) || parts[0] == "post" && len(parts) == 1 {
		return false
	}
	// Some APIs ignore case, so sendmessage is one too.
	return commandVerbs[parts[0]] || strings.HasPrefix(parts[0], "sendm")
}

// senderName matches the ids and keys that say who is asking.
var senderName = regexp.MustCompile(`(?i)api|client|app|request|device|install`)

var actionParameters = setOf("action op operation cmd command method do")

// catalogueAction returns the action of a request in the JSON or query protocol of AWS, which other clouds share.
func catalogueAction(q *request) string {
	for _, header := range []string{"X-Amz-Target", "X-TC-Action", "X-Acs-Action"} {
		if action := q.header(header); action != "" {
			return action[strings.LastIndexByte(action, '.')+1:]
		}
	}
	if q.parameter("Version") != "" || q.Method == http.MethodPost && q.json == nil {
		return q.parameter("Action")
	}
	return ""
}

func catalogueKind(action string) kind {
	parts := meaningfulWords(action)
	switch {
	case len(parts) == 0:
		return unknown
	case sendsByName(parts):
		return adds
	case parts[0] == "get" || parts[0] == "list" || parts[0] == "describe":
		return reads // Which leaves it to the method.
	case parts[0] == "create" && passing.hasAny(parts):
		return unknown
	}
	return max(catalogueVerbs[parts[0]], unknown)
}

// calledActions returns the procedures that a JSON-RPC or SOAP request calls.
func calledActions(q *request) []string {
	var actions []string
	if soap := strings.Trim(q.header("SOAPAction"), `"`); soap != "" {
		actions = append(actions, soap[strings.LastIndexAny(soap, "/#:")+1:])
	}
	for _, call := range append([]*jsontree.Node{q.json}, q.json.Elements()...) {
		if method := call.Member("method").Str(); method != "" && call.Member("jsonrpc") != nil {
			actions = append(actions, method)
		}
	}
	return actions
}

// verbKind returns the least that an action with this name does.
func verbKind(name string) kind {
	if isPlaceholder(name) {
		return reads
	}
	// In chat.delete or tasks/delete, the verb comes last.
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".json"), ".php")
	parts := meaningfulWords(name[strings.LastIndexAny(name, "./")+1:])
	switch {
	case len(parts) == 1:
		return bareVerbs[parts[0]]
	case len(parts) == 0:
		return reads
	case slices.Equal(parts, []string{"delete", "by", "query"}):
		return deletes
	case slices.Equal(parts, []string{"update", "by", "query"}):
		return replaces
	case rehearsals.hasAny(parts):
		return reads
	case parts[0] == "delete" || len(parts) == 2 && parts[1] == "delete" && parts[0] != "can":
		return deletes
	}
	return min(bareVerbs[parts[0]], unknown)
}

func meaningfulWords(name string) []string {
	return slices.DeleteFunc(words(name), func(word string) bool { return fillers[word] })
}

// isRehearsal reports whether a request asks only what would happen.
func isRehearsal(q *request) bool {
	return slices.ContainsFunc(q.parameters(), func(p parameter) bool {
		name := joinedWords(p.name)
		return (name == "dryrun" || name == "validateonly") && !strings.EqualFold(p.value, "false") && p.value != "0"
	})
}
