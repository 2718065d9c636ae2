package operation

import (
	"regexp"
	"slices"
	"strings"
)

// timestampName leaves out times that are data, such as due_at, and those that remove a row, such as deleted_at.
var timestampName = regexp.MustCompile(`^(?:mtime|timestamp|(?:date|time)?(?:last)?(?:updated|modified)(?:at|on|date|time)?|` +
	`(?:update|modify|modification|changed|edited|touched|accessed|seen|synced)(?:at|on|date|time)|` +
	`last(?:update|changed?|edited|access|accessed|seen|used|active|activity|login|sync|synced|message|post|comment|` +
	`reply)(?:at|on|date|time)|last(?:update|access|accessed|seen|used|active|activity|login))$`)

// isTimestamp reports whether a field is named for when its record was last changed or used.
// Code that only adds keeps such fields up to date, and libraries do so unasked.
func isTimestamp(field string) bool {
	return timestampName.MatchString(joinedWords(field[strings.LastIndexByte(field, '.')+1:]))
}

func onlyTimestamps(fields []string) bool {
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(field string) bool { return !isTimestamp(field) })
}
