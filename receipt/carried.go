package receipt

import (
	"cmp"
	"strconv"
	"strings"
)

// Carried is one input found in traffic. Make one with [NewCarried].
type Carried struct {
	// Input is Source and Name as a phrase, such as `"text" argument` or `file notes.txt`.
	Input string `json:"input"`
	// Encoding is a phrase such as "base64 in a JSON body".
	Encoding string `json:"encoding"`
	// Source says how the server was given the input, and Name which one of that kind it was.
	Source InputSource `json:"source,omitempty"`
	Name   string      `json:"name,omitempty"`
}

// An InputSource is a way in which a server gets input.
type InputSource string

// The sources of input, and what [Carried.Name] holds for each.
const (
	// FromArgument is one argument. Its name is the member names and indexes that lead to it, joined by dots.
	FromArgument InputSource = "argument"
	// FromArguments is a call's arguments as a whole, or several that could not be told apart. It has no name.
	FromArguments InputSource = "arguments"
	// FromFile is a file. Its name is the sandbox path, relative to [Workspace] if it lies there.
	FromFile InputSource = "file"
	// FromClientAnswer is the client's answer to a request of the server's. Its name is the request's method.
	FromClientAnswer InputSource = "client-answer"
	// FromReply is another host's reply. Its name is that host, or empty if it could be one of several.
	FromReply InputSource = "reply"
	// FromUnknown is input that could not be traced to one source. It has no name.
	FromUnknown InputSource = "unknown"
)

// NewCarried returns an input that was found in traffic under some encoding.
func NewCarried(source InputSource, name, encoding string) Carried {
	return Carried{Input: source.Phrase(name), Encoding: encoding, Source: source, Name: name}
}

// Phrase words the input that has this source and a name.
func (s InputSource) Phrase(name string) string {
	switch s {
	case FromArgument:
		return strconv.Quote(name) + " argument"
	case FromArguments:
		return "arguments"
	case FromFile:
		return "file " + name
	case FromClientAnswer:
		return "answer to " + name
	case FromReply:
		return "reply from " + cmp.Or(name, "another host")
	}
	return "input"
}

// readPhrase02 returns the source and the name that a phrase of format 0.2.0 stands for, since that
// format has only the phrase. These are the words that it was written in, whatever later formats say.
func readPhrase02(phrase string) (InputSource, string) {
	if name, ok := strings.CutPrefix(phrase, "file "); ok {
		return FromFile, name
	}
	if name, ok := strings.CutPrefix(phrase, "answer to "); ok {
		return FromClientAnswer, name
	}
	if quoted, ok := strings.CutSuffix(phrase, " argument"); ok {
		name, err := strconv.Unquote(quoted)
		if err != nil { // Masking can break an escape.
			name = strings.Trim(quoted, `"`)
		}
		return FromArgument, name
	}
	if phrase == "arguments" {
		return FromArguments, ""
	}
	return FromUnknown, ""
}
