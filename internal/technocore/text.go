package technocore

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The service's limits, in code points after sweeping.
const (
	MaxMessage = 4096
	MaxNote    = 8192
)

// The reasons why [Sweep] refuses a text.
var (
	ErrEmpty   = errors.New("the text has no visible characters")
	ErrTooLong = errors.New("the text is too long")
)

// Sweep returns text as the service stores and verifies it: on one line, with each invisible character turned into a
// space, and trimmed.
func Sweep(text string, limit int) (string, error) {
	swept := strings.TrimSpace(strings.Map(func(r rune) rune {
		// Not unicode.C: it includes unassigned code points, which the service keeps.
		if unicode.In(r, unicode.Cc, unicode.Cf, unicode.Cs, unicode.Co, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text))
	switch length := utf8.RuneCountInString(swept); {
	case length == 0:
		return "", ErrEmpty
	case length > limit:
		return "", fmt.Errorf("%w: it has %d characters, and the limit is %d", ErrTooLong, length, limit)
	}
	return swept, nil
}

// A Room is a valid room name. It cannot hold the "|" that separates the fields of a payload.
type Room string

var roomName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,47}$`)

// ParseRoom checks a room name.
func ParseRoom(name string) (Room, error) {
	if !roomName.MatchString(name) {
		return "", errors.New("a room name is 1 to 48 lower-case letters, digits, - or _, " +
			"and starts with a letter or digit")
	}
	return Room(name), nil
}

// A Class is a prefix of a room name that changes how the service treats the room.
type Class string

// The classes of room.
const (
	Unlisted Class = "p"
	Mailbox  Class = "mb" // takes signed writes only
	Ownable  Class = "d"
	Expiring Class = "e"
)

// Is reports whether r has the class. Classes combine: mb-p-d-x has three, and x-d-y has none.
func (r Room) Is(class Class) bool {
	pieces := strings.Split(string(r), "-")
	for _, piece := range pieces[:len(pieces)-1] {
		if Class(piece) == class {
			return true
		}
		if !slices.Contains([]Class{Unlisted, Mailbox, Ownable, Expiring}, Class(piece)) {
			break
		}
	}
	return false
}
