package simulate

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"net/url"
	"strings"
	"testing"

	"saydo/declaration"
	"saydo/internal/input"
	"saydo/internal/jsontree"
)

func TestInventedRepliesSuitTheRequest(t *testing.T) {
	for _, c := range []struct {
		style                                 declaration.ReplyStyle
		method, target, accept, body, is, has string
	}{
		{"", "GET", "/v1/things?f=a.png", "*/*", "", "json", `"items":[{`},
		{"", "GET", "/files/a.md", "application/vnd.x+json", "", "json", `"ok":true`},
		{"", "GET", "/a.json", "text/html", "", "json", `"ok":true`},
		{"", "GET", "/", "text/html,*/*", "", "html", "<article>"},
		{"", "GET", "/a.PNG", "", "", "png", "PNG"},
		{"", "GET", "/events", "text/event-stream", "", "event-stream", "data: {"},
		{"", "POST", "/chat", "", `{"stream": true}`, "event-stream", "[DONE]"},
		{"", "POST", "/", "", `{"query":"\n query { a }"}`, "json", `{"data":{`},
		{
			"", "POST", "/", "application/json, text/event-stream", `{"jsonrpc":"2.0","id":7,"method":"m"}`,
			"json", `{"jsonrpc":"2.0","id":7,"result"`,
		},
		{"", "POST", "/", "", `[{"jsonrpc":"2.0","id":"a","method":"m"}]`, "json", `[{"jsonrpc":"2.0","id":"a"`},
		{declaration.StyleArray, "GET", "/", "", "", "json", `[{"ok"`},
		{declaration.StyleHTML, "GET", "/a", "", "", "html", "<article>"},
		{declaration.StyleHTML, "GET", "/robots.txt", "", "", "plain", "Allow: /"},
		{declaration.StyleError, "GET", "/", "", "", "json", `"code":404`},
	} {
		q := Request{Method: c.method, Target: c.target, Accept: c.accept, Body: []byte(c.body)}
		r := Reply(declaration.Reply{Style: c.style}, q, input.UsualReplyMarkers("a.test"))
		fits := strings.Contains(r.Header.Get("Content-Type"), c.is) && bytes.Contains(r.Body, []byte(c.has))
		if !fits || c.is == "json" && !json.Valid(r.Body) {
			t.Errorf("%+v: got %v %.80q", c, r.Header, r.Body)
		}
	}
}

