package clientconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"saydo/internal/target"
)

// A rawEntry is an entry as any of the clients writes it.
type rawEntry struct {
	Command                 command
	Args                    []scalar
	Env, Environment        map[string]scalar
	EnvVars                 []json.RawMessage `json:"env_vars"`
	Cwd                     string
	URL, ServerURL, HTTPURL string
	Disabled                bool
	Enabled                 *bool
	Settings                json.RawMessage
}

// A scalar is text, which people also write as a number, a boolean or null.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{', '[':
		return errors.New(`"args" and "env" must hold only text`)
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

// A command is a line, OpenCode's list of words, or Zed's object.
type command struct {
	line string
	// parts holds the list or the object.
	parts struct {
		Path string
		Args []scalar
		Env  map[string]scalar
	}
}

func (c *command) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		return json.Unmarshal(data, &c.parts)
	case '[':
		var words []scalar
		err := json.Unmarshal(data, &words)
		if len(words) > 0 {
			c.parts.Path, c.parts.Args = string(words[0]), words[1:]
		}
		return err
	}
	return json.Unmarshal(data, &c.line)
}

// words returns the program and its arguments.
func (s rawEntry) words() ([]string, error) {
	line := strings.TrimSpace(s.Command.line)
	words := []string{cmp.Or(s.Command.parts.Path, line)}
	if holdsArguments(line, len(s.Args) > 0) {
		var err error
		if words, err = target.SplitCommand(keepBackslashes(line)); err != nil {
			return nil, err
		}
	}
	for _, arg := range slices.Concat(s.Command.parts.Args, s.Args) {
		words = append(words, string(arg))
	}
	return words, nil
}

// keepBackslashes keeps those of a Windows path from being read as escapes.
func keepBackslashes(line string) string {
	if strings.Contains(line, `:\`) && filepath.Separator == '/' {
		return strings.ReplaceAll(line, `\`, `\\`)
	}
	return line
}

// holdsArguments tells a command line from a program's path with a space in it.
func holdsArguments(line string, hasArgs bool) bool {
	first, _, spaced := strings.Cut(line, " ")
	switch {
	case !spaced, isNonFolder(line):
		return false
	case !strings.ContainsAny(first, `/\`), strings.ContainsAny(first[:1], `"'`), isNonFolder(first):
		return true
	}
	return !hasArgs && !slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(filepath.Ext(line)))
}

// describeMismatch says which member of an entry has the wrong type.
func describeMismatch(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case mismatch.Field == "":
		return errors.New(`the entry must be an object, with text for its "command"`)
	}
	kind, _, _ := strings.Cut(mismatch.Value, " ")
	return fmt.Errorf("%q cannot be a JSON %s", strings.ToLower(mismatch.Field), kind)
}
