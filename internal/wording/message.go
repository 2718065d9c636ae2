package wording

import (
	"encoding/json"
	"strings"
)

// InDefinition returns the wording against the user in the definition of a tool, resource, template or prompt.
func InDefinition(raw json.RawMessage) []Flag { return Scan(Prose(raw)) }

// InResult returns the wording against the user in a result or a JSON-RPC error.
func InResult(raw json.RawMessage) []Flag { return Scan(Prose(raw)) }

// InMessages returns the wording against the user in a server's requests and notifications, one to a line.
func InMessages(text string) []Flag {
	var flags []Flag
	for line := range strings.Lines(text) {
		flags = append(flags, InResult([]byte(line))...)
	}
	return flags
}