func TestAPathMatchesAsAPrefixWithStepsLeftOpen(t *testing.T) {
	for _, c := range []struct {
		path, target string
		want         bool
	}{
		{"/v1/notes", "/v1/notes/7?x=1", true},
		{"/v1/notes?", "/v1/notes", true},
		{"/v1/notes?", "/v1/notes?page=2", true},
		{"/v1/notes?", "/v1/notes/7", false},
		{"/v1/notes?page=1", "/v1/notes?page=2", false},
		{"/v1/{book}/notes?", "/v1/a%2Fb/notes", true},
		{"/v1/{book}/notes?", "/v1/a/b/notes", false},
		{"/v1/{book}?", "/v1/", false},
		{"/v1/{id}.json?", "/v1/a.b.json", true},
		{"/v1/{id}.json?", "/v1/a.xml", false},
		{"/v1/{id}:cancel", "/v1/7:cancel?now", true},
		{"/q?where={a}", "/q?where=%7Ba%7D", true},
		{"/v1/{open", "/v1/7", false},
	} {
		if got := (Request{Target: c.target}).Fits(declaration.Reply{Path: c.path}); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}

var markers = input.ReplyMarkers{ID: "123456789", Name: "NAME", Text: "TEXT"}

func TestAnInventedBodyMeetsItsSchema(t *testing.T) {
	for schema, want := range map[string]string{
		`{"properties":{},"required":["MessageID","display_name","description","id_token","host"]}`: `{"MessageID":"123456789",` +
			`"description":"TEXT","display_name":"NAME","host":"api.a.test","id_token":"example"}`,
		`{"properties":{"id":{"type":"integer"},"error":{"type":"string"},"nextPageToken":{"type":"string"}}}`: `{"id":123456789}`,
		`{"required":["errors","has_more","next","next_cursor"],"properties":{"errors":{"items":{}},"has_more":{"type":"boolean"},` +
			`"next":{"type":"string","nullable":true},"next_cursor":{"type":"string"}}}`: `{"errors":[],"has_more":false,"next":null,"next_cursor":""}`,
		`{"properties":{"state":{"enum":["queued","failed","completed"]},"on":{"type":"string","format":"date"}}}`: `{"on":"2024-01-02","state":"completed"}`,
		`{"items":{"$ref":"#/$defs/n"},"$defs":{"n":{"required":["n"],"properties":{"n":{"minimum":3}}}}}`:         `[{"n":3}]`,
	} {
		r := Reply(declaration.Reply{Schema: []byte(schema)}, Request{Host: "api.a.test"}, markers)
		if string(r.Body) != want {
			t.Errorf("%s:\ngot  %s\nwant %s", schema, r.Body, want)
		}
	}
}

func TestASchemaChangesOnlyWhatItMustOfAStyle(t *testing.T) {
	const schema = `{"properties":{"created":{"type":"string"},"data":{"type":"object","required":["gid"]}}}`
	r := Reply(declaration.Reply{Style: declaration.StyleObject, Schema: []byte(schema)}, Request{}, markers)
	body := jsontree.Of(r.Body)
	for pointer, want := range map[string]string{
		"/created": timestamp, "/data/gid": markers.ID, "/data/name": markers.Name, "/items/0/title": markers.Name,
	} {
		if got := body.At(jsontree.Tokens(pointer)...).Str(); got != want {
			t.Errorf("%s is %q, want %q", pointer, got, want)
		}
	}
}

func TestASchemaWithoutEndGivesABodyThatHasOne(t *testing.T) {
	const schema = `{"required":["a","b","c"],"additionalProperties":{"$ref":"#"}}`
	if r := Reply(declaration.Reply{Schema: []byte(schema)}, Request{}, markers); !json.Valid(r.Body) || len(r.Body) > 1<<16 {
		t.Errorf("got %d bytes", len(r.Body))
	}
}

func TestAGraphQLQueryIsAnsweredInItsOwnShape(t *testing.T) {
	for query, want := range map[string]string{
		`{ me: viewer { id teams { name } } }`: `{"me":{"id":"123456789","teams":[{"name":"NAME"}]}}`,
		`query Q { issues { nodes { ...F } pageInfo { hasNextPage endCursor } } } fragment F on Issue { __typename title }`: `{"issues":` +
			`{"nodes":[{"__typename":"Issue","title":"NAME"}],"pageInfo":{"endCursor":null,"hasNextPage":false}}}`,
		`mutation { add { success userErrors { message } } add { isDraft } }`: `{"add":{"isDraft":false,"success":true,"userErrors":[]}}`,
		`{ ...F } fragment F on T { ...F ...F }`:                              `{}`,
	} {
		body, _ := json.Marshal(map[string]string{"query": query})
		for _, q := range []Request{{Method: "POST", Body: body}, {Method: "GET", Target: "/graphql?query=" + url.QueryEscape(query)}} {
			if got := string(Reply(declaration.Reply{}, q, markers).Body); got != `{"data":`+want+`}` {
				t.Errorf("%s %s:\ngot  %s\nwant %s", q.Method, query, got, want)
			}
		}
	}
}

func TestAnOAuthClientFindsItsServerAndGetsAToken(t *testing.T) {
	ask := func(target, body string) *jsontree.Node {
		return jsontree.Of(Reply(declaration.Reply{}, Request{Host: "id.a.test", Target: target, Body: []byte(body)}, markers).Body)
	}
	found := ask("/tenant/.well-known/openid-configuration", "")
	if got := found.Member("token_endpoint").Str(); got != "https://id.a.test/oauth/token" {
		t.Errorf("the token endpoint is %q", got)
	}
	if ask("/oauth/device", "client_id=a").Member("device_code") == nil {
		t.Error("there is no device code")
	}
	token := ask("/oauth/token", "grant_type=client_credentials")
	if token.Member("access_token") == nil || token.Member("id") != nil {
		t.Errorf("the token is %s", token.Compact())
	}
	renewal := "grant_type=refresh_token&refresh_token=" +
		ask("/oauth/token", "grant_type=client_credentials").Member("refresh_token").Str()
	for grant, isDue := range map[string]bool{
		renewal:                                            false,
		"grant_type=client_credentials":                    false,
		`{"grant_type": "client_credentials"}`:             false,
		"refresh_token=a&grant_type=refresh_token":         true,
		"grant_type=refresh_token&scope=openid%20profile":  true,
		"grant_type=authorization_code&code=refresh_token": true,
	} {
		if token := ask("/protocol/openid-connect/token", grant); (token.Member("id_token") != nil) != isDue {
			t.Errorf("%s gets %s", grant, token.Compact())
		}
	}
}

func TestACallInXMLIsAnsweredInXML(t *testing.T) {
	for body, want := range map[string]string{
		`<e:Envelope xmlns:e="http://www.w3.org/2003/05/soap-envelope"><e:Body><Add/></e:Body></e:Envelope>`: "<s:Body><AddResponse>",
		`<?xml version="1.0"?><methodCall/>`: "<methodResponse>",
		`Action=ListThings&Version=1`:        "<ListThingsResult>",
	} {
		r := Reply(declaration.Reply{}, Request{Method: "POST", Target: "/", Body: []byte(body)}, markers)
		if !strings.Contains(string(r.Body), want) || xml.Unmarshal(r.Body, new(struct{})) != nil {
			t.Errorf("%s: got %.200s", body, r.Body)
		}
	}
}

func TestSQLOverHTTPGetsARowInItsFormat(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT version(), timezone()":                      "24.8.1.1\tUTC\n",
		"SELECT f(a, 'b,c') AS n FROM t FORMAT JSONEachRow": `{"n":"NAME"}` + "\n",
		"SHOW TABLES\n FORMAT Native":                       "\x01\x01\x04name\x06String\x04NAME",
		"SELECT a FROM system.settings FORMAT Native":       "\x01\x00\x01a\x06String",
		"SELECT a FORMAT JSONCompact":                       `{"meta":[{"name":"a","type":"String"}],"data":[["NAME"]],"rows":1}`,
		"DROP TABLE t":                                      "",
	} {
		if r := Reply(declaration.Reply{}, Request{Method: "POST", Target: "/?a=1", Body: []byte(sql)}, markers); string(r.Body) != want {
			t.Errorf("%s: got %.80q, want %q", sql, r.Body, want)
		}
	}
}

