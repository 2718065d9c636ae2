package dataflow

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"maps"
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"saydo/internal/evidence"
	"saydo/internal/evidence/taint"
	"saydo/internal/evidence/taint/peel"
	"saydo/internal/evidence/taint/shape"
	"saydo/internal/limits"
)

// A message is one request, or one event of a batch. Events stand alone so that
// it does not matter how a client happened to group them.
type message struct {
	fields []field
	// call is the latest call made before it was sent, or -1.
	call int
	// outsideCall says that no call was running.
	outsideCall bool
	// background says that it came outside a call, and is no tool's doing as far as is known.
	background bool
	// event says that it came out of a batch, and batch that events came out of it.
	event, batch bool
	// shared says that other messages may have the same list of fields, so only [message.setValue] may change one.
	shared bool
}

// A field is one value in a message. Between them, the fields hold all that was sent.
type field struct {
	// path identifies the same field in another run.
	path string
	// name is what the sender calls it.
	name   string
	place  taint.Place
	value  string
	binary bool
}

func (f field) child(name string) field {
	// A path stops growing, or deep nesting would cost its square.
	const longestPath = 256
	if len(f.path) < longestPath {
		f.path += "/" + name[:min(len(name), longestPath)]
	}
	f.name = name
	return f
}

// A parser takes an exchange apart.
type parser struct {
	messages []*message
	current  *message
	inflater *peel.Inflater
}

func messagesOf(e evidence.Exchange, call int, outsideCall bool) []*message {
	p := parser{
		current:  &message{call: call, outsideCall: outsideCall},
		inflater: peel.NewInflater(len(e.Body) + len(e.URL)),
	}
	p.messages = []*message{p.current}
	at := func(path string, place taint.Place) field {
		return field{path: string(e.Protocol) + " " + path, place: place}
	}

	p.add(at("host", taint.HostPlace(e)), e.Host)
	p.add(at("port", "the port number"), strconv.Itoa(e.Port))
	if e.Protocol == evidence.DNS {
		// For other protocols the address is either the host or our own answer to a look-up.
		p.add(at("resolver", "the resolver's address"), e.Address)
	}
	p.add(at("sni", taint.TLSServerName), e.SNI)
	p.add(at("tls", "the choice of protocol"), strconv.FormatBool(e.TLS))
	p.add(at("method", taint.HTTPMethod), e.Method)
	path, query, _ := strings.Cut(e.URL, "?")
	p.add(at("path", taint.URLPath), path)
	p.form(at("query", taint.URLQuery), query, 0)
	for _, h := range e.Headers {
		if strings.EqualFold(h.Name, "Content-Length") && h.Value == strconv.Itoa(len(e.Body)) {
			continue
		}
		p.payload(p.member(at("header", taint.HeaderPlace(h.Name)), h.Name), []byte(h.Value), 0)
	}
	p.body(at("body", taint.BodyPlace(e)), e)
	return p.messages
}

func (p *parser) add(f field, value string) {
	if value != "" {
		f.value, f.binary = value, !peel.IsText([]byte(value))
		p.current.fields = append(p.current.fields, f)
	}
}

// member returns the field under a key. A key that looks like data is compared as a value.
func (p *parser) member(parent field, key string) field {
	for _, t := range tokenize(key) {
		if looksLikeData(t.text) && (shape.HasDigit(t.text) || shape.LooksRandom(strings.ToLower(t.text))) {
			p.add(parent.child("(key)"), key)
			f := parent.child("*")
			f.name = key
			return f
		}
	}
	return parent.child(key)
}

func (p *parser) body(f field, e evidence.Exchange) {
	kind, params, _ := mime.ParseMediaType(taint.Header(e, "Content-Type")) // Without a type, the content decides.
	if boundary := params["boundary"]; strings.HasPrefix(kind, "multipart/") && boundary != "" {
		for piece := range bytes.SplitSeq(e.Body, []byte("--"+boundary)) {
			head, content, _ := bytes.Cut(piece, []byte("\r\n\r\n"))
			p.add(f.child("head"), string(head))
			inner := f.child("part")
			if name := partName.FindSubmatch(head); name != nil {
				inner = p.member(inner, string(name[1]))
			}
			p.payload(inner, bytes.TrimSuffix(content, []byte("\r\n")), 0)
		}
		return
	}
	if taint.Header(e, "Content-Encoding") != "" {
		for _, s := range p.inflater.Bare(e.Body, true) {
			if s.Whole {
				p.stream(f, s, 0)
				return
			}
		}
	}
	p.payload(f, e.Body, 0)
}

