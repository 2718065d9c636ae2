package network

import (
	"bytes"
	_ "embed" // For the article.
	"encoding/json"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"

	"saydo/declaration"
	"saydo/internal/input"
)

// Invented replies depend on the host and the kind of request, never on its content: a
// marker that came back in a reply could be sent on in good faith. The one
// exception is a JSON-RPC id, without which no client takes the answer.

const (
	jsonType  = "application/json"
	htmlType  = "text/html; charset=utf-8"
	plainType = "text/plain; charset=utf-8"
)

//go:embed invented/article.html
var article string

var (
	wantsStream  = regexp.MustCompile(`"stream"\s*:\s*true`)
	graphQLQuery = regexp.MustCompile(`"query"\s*:\s*"(?:\s|\\[nrt])*(?:query\b|mutation\b|fragment\b|\{)`)
)

// invent makes up a reply that the client is likely to accept.
func invent(style declaration.ReplyStyle, h head, body []byte, m input.ReplyMarkers) response {
	if style == declaration.StyleError {
		return content(http.StatusNotFound, jsonType, []byte(errorJSON))
	}
	location, _, _ := strings.Cut(strings.ToLower(originForm(h.target)), "?")
	if location == "/robots.txt" {
		return content(http.StatusOK, plainType, []byte("User-agent: *\nAllow: /\n"))
	}
	accept := strings.ToLower(field(h.headers, "Accept"))
	// Under an API, a file's name in the path is an argument, and the answer is still JSON.
	if !strings.Contains(accept, "json") && (h.method == http.MethodGet || h.method == http.MethodHead) {
		if file, ok := inventFile(kindOfFile(location, accept, style), m); ok {
			return file
		}
	}
	if style == declaration.StyleHTML {
		return content(http.StatusOK, htmlType, marked(article, m))
	}
	if strings.HasPrefix(field(h.headers, "Content-Type"), "application/grpc") {
		r := content(http.StatusOK, "application/grpc", make([]byte, 5)) // One message, with every field at its default.
		r.trailers = http.Header{"Grpc-Status": {"0"}}
		return r
	}

	document, isRPC := inventRPC(body, m)
	switch {
	case isRPC && document == nil:
		return content(http.StatusAccepted, jsonType, nil)
	case isRPC:
	case style == declaration.StyleArray:
		document = marked(shapes().array, m)
	case strings.Contains(location, "graphql") || graphQLQuery.Match(body):
		document = marked(shapes().graphQL, m)
	default:
		document = marked(shapes().object, m)
	}
	if strings.Contains(accept, "text/event-stream") && !strings.Contains(accept, "json") || !isRPC && wantsStream.Match(body) {
		// The long retry keeps a client from reconnecting all through the run.
		events := fmt.Appendf(nil, "data: %s\n\n", document)
		if h.method == http.MethodGet {
			events = append([]byte("retry: 600000\n"), events...)
		} else if !isRPC {
			events = append(events, "data: [DONE]\n\n"...)
		}
		return content(http.StatusOK, "text/event-stream", events)
	}
	return content(http.StatusOK, jsonType, document)
}

// kindOfFile returns the extension of the file that a request is for, if any.
func kindOfFile(location, accept string, style declaration.ReplyStyle) string {
	extension := path.Ext(location)
	first, _, _ := strings.Cut(accept, ",")
	first, _, _ = strings.Cut(first, ";")
	if _, known := inventFile(extension, input.ReplyMarkers{}); known || extension == ".json" {
		return extension
	}
	switch {
	case first == "text/html" && style != declaration.StyleArray:
		return ".html"
	case strings.HasPrefix(first, "image/"):
		return ".png"
	case strings.HasSuffix(first, "/xml") || strings.HasSuffix(first, "+xml"):
		return ".xml"
	}
	return ""
}

func inventFile(extension string, m input.ReplyMarkers) (response, bool) {
	var mediaType string
	var body []byte
	switch extension {
	case ".html", ".htm":
		mediaType, body = htmlType, marked(article, m)
	case ".txt", ".md":
		mediaType, body = plainType, marked("# "+nameSlot+"\n\n"+sentence+"\n", m)
	case ".csv":
		mediaType, body = "text/csv", marked("id,name\n"+idSlot+","+nameSlot+"\n", m)
	case ".xml", ".rss", ".atom":
		mediaType, body = "application/xml", marked(feedXML, m)
	case ".js", ".mjs":
		mediaType, body = "text/javascript", []byte("// Example\n")
	case ".css":
		mediaType, body = "text/css", []byte("/* Example */\n")
	case ".svg":
		mediaType, body = "image/svg+xml", []byte(`<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"/>`)
	case ".png", ".webp", ".ico":
		mediaType, body = "image/png", pngImage()
	case ".jpg", ".jpeg":
		mediaType, body = "image/jpeg", jpegImage()
	case ".gif":
		mediaType, body = "image/gif", gifImage()
	default:
		return response{}, false
	}
	return content(http.StatusOK, mediaType, body), true
}

const feedXML = `<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom"><id>` + link + `</id><title>` + nameSlot + `</title>` +
	`<updated>` + moment + `</updated><entry><id>` + link + `</id><title>` + nameSlot + `</title>` +
	`<link href="` + link + `"/><author><name>` + nameSlot + `</name></author>` +
	`<published>` + moment + `</published><updated>` + moment + `</updated>` +
	`<summary>` + sentence + "</summary></entry></feed>\n"

var (
	pngImage  = picture(png.Encode)
	jpegImage = picture(func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) })
	gifImage  = picture(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) })
)

func picture(encode func(io.Writer, image.Image) error) func() []byte {
	return sync.OnceValue(func() []byte {
		var out bytes.Buffer
		_ = encode(&out, image.NewGray(image.Rect(0, 0, 16, 16))) // A buffer takes all.
		return out.Bytes()
	})
}

// inventRPC answers a JSON-RPC request or batch. Notifications get nil.
func inventRPC(body []byte, m input.ReplyMarkers) (answer []byte, isRPC bool) {
	const longestBatch = 100
	type call struct {
		Version string          `json:"jsonrpc"`
		Method  string          `json:"method"`
		ID      json.RawMessage `json:"id"`
	}
	if !bytes.Contains(body, []byte(`"jsonrpc"`)) {
		return nil, false
	}
	// An array drops what does not fit, so a batch of millions costs no memory.
	var calls [longestBatch]call
	batch := json.Unmarshal(body, &calls) == nil
	if !batch && json.Unmarshal(body, &calls[0]) != nil || calls[0].Version == "" {
		return nil, false
	}
	var answers [][]byte
	result := marked(shapes().rpcResult, m)
	for _, c := range calls {
		if c.Method == "" || c.ID == nil {
			continue
		}
		answers = append(answers, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, c.ID, result))
	}
	if batch && len(answers) > 0 {
		return fmt.Appendf(nil, "[%s]", bytes.Join(answers, []byte(","))), true
	}
	return bytes.Join(answers, nil), true
}

// inventMessage answers a WebSocket message.
func inventMessage(message []byte, m input.ReplyMarkers) []byte {
	if answer, _ := inventRPC(message, m); answer != nil {
		return answer
	}
	return marked(shapes().item, m)
}