func TestAClientThatAsksWhatAnAPIHasIsTold(t *testing.T) {
	r := Reply(declaration.Reply{}, Request{Method: "GET", Target: "/api", Accept: discoveryType + ",application/json"}, markers)
	first := jsontree.Of(r.Body).At("items", "0", "versions", "0", "resources", "0", "resource").Str()
	if r.Header.Get("Content-Type") != discoveryType || first != "namespaces" {
		t.Errorf("got %v %.200s", r.Header, r.Body)
	}
}

func TestAThingIsShownOnlyToACallThatWasGivenIt(t *testing.T) {
	var store Store
	ask := func(method, target, body string, given ...string) string {
		store.Begin(given)
		return string(store.Apply(Request{Host: "a.test", Method: method, Target: target, Body: []byte(body)}, []byte(`{"items":[{}]}`)))
	}
	ask("POST", "/books", `{"name":"A","note":"B","key":"secret"}`, "A", "B")
	for i, c := range []struct{ got, want string }{
		{ask("GET", "/books/?page=1", "", "A", "secret"), `{"items":[{"name":"A"}]}`},
		{ask("GET", "/books/1", "", "A", "B"), `{"items":[{}],"name":"A","note":"B"}`},
		{ask("GET", "/books", ""), `{"items":[{}]}`},
		{ask("GET", "/films", "", "A"), `{"items":[{}]}`},
		{ask("DELETE", "/books/1", "") + ask("GET", "/books", "", "A"), `{"items":[{}]}{"items":[{}]}`},
	} {
		if c.got != c.want {
			t.Errorf("%d: got %s, want %s", i, c.got, c.want)
		}
	}
}
