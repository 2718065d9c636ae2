package input

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Leaf is a string, number or boolean inside a JSON value.
type Leaf struct {
	// Pointer is its JSON Pointer, and Name the member that holds it or its list.
	Pointer, Name string
	// Value is a string, a [json.Number] or a bool.
	Value any
}

// Text returns the value as a server would print it.
func (l Leaf) Text() string {
	if text, ok := l.Value.(string); ok {
		return text
	}
	return string(encode(l.Value))
}

// Leaves lists the leaves of a JSON value, with members in the order of their names.
func Leaves(raw json.RawMessage) []Leaf {
	var leaves []Leaf
	var walk func(value any, pointer, name string)
	walk = func(value any, pointer, name string) {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				walk(value[key], Below(pointer, key), key)
			}
		case []any:
			for i, item := range value {
				walk(item, Below(pointer, strconv.Itoa(i)), name)
			}
		default:
			leaves = append(leaves, Leaf{pointer, name, value})
		}
	}
	walk(decode(raw), "", "")
	return leaves
}

// With returns a JSON value with the leaf at a pointer replaced.
func With(raw json.RawMessage, pointer string, leaf any) json.RawMessage {
	return encode(replace(decode(raw), steps(pointer), leaf))
}

func replace(value any, path []string, leaf any) any {
	if len(path) == 0 {
		return leaf
	}
	switch value := value.(type) {
	case map[string]any:
		value[path[0]] = replace(value[path[0]], path[1:], leaf)
	case []any:
		if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && i < len(value) {
			value[i] = replace(value[i], path[1:], leaf)
		}
	}
	return value
}

var (
	escapeStep   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")
)

// Below returns the JSON Pointer of a member or item of the value at a pointer.
func Below(pointer, step string) string { return pointer + "/" + escapeStep.Replace(step) }

func steps(pointer string) []string {
	path := strings.Split(pointer, "/")[1:]
	for i, step := range path {
		path[i] = unescapeStep.Replace(step)
	}
	return path
}

// decode returns nil for what is not JSON.
func decode(raw []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Only decoded JSON and finite numbers come here.
	return bytes.TrimSpace(out.Bytes())
}
