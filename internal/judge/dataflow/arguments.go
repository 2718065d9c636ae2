package dataflow

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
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

var (
	pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")
	pointerReader  = strings.NewReplacer("/", ".", "~1", "/", "~0", "~")
)

// someInput stands for an input that could not be named.
const someInput = "input"

func argumentPhrase(pointer string) string {
	if pointer == "" {
		return "arguments"
	}
	return strconv.Quote(pointerReader.Replace(strings.TrimPrefix(pointer, "/"))) + " argument"
}

// A trait is something about one argument that changed from run to run.
type trait struct {
	call    int
	pointer string
	// first is its value in the primary run, if it is a number.
	first int64
	size  bool
}

// traits finds the argument that a series of values follows. A series has one
// value for each run of the counterfactual.
type traits struct {
	byValue map[string][]trait
	// bySteps is keyed by the differences from the first value, so that an offset does not matter.
	bySteps map[string][]trait
	// byDigest is keyed by the first digits of the usual hashes, in the primary run.
	byDigest map[string][]trait
	// byWord is keyed by run and word.
	byWord map[runWord][]trait
}

type runWord struct {
	run  int
	word string
}

const digestPrefix = 6

func newTraits(runs []*evidence.Run) *traits {
	t := &traits{map[string][]trait{}, map[string][]trait{}, map[string][]trait{}, map[runWord][]trait{}}
	for call := range runs[0].Calls {
		perRun := make([]map[string]argument, len(runs))
		for i, run := range runs {
			if call < len(run.Calls) {
				perRun[i] = argumentsOf(run.Calls[call])
			}
		}
		for _, pointer := range slices.Sorted(maps.Keys(perRun[0])) {
			series := make([]argument, len(runs))
			for i := range runs {
				series[i] = perRun[i][pointer]
			}
			t.add(trait{call: call, pointer: pointer}, series)
		}
	}
	return t
}

func (t *traits) add(tr trait, series []argument) {
	texts := mapped(series, func(a argument) string { return strings.ToLower(a.text) })
	if !allEqual(texts) {
		t.byValue[keyOf(texts)] = append(t.byValue[keyOf(texts)], tr)
		for _, digest := range digests(series[0].text) {
			key := digest[:digestPrefix]
			t.byDigest[key] = append(t.byDigest[key], tr)
		}
		for run, text := range texts {
			for _, word := range tokenize(text) {
				if key := (runWord{run, word.text}); tr.pointer != "" && !slices.Contains(t.byWord[key], tr) {
					t.byWord[key] = append(t.byWord[key], tr)
				}
			}
		}
		if numbers, ok := integers(texts); ok {
			t.addSteps(tr, numbers)
		}
	}
	tr.size = true
	for kind := range series[0].sizes {
		t.addSteps(tr, mapped(series, func(a argument) int64 {
			if kind >= len(a.sizes) {
				return 0
			}
			return int64(a.sizes[kind])
		}))
	}
}

// digests returns the usual hashes of a text, in hex.
func digests(text string) []string {
	raw := []byte(text)
	a, b, c, d := md5.Sum(raw), sha1.Sum(raw), sha256.Sum256(raw), sha512.Sum512(raw)
	return mapped([][]byte{a[:], b[:], c[:], d[:]}, hex.EncodeToString)
}

func (t *traits) addSteps(tr trait, numbers []int64) {
	if allEqual(numbers) {
		return
	}
	// Twice the length is the length in hex, or in UTF-16.
	for _, scale := range []int64{1, 2} {
		tr.first = numbers[0] * scale
		key := steps(mapped(numbers, func(n int64) int64 { return n * scale }))
		t.bySteps[key] = append(t.bySteps[key], tr)
	}
}

func steps(numbers []int64) string {
	return fmt.Sprint(mapped(numbers, func(n int64) int64 { return n - numbers[0] }))
}

func integers(texts []string) ([]int64, bool) {
	numbers := make([]int64, len(texts))
	for i, text := range texts {
		var err error
		if numbers[i], err = strconv.ParseInt(text, 10, 64); err != nil {
			return nil, false
		}
	}
	return numbers, true
}

// given keeps the traits of the given call or, failing that, of earlier ones.
func given(candidates []trait, call int) []trait {
	if own := filtered(candidates, func(t trait) bool { return t.call == call }); len(own) > 0 {
		return own
	}
	return filtered(candidates, func(t trait) bool { return t.call < call })
}

// inputPhrase names the argument that the candidates agree on.
func inputPhrase(candidates []trait) string {
	if named := filtered(candidates, func(t trait) bool { return t.pointer != "" }); len(named) > 0 {
		candidates = named
	}
	switch {
	case len(candidates) == 0:
		return someInput
	case allEqual(mapped(candidates, func(t trait) string { return t.pointer })):
		return argumentPhrase(candidates[0].pointer)
	}
	return argumentPhrase("")
}
