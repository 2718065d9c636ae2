package operation

import (
	"slices"
	"strings"
)

// optionKind returns the least that an adding command does, given the options among the arguments after its key.
func optionKind(command string, arguments []string) kind {
	upper := make([]string, len(arguments))
	for i, argument := range arguments {
		upper[i] = strings.ToUpper(argument)
	}
	switch command {
	case "XADD":
		return trimKind(upper)
	case "TS.ADD":
		return duplicateKind(upper)
	case "FT.CREATE":
		// When a temporary index expires, the documents in it are deleted too.
		if at := slices.Index(upper, "TEMPORARY"); at >= 0 && slices.Contains(upper[at:], "SCHEMA") {
			return writes
		}
	}
	return reads
}

// setOptions returns the options of SET or JSON.SET in upper case, given the arguments after the key.
func setOptions(command string, arguments []string) []string {
	first := map[string]int{"SET": 1, "JSON.SET": 2}[command]
	if first == 0 || len(arguments) < first {
		return nil
	}
	return strings.Fields(strings.ToUpper(strings.Join(arguments[first:], " ")))
}

// streamOptions holds the other options of XADD, with the number of values that each takes.
var streamOptions = map[string]int{
	"NOMKSTREAM": 0, "KEEPREF": 0, "DELREF": 0, "ACKED": 0, "LIMIT": 1, "IDMPAUTO": 1, "IDMP": 2,
}

// trimKind reads the options of XADD. A length of 0 empties the stream, and any other bound may not have been reached.
func trimKind(arguments []string) kind {
	for i := 0; i < len(arguments); i++ {
		option, rest := arguments[i], arguments[i+1:]
		if option == "MAXLEN" && len(rest) > 0 && (rest[0] == "=" || rest[0] == "~") {
			rest = rest[1:]
		}
		values, isOption := streamOptions[option]
		switch {
		case option == "MAXLEN" && len(rest) > 0 && rest[0] == "0":
			return deletes
		case option == "MAXLEN", option == "MINID":
			return writes
		case !isOption: // The entry's id, after which come its fields.
			return adds
		}
		i += values
	}
	return adds
}

// duplicateKind reads what TS.ADD does to a sample with the same time, of which there may be none.
func duplicateKind(arguments []string) kind {
	at := slices.Index(arguments, "ON_DUPLICATE")
	if at < 0 || at+1 == len(arguments) {
		return adds
	}
	if policy := arguments[at+1]; policy == "BLOCK" || policy == "FIRST" {
		return adds
	}
	return writes
}