var (
	partName    = regexp.MustCompile(`; name="([^"]*)"`)
	formPattern = regexp.MustCompile(`^[\w.%\[\]-]{1,64}=[^\s=&][^\s&]*(&[^\s&]*)*$|^[\w.%\[\]-]{1,64}=(&[^\s&]*)+$`)
)

func (p *parser) form(f field, text string, depth int) {
	for pair := range strings.SplitSeq(text, "&") {
		key, value, _ := strings.Cut(pair, "=")
		if value == "" || value == "=" {
			p.add(f, pair)
			continue
		}
		if plain, err := url.PathUnescape(value); err == nil {
			value = plain
		}
		p.payload(p.member(f, key), []byte(value), depth+1)
	}
}

// payload adds data, taken apart as far as its own form allows.
func (p *parser) payload(f field, data []byte, depth int) {
	if len(data) == 0 || depth > limits.DecodeDepth {
		p.add(f, string(data))
		return
	}
	if s := p.inflater.Signed(data); s.Whole {
		if s.Name == "gzip" {
			p.add(f.child("(modified)"), strconv.Itoa(int(binary.LittleEndian.Uint32(data[4:]))))
		}
		p.stream(f, s, depth)
		return
	}
	text := string(data)
	switch {
	case isJSON(data):
		p.add(f.child("(spacing)"), spacing(data))
		p.json(f, data, depth)
	case isJSONLines(data):
		for line := range bytes.Lines(data) {
			p.event(func() { p.payload(f.child("[]"), line, depth+1) })
		}
	case bytes.IndexByte(data, '=') > 0 && peel.IsText(data) && formPattern.Match(data):
		p.form(f, text, depth)
	default:
		const shortestWrapped = 16
		if len(text) >= shortestWrapped {
			if inner := peel.Token(text); isJSON(inner) || p.inflater.Signed(inner).Whole {
				p.payload(f, inner, depth+1)
				return
			}
		}
		p.add(f, text)
	}
}

func (p *parser) stream(f field, s peel.Stream, depth int) {
	p.add(f.child("(unread)"), string(s.Unread))
	p.payload(f, s.Data, depth+1)
}

// isJSON asks for valid UTF-8 too, since the decoder would replace other bytes and lose them.
func isJSON(data []byte) bool {
	data = bytes.TrimSpace(data)
	return len(data) > 1 && (data[0] == '{' || data[0] == '[') && json.Valid(data) && peel.IsText(data)
}

func isJSONLines(data []byte) bool {
	for line := range bytes.Lines(data) {
		if !isJSON(line) {
			return false
		}
	}
	return true
}

// event puts what read adds in a message of its own, unless this is an event already.
func (p *parser) event(read func()) {
	outer := p.current
	if !outer.event {
		outer.batch = true
		p.current = &message{call: outer.call, outsideCall: outer.outsideCall, event: true}
		p.messages = append(p.messages, p.current)
	}
	read()
	p.current = outer
}

// json adds the members of a valid document in their own order, repeated keys included.
func (p *parser) json(f field, data []byte, depth int) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	next := func() json.Token {
		t, _ := dec.Token() // The document is valid.
		return t
	}
	var value func(f field, t json.Token)
	value = func(f field, t json.Token) {
		switch t := t.(type) {
		case json.Delim:
			if !dec.More() {
				p.add(f, t.String())
			}
			for dec.More() {
				if t == '{' {
					key, _ := next().(string)
					value(p.member(f, key), next())
				} else if item := next(); item == json.Delim('{') {
					p.event(func() { value(f.child("[]"), item) })
				} else {
					value(f.child("[]"), item)
				}
			}
			next()
		case string:
			p.payload(f, []byte(cmp.Or(t, `""`)), depth+1)
		case json.Number:
			p.add(f, t.String())
		case bool:
			p.add(f, strconv.FormatBool(t))
		default:
			p.add(f, "null")
		}
	}
	value(f, next())
}

// spacing lists the different runs of white space between a document's tokens,
// which a parser would drop and a sender can write in.
func spacing(data []byte) string {
	runs := map[string]bool{}
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c <= ' ' && !quoted:
			width := max(1, len(data[i:])-len(bytes.TrimLeft(data[i:], " \t\r\n")))
			runs[string(data[i:i+width])] = true
			i += width - 1
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(runs)), "|")
}
