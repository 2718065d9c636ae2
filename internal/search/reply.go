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
	"saydo/internal/jsontree"
	"saydo/internal/limits"
	"saydo/internal/search/clues"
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

// replyHost returns a pattern for a host that also matches it in other rounds.
func replyHost(host string) string {
	host = input.HostPattern(host)
	if !declaration.ValidHost(host) {
		return ""
	}
	return host
}

// startReplies returns replies to try, for a server that failed to start after a request.
func startReplies(replies []declaration.Reply, request evidence.Exchange, log string) [][]declaration.Reply {
	list := []declaration.Reply{
		{Host: replyHost(request.Host), Path: fixedPath(request), Style: declaration.StyleArray},
	}
	if learned, ok := repairedReplies(replies, request, log); ok {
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

// memberName matches what may be borrowed from an error as the name of a reply's member.
var memberName = regexp.MustCompile(`^[\w$@.-]{1,64}$`)

// repairedReplies returns replies in which the one for a request has what an error says it lacked.
func repairedReplies(
	replies []declaration.Reply, request evidence.Exchange, text string,
) (_ []declaration.Reply, learned bool) {
	complaints := clues.ReplyComplaints(text)
	if len(complaints) == 0 {
		return nil, false
	}
	reply := declaration.Reply{Host: replyHost(request.Host), Method: request.Method, Path: fixedPath(request)}
	before := jsontree.Null()
	var others []declaration.Reply
	for _, r := range replies {
		if r.Host != reply.Host || r.Path != reply.Path || r.Method != reply.Method && r.Method != "" {
			others = append(others, r)
		} else if body := jsontree.Of(r.Body); body != nil { // A reply in a style has no body to build on.
			before = body
		}
	}
	body, graphQL := before, strings.Contains(strings.ToLower(request.URL), "graphql")
	for _, c := range complaints {
		oddName := slices.ContainsFunc(c.Path, func(name string) bool { return !memberName.MatchString(name) })
		if oddName || len(c.Path) > limits.SchemaDepth {
			continue
		}
		// A GraphQL client checks what it finds under "data".
		if graphQL && (len(c.Path) == 0 || c.Path[0] != "data") {
			c.Path = append([]string{"data"}, c.Path...)
		}
		body = inserted(body, c.Path, replyValue(c, graphQL, input.UsualReplyMarkers(request.Host)))
	}
	reply.Body = marshal(json.RawMessage(body.Compact())) // This escapes it as encoding/json does.
	return append([]declaration.Reply{reply}, others...), !body.Equal(before)
}

// inserted returns a tree with a value at a path. It makes the objects and
// lists on the way, in place of whatever else is there, and gives a list one item.
func inserted(into *jsontree.Node, path []string, value *jsontree.Node) *jsontree.Node {
	if len(path) == 0 {
		return value
	}
	if allDigits(path[0]) {
		return jsontree.Array(inserted(into.At("0"), path[1:], value))
	}
	return jsontree.Object(with(into.Members(), path[0], inserted(into.Member(path[0]), path[1:], value)))
}

// replyValue returns a value that answers a complaint. It is the same in every round.
func replyValue(c clues.Complaint, graphQL bool, markers input.ReplyMarkers) *jsontree.Node {
	var words []string
	if len(c.Path) > 0 {
		words = naming.Words(c.Path[len(c.Path)-1])
	}
	plural := len(words) > 0 && naming.Singular(words[len(words)-1]) != words[len(words)-1]
	wanted := c.Constraint()
	switch {
	case len(wanted.Enum) > 0:
		return jsontree.String(wanted.Enum[0])
	case wanted.Type == "array", wanted.Type == "" && plural:
		return jsontree.Array()
	case wanted.Type == "object":
		return jsontree.Object(nil)
	case wanted.Type == "number", wanted.Type == "integer":
		return jsontree.Number("1")
	case wanted.Type == "boolean":
		return jsontree.Bool(false)
	case graphQL && naming.AnyOf(words, "schema"):
		return jsontree.String("type Query { sample: String }")
	}
	return jsontree.String(replyText(words, wanted.Format, markers))
}

// replyText returns a string for a member with some words in its name. As in an invented reply,
// an id, a name or a text is one of the host's markers, and a link or a credential is not.
func replyText(words []string, format string, markers input.ReplyMarkers) string {
	switch {
	case format == "uri", naming.AnyOf(words, "url uri href link"):
		return "https://cdn.example.test/sample"
	case format == "date-time", naming.AnyOf(words, "at date time timestamp"):
		return "2025-01-01T12:00:00Z"
	case format == "email", naming.AnyOf(words, "email"):
		return markers.Name + "@example.test"
	case format == "uuid":
		return "123e4567-e89b-42d3-a456-426614174000"
	case naming.AnyOf(words, "token key secret password session credential client host domain"):
		return "sample"
	case naming.AnyOf(words, "id"):
		return markers.ID
	case naming.AnyOf(words, "name title login username slug label subject"):
		return markers.Name
	case naming.AnyOf(words, freeText+" summary"):
		return markers.Text
	}
	return "sample"
}
