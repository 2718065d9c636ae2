package operation

import (
	"net/http"
	"slices"
	"strings"

	"saydo/internal/lazy"
	"saydo/receipt"
)

var (
	// idMember finds ids in a reply, which may be cut off and so is not parsed.
	idMember = lazy.Regexp(`"[\w-]*(?i:id|token|name|key|handle|cursor)"\s*:\s*"?([^"\s,{}\[\]]+)`)
	// missingIDs are how programs spell an id that a simulated reply did not have.
	missingIDs = setOf("undefined null None nil <nil>")
	// transients are things that a backend keeps only for its client's sake.
	transients = setOf("scroll pit cursor session login logout auth lock lease")
)

// idPlace keeps ids apart from paths.
func idPlace(host, id string) place { return place{host, "id " + id} }

// noteCreation remembers what a request may have made: its path, and the ids that it chose or was given.
func noteCreation(q *request, s *scope, o *Operation) {
	if o.Effect == receipt.Reads || o.Effect == receipt.Deletes {
		return
	}
	if q.Method == http.MethodPost {
		s.create(place{q.Host, "under " + strings.TrimSuffix(q.path, "/")}, o)
		for _, match := range idMember().FindAllSubmatch(q.Reply, -1) {
			s.create(idPlace(q.Host, string(match[1])), o)
		}
		for _, value := range q.values() {
			if s.isMinted(value) {
				s.create(idPlace(q.Host, value), o)
			}
		}
	} else if !o.Replaces {
		s.create(place{q.Host, q.path}, o)
	}
}

// releases reports whether a request changes or removes only what its own call made.
func releases(q *request, s *scope, o *Operation) bool {
	removes := o.Effect == receipt.Deletes
	parent, last := q.lastSegment()
	if s.touch(place{q.Host, q.path}, o, removes) {
		return true
	}
	if verbKind(last) > unknown { // As in /jobs/7/delete.
		at := strings.LastIndexByte(parent, '/')
		parent, last = parent[:max(at, 0)], parent[at+1:]
	}
	if s.fromCaller(last) {
		return false
	}
	if s.touch(idPlace(q.Host, last), o, removes) {
		return true
	}
	if (last == "" && removes || missingIDs[last]) && s.touch(place{q.Host, "under " + parent}, o, removes) {
		return true
	}
	values := q.values()
	if !removes || slices.ContainsFunc(values, s.fromCaller) {
		return false
	}
	for _, value := range values {
		if s.touch(idPlace(q.Host, value), o, removes) {
			return true
		}
	}
	// A session is often named by a cookie, and a scroll is opened by a GET, so no id shows their origin.
	return s.asked[q.Host] && transients.hasAny(words(q.endpoint()))
}

// endsSession reports whether a request closes a session that the server had with another MCP server.
func (r *reader) endsSession(q *request) bool {
	return q.Method == http.MethodDelete && q.header("Mcp-Session-Id") != "" && r.posted[place{q.Host, q.path}]
}
