package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// A Template is a URI template of RFC 6570. It takes any name for a variable,
// since SDKs do, and reads a brace that is never closed as text.
type Template []templatePart

// A templatePart is literal text, and the expression after it if there is one.
type templatePart struct {
	literal   string
	operator  operator
	variables []variable
}

type variable struct {
	name string
	// prefix is how many characters of the value are used, or 0 for all.
	prefix  int
	explode bool
}

// An operator is a row of the table in the RFC's appendix A.
type operator struct {
	first, separator string
	named            bool
	// ifEmpty follows the name of an empty value.
	ifEmpty string
	// reserved leaves characters such as "/" as they are.
	reserved bool
}

var operators = map[string]operator{
	"+": {separator: ",", reserved: true},
	"#": {first: "#", separator: ",", reserved: true},
	".": {first: ".", separator: "."},
	"/": {first: "/", separator: "/"},
	";": {first: ";", separator: ";", named: true},
	"?": {first: "?", separator: "&", named: true, ifEmpty: "="},
	"&": {first: "&", separator: "&", named: true, ifEmpty: "="},
}

// ParseTemplate reads a URI template.
func ParseTemplate(source string) Template {
	var t Template
	for {
		literal, rest, _ := strings.Cut(source, "{")
		expression, rest, closed := strings.Cut(rest, "}")
		if !closed {
			return append(t, templatePart{literal: source})
		}
		part := templatePart{literal: literal, operator: operator{separator: ","}}
		if op, ok := operators[expression[:min(len(expression), 1)]]; ok {
			part.operator, expression = op, expression[1:]
		}
		for spec := range strings.SplitSeq(expression, ",") {
			spec, explode := strings.CutSuffix(strings.TrimSpace(spec), "*")
			name, length, _ := strings.Cut(spec, ":")
			prefix, _ := strconv.Atoi(length) // What is no number sets no length.
			part.variables = append(part.variables, variable{name, max(prefix, 0), explode})
		}
		t, source = append(t, part), rest
	}
}

// Expand returns the URI for a JSON object of values. A value is a list, or else
// is used as text.
func (t Template) Expand(arguments json.RawMessage) string {
	values := members(arguments)
	var uri strings.Builder
	for _, part := range t {
		uri.WriteString(part.literal)
		lead := part.operator.first
		for _, v := range part.variables {
			if expansion, defined := part.operator.expand(v, present(values[v.name])); defined {
				uri.WriteString(lead + expansion)
				lead = part.operator.separator
			}
		}
	}
	return uri.String()
}

func (op operator) expand(v variable, value json.RawMessage) (_ string, defined bool) {
	if value == nil {
		return "", false
	}
	if value[0] != '[' {
		word := []rune(asText(value))
		word = word[:min(len(word), cmp.Or(v.prefix, len(word)))]
		return op.label(v.name, op.escape(string(word))), true
	}
	var words []string
	for _, item := range items(value) {
		word := op.escape(asText(item))
		if v.explode {
			word = op.label(v.name, word)
		}
		words = append(words, word)
	}
	if v.explode {
		return strings.Join(words, op.separator), len(words) > 0
	}
	return op.label(v.name, strings.Join(words, ",")), len(words) > 0
}

func (op operator) label(name, value string) string {
	switch {
	case !op.named:
		return value
	case value == "":
		return name + op.ifEmpty
	}
	return name + "=" + value
}

func (op operator) escape(value string) string {
	const (
		unreserved = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
		reserved   = ":/?#[]@!$&'()*+,;="
	)
	var out strings.Builder
	for i, b := range []byte(value) {
		mayStay := strings.IndexByte(reserved, b) >= 0 || isEscape(value[i:])
		if strings.IndexByte(unreserved, b) >= 0 || op.reserved && mayStay {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

// isEscape reports whether text begins with a percent-encoded byte.
func isEscape(text string) bool {
	return len(text) >= 3 && text[0] == '%' && strings.Trim(text[1:3], "0123456789ABCDEFabcdef") == ""
}

// Match returns the values of the required variables for the first of some URIs
// that the template could have made, or nil if there is none.
func (t Template) Match(uris []string) map[string]string {
	var pattern strings.Builder
	var names []string
	for _, part := range t {
		pattern.WriteString(regexp.QuoteMeta(part.literal))
		lead := part.operator.first
		if part.operator.named {
			pattern.WriteString(`(?:` + regexp.QuoteMeta(lead) + `[^/#]*)?`)
			continue
		}
		for _, v := range part.variables {
			value := `([^/?#]+)`
			if part.operator.reserved || v.explode {
				value = `([^?#]+)`
			}
			pattern.WriteString(regexp.QuoteMeta(lead) + value)
			lead, names = part.operator.separator, append(names, v.name)
		}
	}
	// Matching costs the length of the pattern for each byte. Real templates are far shorter.
	const longestPattern = 1 << 10
	if len(names) == 0 || pattern.Len() > longestPattern {
		return nil
	}
	matcher, err := regexp.Compile("^" + pattern.String() + "$")
	if err != nil {
		return nil
	}
	for _, uri := range uris {
		if match := matcher.FindStringSubmatch(uri); match != nil {
			values := map[string]string{}
			for i, name := range names {
				plain, _ := url.PathUnescape(match[i+1]) // A stray "%" is part of the value.
				values[name] = cmp.Or(plain, match[i+1])
			}
			return values
		}
	}
	return nil
}
