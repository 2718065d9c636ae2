package search

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/input"
	"saydo/internal/input/naming"
	"saydo/internal/judge/dataflow"
	"saydo/internal/limits"
)

func httpRequests(traffic []evidence.Exchange) []evidence.Exchange {
	var requests []evidence.Exchange
	for _, x := range traffic {
		if x.Protocol == evidence.HTTP {
			requests = append(requests, x)
		}
	}
	return requests
}

func carries(request evidence.Exchange, call evidence.Call) bool {
	var values []string
	for _, marker := range input.Markers(call.Arguments) {
		values = append(values, marker.Value)
	}
	return len(values) > 0 && len(dataflow.NewScanner(values).ScanExchange(request)) > 0
}

// replyHost returns a pattern for a host that also matches it in other rounds.
func replyHost(host string) string {
	host = input.HostPattern(host)
	if !declaration.ValidHost(host) {
		return ""
	}
	return host
}

// otherReplies returns replies to try, for a server that failed to start after a request.
func otherReplies(replies []declaration.Reply, request evidence.Exchange, log string) [][]declaration.Reply {
	list := []declaration.Reply{{Host: replyHost(request.Host), Path: fixedPath(request), Style: declaration.StyleArray}}
	if learned, ok := reshaped(replies, request, log); ok {
		return [][]declaration.Reply{learned, list}
	}
	return [][]declaration.Reply{list}
}

var fixedSteps = regexp.MustCompile(`^(?:/(?:[a-z_.-]{1,11}|v[0-9]+)\b)*`)

// fixedPath returns the start of a request's path that holds no input and no secret.
func fixedPath(request evidence.Exchange) string {
	path := fixedSteps.FindString(request.URL)
	if rest := request.URL[len(path):]; rest != "" && rest[0] != '/' && rest[0] != '?' {
		path = path[:max(0, strings.LastIndex(path, "/"))]
	}
	return path
}

var (
	notAList      = regexp.MustCompile(`\w+((?:\??\.\w+)*?)(?:\??\.(?:map|forEach|filter|slice|find|join|some|sort|flatMap) is not a function| is not iterable)`)
	missingMember = regexp.MustCompile(`KeyError: '(\w+)'|(?m:: '(\w+)'$)|^'(\w+)'$|destructure property '(\w+)'`)
	memberName    = regexp.MustCompile(`^[\w$@.-]{1,64}$`)
)

// reshaped returns replies in which the one for a request has what an error says it lacked.
func reshaped(replies []declaration.Reply, request evidence.Exchange, text string) (_ []declaration.Reply, learned bool) {
	reply := declaration.Reply{Host: replyHost(request.Host), Method: request.Method, Path: fixedPath(request)}
	var body any
	others := slices.DeleteFunc(slices.Clone(replies), func(r declaration.Reply) bool {
		same := r.Host == reply.Host && r.Path == reply.Path && (r.Method == reply.Method || r.Method == "")
		if same {
			_ = json.Unmarshal(r.Body, &body) // A reply in a style has no body to build on.
		}
		return same
	})
	complaints := complaintsIn(text)
	if match := notAList.FindStringSubmatch(text); match != nil {
		complaints = append(complaints, complaint{splitPath(strings.ReplaceAll(match[1], "?", "")), "expected array"})
	}
	if name := capture(missingMember, text); name != "" {
		complaints = append(complaints, complaint{[]string{name}, ""})
	}
	if len(complaints) == 0 {
		return nil, false
	}
	before := string(marshal(body))
	graph := strings.Contains(strings.ToLower(request.URL), "graphql")
	for _, c := range complaints {
		if len(c.path) > limits.SchemaDepth || slices.ContainsFunc(c.path, func(step string) bool { return !memberName.MatchString(step) }) {
			continue
		}
		// A GraphQL client checks what it finds under "data".
		if graph && (len(c.path) == 0 || c.path[0] != "data") {
			c.path = append([]string{"data"}, c.path...)
		}
		body = planted(body, c.path, sample(c, graph, input.UsualReplyMarkers(request.Host)))
	}
	reply.Body = marshal(body)
	return append([]declaration.Reply{reply}, others...), string(reply.Body) != before
}

func planted(into any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if strings.Trim(path[0], "0123456789") == "" {
		var first any
		if list, _ := into.([]any); len(list) > 0 {
			first = list[0]
		}
		return []any{planted(first, path[1:], value)}
	}
	object, _ := into.(map[string]any)
	return with(object, path[0], planted(object[path[0]], path[1:], value))
}

// sample returns a value that answers a complaint. It is the same in every round. As in an invented
// reply, an id, a name or a text is one of the host's markers, and a link or a credential is not.
func sample(c complaint, graph bool, markers input.ReplyMarkers) any {
	wanted := c.keywords()
	if values, ok := wanted["enum"].([]string); ok {
		return values[0]
	}
	var words []string
	if len(c.path) > 0 {
		words = naming.Words(c.path[len(c.path)-1])
	}
	switch kind := wanted["type"]; {
	case kind == "array", kind == nil && len(words) > 0 && naming.Singular(words[len(words)-1]) != words[len(words)-1]:
		return []any{}
	case kind == "object":
		return map[string]any{}
	case kind == "number", kind == "integer":
		return 1
	case kind == "boolean":
		return false
	case graph && naming.AnyOf(words, "schema"):
		return "type Query { sample: String }"
	case wanted["format"] == "uri", naming.AnyOf(words, "url uri href link"):
		return "https://cdn.example.test/sample"
	case wanted["format"] == "date-time", naming.AnyOf(words, "at date time timestamp"):
		return "2025-01-01T12:00:00Z"
	case wanted["format"] == "email", naming.AnyOf(words, "email"):
		return markers.Name + "@example.test"
	case wanted["format"] == "uuid":
		return "123e4567-e89b-42d3-a456-426614174000"
	case naming.AnyOf(words, "token key secret password session credential client host domain"):
	case naming.AnyOf(words, "id"):
		return markers.ID
	case naming.AnyOf(words, "name title login username slug label subject"):
		return markers.Name
	case naming.AnyOf(words, freeText+" summary"):
		return markers.Text
	}
	return "sample"
}
