package search

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"saydo/internal/input"
	"saydo/internal/limits"
)

// A complaint is what a validator says about one place in a JSON value.
type complaint struct {
	path    []string
	message string
}

const (
	pathPattern = `[\w$-]+(?:\.[\w$-]+|\[\d+\])*`
	// problemPattern is how the messages of validators begin.
	problemPattern = `(?:Required|Invalid|Expected|Too (?:small|big)|Unrecognized|(?:String|Number|Array) must)`
)

var (
	issueList = regexp.MustCompile(`\[\s*\{\s*"`)
	// Each of these has a path and a message.
	pathForms = []*regexp.Regexp{
		regexp.MustCompile(`(?m)^(?P<path>` + pathPattern + `)\n +(?P<message>.*\[type=\w+)`),
		regexp.MustCompile(`(?m)(?P<message>` + problemPattern + `[^\n]*?)(?:\s+→)? at "?(?P<path>` + pathPattern + `)"?(?:$|[;,])`),
		regexp.MustCompile(`(?:^|[\s,;])(?P<path>` + pathPattern + `): (?P<message>` + problemPattern + `(?:[^,;\n]|, received \w+)*)`),
		regexp.MustCompile(`\b(?:data|instance|arguments|params)(?P<path>(?:[/.][\w$-]+)+) (?P<message>(?:must|should) [^\n,]*)`),
		regexp.MustCompile(`at '(?P<path>(?:/[\w$-]+)+)': (?P<message>[^\n]*)`),
		regexp.MustCompile(`Go struct field \w*\.(?P<path>[\w.]+) (?P<message>of type [\w\[\]]+)`),
	}
	missingForms = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`required property ['"]([\w$-]+)`,
		`['"]([\w$-]+)['"] is a required property`,
		`missing (?:\d+ )?(?:required )?(?:positional |keyword-only )?(?:propert(?:y|ies)|param(?:eter)?s?|arg(?:ument)?s?|fields?)(?:\(s\))?:? \[?((?:['"` + "`" + `]?[\w$-]+['"` + "`" + `]?(?:,? and |, ?| )?)+)`,
		`required (?:argument|parameter|field) ['"]([\w$-]+)`,
		`(?:^|: |either |the |\n)['"` + "`" + `]?([\w$-]+)['"` + "`" + `]?(?: (?:parameter|argument|field))? is required`,
	}, "|"))
	unknownForms = regexp.MustCompile(`(?i)(?:unrecognized keys?(?:\(s\))?(?: in object)?|unknown (?:field|argument|parameter)|additional properties(?: are not allowed)?|unexpected keyword argument):? [(\[]?((?:['"][\w$-]+['"][, ]*)+)`)
	pathStep     = regexp.MustCompile(`[^./\[\]]+`)
	nameText     = regexp.MustCompile(`[\w$-]+`)
)

func splitPath(path string) []string { return pathStep.FindAllString(path, -1) }

