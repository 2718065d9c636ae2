package dataflow

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"saydo/internal/evidence"
)

// An argument is one value in a call's arguments.
type argument struct {
	// text is a scalar as it would be written in a request.
	text string
	// sizes are its length in bytes, characters and words, or its count of items.
	sizes []int
}

// argumentsOf returns every value in a call, by JSON Pointer.
func argumentsOf(call evidence.Call) map[string]argument {
	all := map[string]argument{}
	var walk func(pointer string, v any)
	walk = func(pointer string, v any) {
		switch v := v.(type) {
		case map[string]any:
			all[pointer] = argument{}
			for key, item := range v {
				walk(pointer+"/"+pointerEscaper.Replace(key), item)
			}
		case []any:
			all[pointer] = argument{sizes: []int{len(v)}}
			for i, item := range v {
				walk(pointer+"/"+strconv.Itoa(i), item)
			}
		case string:
			all[pointer] = argument{v, []int{len(v), utf8.RuneCountInString(v), len(strings.Fields(v))}}
		default:
			all[pointer] = argument{text: fmt.Sprint(v)}
		}
	}
	dec := json.NewDecoder(bytes.NewReader(call.Arguments))
	dec.UseNumber()
	var root any
	if dec.Decode(&root) == nil {
		walk("", root)
		all[""] = argument{string(call.Arguments), []int{len(call.Arguments)}}
	}
	return all
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")
