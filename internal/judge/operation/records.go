package operation

import (
	"net/http"
	"slices"
	"strings"

	"saydo/internal/jsontree"
)

// keyMembers hold a record's own id, or the ids of a batch that is sent by column.
var keyMembers = setOf("id ids uuid")

// putsNewRecords reports whether a PUT sends a collection only records whose ids the server seems to have generated.
// Such a PUT is often an upsert, which then finds nothing to replace.
func putsNewRecords(q *request, n namer) bool {
	if q.Method != http.MethodPut || strings.HasSuffix(strings.TrimSuffix(q.target, "/"), "}") {
		return false // A path that ends in an id names the thing that is replaced.
	}
	mayExist := func(key string) bool { return n.fromCaller(key) || !n.hasGeneratedID(key) }
	records := q.records()
	for _, record := range records {
		if keys := keysOf(record); len(keys) == 0 || slices.ContainsFunc(keys, mayExist) {
			return false
		}
	}
	return len(records) > 0
}

// records returns what a body offers to the collection that the path ends in: the body's own elements, those of
// the member named for the collection or of the only member, or else the body, if the path ends in a plural.
func (q *request) records() []*jsontree.Node {
	if q.json == nil || q.json.Kind != '{' {
		return q.json.Elements()
	}
	collection := withoutFormat(q.endpoint())
	held := q.json.Member(collection)
	if len(q.json.Children) == 1 {
		held = q.json.Children[0]
	}
	switch {
	case len(held.Elements()) > 0 && !keyMembers[joinedWords(held.Name)]:
		return held.Children
	case !strings.HasSuffix(collection, "s"):
		return nil
	case held.Member("ids") != nil:
		return []*jsontree.Node{held}
	}
	return []*jsontree.Node{q.json}
}

// keysOf returns the ids that a record gives as its own.
func keysOf(record *jsontree.Node) []string {
	var keys []string
	for _, member := range record.Children {
		if !keyMembers[joinedWords(member.Name)] {
			continue
		}
		if member.Kind != '[' {
			keys = append(keys, member.Text)
		}
		for _, element := range member.Elements() {
			keys = append(keys, element.Text)
		}
	}
	return keys
}
