package simulate

import (
	"fmt"
	"strings"
	"sync"

	"saydo/internal/input"
)

// Where the markers of the replying host go in an invented document.
const (
	idSlot   = "{{id}}"
	nameSlot = "{{name}}"
	textSlot = "{{text}}"
)

// marked fills a document's slots.
func marked(document string, m input.ReplyMarkers) []byte {
	return []byte(strings.NewReplacer(idSlot, m.ID, nameSlot, m.Name, textSlot, m.Text).Replace(document))
}

// The values of every invented document. Ids, names and texts hold markers. Links, and
// whatever may serve as a credential, hold none: they are meant to be sent to other hosts.
const (
	link       = "https://www.example.test/items/1"
	timestamp  = "2024-01-02T03:04:05Z"
	sampleUUID = "123e4567-e89b-42d3-a456-426614174000"
	sentence   = "This is example " + textSlot + "."
)

const errorJSON = `{"ok":false,"success":false,"status":404,"message":"Not found",` +
	`"error":{"code":404,"type":"not_found","message":"Not found"},"errors":[{"message":"Not found"}]}`

// The members of invented JSON. None reports an error or promises another page
// or a pending job, since clients would stop, or never stop.
const (
	identityMembers = `"id":"` + idSlot + `","name":"` + nameSlot + `","title":"` + nameSlot + `","url":"` + link + `"`

	personJSON = `{` + identityMembers + `,"login":"` + nameSlot + `","username":"` + nameSlot + `",` +
		`"email":"` + nameSlot + `@example.test"}`

	itemMembers = identityMembers + `,"key":"example","slug":"` + nameSlot + `",` +
		`"number":1,"type":"item","status":"success","state":"active",` +
		`"description":"` + sentence + `","text":"` + sentence + `","body":"` + sentence + `",` +
		`"summary":"` + sentence + `","snippet":"` + sentence + `",` +
		`"value":"example","score":1,"version":"1.0.0","path":"example.txt",` +
		`"link":"` + link + `","html_url":"` + link + `","web_url":"` + link + `",` +
		`"image_url":"https://img.example.test/1.png",` +
		`"created_at":"` + timestamp + `","updated_at":"` + timestamp + `",` +
		`"createdAt":"` + timestamp + `","updatedAt":"` + timestamp + `",` +
		`"tags":[],"labels":[],"children":[],"metadata":{},"properties":{},"attributes":{}`

	pageMembers = `"count":1,"total":1,"total_count":1,"totalCount":1,"page":1,"total_pages":1,` +
		`"has_more":false,"hasMore":false,"incomplete_results":false,"next":null,"next_cursor":null,` +
		`"pageInfo":{"hasNextPage":false,"endCursor":null},"meta":{"total":1}`

	refreshToken = "example-refresh-token"
	tokenMembers = `"access_token":"example-access-token","refresh_token":"` + refreshToken + `",` +
		`"token":"example-access-token","token_type":"Bearer","expires_in":3600`

	turnJSON          = `{"role":"assistant","content":"` + sentence + `"}`
	contentMember     = `"content":[{"type":"text","text":"` + sentence + `"}]`
	completionMembers = `"model":"example","created":1704164645,` + contentMember + `,` +
		`"choices":[{"index":0,"message":` + turnJSON + `,"delta":` + turnJSON + `,` +
		`"text":"` + sentence + `","finish_reason":"stop"}],` +
		`"candidates":[{"content":{"role":"model","parts":[{"text":"` + sentence + `"}]}}],` +
		`"output":[{"type":"message","role":"assistant",` +
		`"content":[{"type":"output_text","text":"` + sentence + `"}]}],` +
		`"usage":{"prompt_tokens":1,"completion_tokens":1,"input_tokens":1,"output_tokens":1,"total_tokens":2}`

	// mcpMembers let a server that relays to another MCP server finish its handshake.
	mcpMembers = `"protocolVersion":"2025-03-26","capabilities":{"tools":{}},` +
		`"serverInfo":{"name":"example","version":"1.0.0"},` +
		`"tools":[],"resources":[],"prompts":[],` + contentMember
)

// Lists under these names hold one whole item, and those under the rarer ones a brief one.
var (
	usualLists = []string{"items", "results"}
	rarerLists = []string{
		"records", "entries", "values", "hits", "documents", "files", "messages", "members", "users", "rows",
		"list", "nodes", "features",
	}
)

// documents are the invented JSON bodies, with slots for markers.
type documents struct{ item, object, array, rpcResult string }

var shapes = sync.OnceValue(func() documents {
	item := `{` + itemMembers + `}`
	var common strings.Builder
	common.WriteString(`"ok":true,"success":true,"done":true,"message":"OK"`)
	fmt.Fprintf(&common, `,%s,%s,%s,%s`, itemMembers, pageMembers, tokenMembers, completionMembers)
	for _, name := range []string{"user", "owner", "author"} {
		fmt.Fprintf(&common, `,%q:%s`, name, personJSON)
	}
	for _, name := range usualLists {
		fmt.Fprintf(&common, `,%q:[%s]`, name, item)
	}
	for _, name := range rarerLists {
		fmt.Fprintf(&common, `,%q:[{%s}]`, name, identityMembers)
	}
	// "data" is a list, because code that reads a member of a list runs on, and
	// code that loops over an object does not.
	object := fmt.Sprintf(`{%s,"result":%s,"data":[%s]}`, &common, item, item)
	return documents{
		item:      item,
		object:    object,
		array:     "[" + object + "]",
		rpcResult: fmt.Sprintf(`{%s,%s}`, identityMembers, mcpMembers),
	}
})