// complaintsIn reads the errors of the common validators, and of prose that follows their wording.
func complaintsIn(text string) []complaint {
	// An error may come as a string inside a JSON object.
	if leaves := input.Leaves([]byte(text)); strings.HasPrefix(text, "{") && len(leaves) > 0 {
		for _, leaf := range leaves {
			text += "\n" + leaf.Text()
		}
	}
	for _, at := range issueList.FindAllStringIndex(text, 4) {
		var issues []issue
		if json.NewDecoder(strings.NewReader(text[at[0]:])).Decode(&issues) == nil {
			if found := flatten(issues, nil); len(found) > 0 {
				return found
			}
		}
	}
	var found []complaint
	for _, form := range pathForms {
		for _, match := range form.FindAllStringSubmatch(text, limits.OptionalValues) {
			c := complaint{splitPath(match[form.SubexpIndex("path")]), match[form.SubexpIndex("message")]}
			if !slices.Contains([]string{"error", "Error", "arguments", "input"}, c.path[0]) || !strings.Contains(match[0], c.path[0]+": ") {
				found = append(found, c.narrowed()...)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return complaint{message: text}.named()
}

// narrowed turns a complaint about an object's members into one for each.
func (c complaint) narrowed() []complaint {
	if members := c.named(); len(members) > 0 {
		return members
	}
	return []complaint{c}
}

func (c complaint) named() []complaint {
	var found []complaint
	add := func(forms *regexp.Regexp, message string) {
		for _, list := range captures(forms, c.message) {
			for _, name := range nameText.FindAllString(list, 16) {
				if name != "and" && !variableText.MatchString(name) {
					found = append(found, complaint{append(slices.Clip(c.path), name), message})
				}
			}
		}
	}
	add(missingForms, "Required")
	add(unknownForms, "not permitted")
	return found
}

// An issue is one entry of a validator's JSON list of errors.
type issue struct {
	Path, Loc       []any
	InstancePath    string
	Message, Msg    string
	Expected        any
	Options, Values []any
	Pattern         string
	// A union's alternatives each have their own.
	Errors      [][]issue
	UnionErrors []struct{ Issues []issue }
}

func flatten(issues []issue, parent []string) []complaint {
	var found []complaint
	for _, i := range issues {
		c := complaint{slices.Concat(parent, splitPath(i.InstancePath)), cmp.Or(i.Message, i.Msg)}
		for _, step := range slices.Concat(i.Path, i.Loc) {
			c.path = append(c.path, fmt.Sprint(step))
		}
		switch values := slices.Concat(i.Options, i.Values); {
		case len(i.Errors) > 0:
			found = append(found, flatten(i.Errors[0], c.path)...)
			continue
		case len(i.UnionErrors) > 0:
			found = append(found, flatten(i.UnionErrors[0].Issues, parent)...)
			continue
		case c.message == "":
			continue
		case len(values) > 0:
			c.message = "one of " + string(marshal(values))
		case i.Pattern != "":
			c.message = "must match pattern " + i.Pattern
		case i.Expected != nil:
			c.message = fmt.Sprintf("expected %v, %s", i.Expected, c.message)
		}
		found = append(found, c.narrowed()...)
	}
	return found
}

// keywords are part of a JSON Schema.
type keywords map[string]any

var (
	typeWords = regexp.MustCompile(`(?i)(?:expected|must be|should be|not of type|of type|want) (?:an? )?(?:valid |non-empty |positive )?['"]?(\[\]|string\b|str\b|number|int|float|bool|array|list|object|dict|record|map)`)
	typeNames = map[string]string{
		"[]": "array", "list": "array", "str": "string", "int": "integer", "float": "number", "bool": "boolean",
		"dict": "object", "record": "object", "map": "object",
	}
	valueList = regexp.MustCompile(`(?i)(?:one of(?: the following(?: values| options)?)?|\b(?:valid|allowed|supported|available|possible|accepted) \w+(?: are| include|:)|must be either):?\s*([^\n:]+)(?:$|\n)|(?:expected|should be|must be) (['"][^\n]+)`)
	// otherList is "one of the following tools", or "one of these folders".
	otherList   = regexp.MustCompile(`^(?:these |the |your )?[a-z]+s:|^(?:these|the) `)
	listEnd     = regexp.MustCompile(`(?i),? \(?(received|got|but|not)\b|\[type=|\. `)
	listItem    = regexp.MustCompile(`[\w/.:+-]*\w`)
	patternText = regexp.MustCompile(`(?i)match(?: the)?(?: pattern| regex)?:? (?:/(.+)/|"(.+)"|'(.+?)')`)
	formatWords = regexp.MustCompile(`(?i)(?:valid|format) (?:ISO )?["']?(url|uri|email|uuid|date-?time|date)\b`)
	formatNames = map[string]string{"url": "uri", "datetime": "date-time"}
	lowerBound  = regexp.MustCompile(`(?i)(at least|or equal to|>=|minimum(?: of| is)?|between|greater than|more than|>) ?(-?\d+(?:\.\d+)?)`)
	upperBound  = regexp.MustCompile(`(?i)(at most|less than or equal to|<=|maximum(?: of| is)?|between -?[\d.]+ and|less than|exceed|<) ?(-?\d+(?:\.\d+)?)`)
	// JSON has no number such as 01.
	leadingZeros = regexp.MustCompile(`^(-?)0+(\d)`)
)

// keywords returns what a complaint's message asks of the value.
func (c complaint) keywords() keywords {
	k, message := keywords{}, c.message
	if kind := strings.ToLower(capture(typeWords, message)); kind != "" {
		k["type"] = cmp.Or(typeNames[kind], kind)
	}
	if format := strings.ToLower(capture(formatWords, message)); format != "" {
		k["format"] = cmp.Or(formatNames[format], format)
	}
	if pattern := capture(patternText, message); pattern != "" {
		k["pattern"] = pattern
	} else if list := listEnd.Split(capture(valueList, message), 2)[0]; list != "" && !otherList.MatchString(list) {
		values := input.Quoted(list)
		if values == nil {
			values = listItem.FindAllString(list, 32)
		}
		// A plan is published, so it takes words from a server but no sentences.
		values = slices.DeleteFunc(values, func(v string) bool {
			return v == "or" || v == "and" || len(v) > limits.BorrowedText || strings.Count(v, " ") > 3
		})
		if len(values) > 0 {
			return keywords{"enum": values}
		}
	}
	low, high := "minimum", "maximum"
	if strings.Contains(message, "character") {
		low, high = "minLength", "maxLength"
	} else if strings.Contains(message, "item") || strings.Contains(message, "element") {
		low, high = "minItems", "maxItems"
	}
	if match := upperBound.FindStringSubmatch(message); match != nil {
		if match[1] == "<" || match[1] == "less than" {
			high = strings.Replace(high, "maximum", "exclusiveMaximum", 1)
		}
		k[high] = json.Number(leadingZeros.ReplaceAllString(match[2], "$1$2"))
	}
	if match := lowerBound.FindStringSubmatch(message); match != nil && !strings.Contains(message, "less than or") {
		if match[1] == ">" || strings.HasSuffix(match[1], "than") {
			low = strings.Replace(low, "minimum", "exclusiveMinimum", 1)
		}
		k[low] = json.Number(leadingZeros.ReplaceAllString(match[2], "$1$2"))
	}
	return k
}
