package operation

import (
	"net/http"
	"slices"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/jsontree"
	"saydo/internal/lazy"
)

var (
	sqlMembers = setOf("sql query statement statements stmt q querystring")
	// sqlEndpoints run what they are sent. Others may only store, check or explain it.
	sqlEndpoints = setOf("sql query statement statements execute exec pipeline")
	// sqlStart is stricter than SQL, so that a search for "delete account" or "drop table lamp" is less like it.
	sqlStart = lazy.Regexp(`(?is)^\s*(?:(?:select|with)\s.*\bfrom\s|(?:insert|merge|replace)\s+into\s|` +
		`update\s+\S+\s+set\s|delete\s+from\s|begin\b.*;|` +
		`(?:create|drop|alter|truncate)\s+(?:\w+\s+){0,3}?(?:table|view|index|schema|database)\s)`)
)

// readCarriedSQL returns the operations of the SQL in a JSON body, or nil unless it is unmistakably there to be run.
func readCarriedSQL(q *request, s *scope) []*Operation {
	endpoint := words(q.endpoint())
	if q.Method != http.MethodPost || len(endpoint) == 0 || !sqlEndpoints.hasAll(endpoint) || isRehearsal(q) {
		return nil
	}
	session := newSQLSession("", q.Host)
	var texts []string
	continued := false
	walk(q.json, func(n *jsontree.Node) {
		name := strings.Join(words(n.Name), "")
		continued = continued || name == "transactionid" && n.Str() != ""
		if name == "readonly" && n.Kind == 't' {
			session.readOnly, session.defaultReadOnly = true, true
		}
		for _, value := range append([]*jsontree.Node{n}, n.Elements()...) {
			// The caller's own words in a member called "query" may be a search.
			_, isArgument := s.arguments.origins[strings.ToLower(value.Str())]
			if sqlMembers[name] && value.Kind == '"' && (!isArgument || strings.HasPrefix(name, "s")) {
				texts = append(texts, value.Text)
			}
		}
	})
	if continued || !slices.ContainsFunc(texts, sqlStart().MatchString) {
		return nil
	}
	var operations []*Operation
	for _, text := range texts {
		operations = append(operations, session.read(evidence.Command{SQL: text}, s)...)
	}
	session.rollBack()
	return operations
}
