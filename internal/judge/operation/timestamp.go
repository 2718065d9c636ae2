package operation

import (
	"slices"
	"strings"
)

// timestampForms spells the names of timestamps: one prefix, one stem and one suffix of a row, where "-" is none.
// It leaves out times that are data, such as due_at, and those that remove a row, such as deleted_at.
var timestampForms = []struct{ prefixes, stems, suffixes string }{
	{"-", "mtime timestamp", "-"},
	{"- date time last datelast timelast", "updated modified", "- at on date time"},
	{"-", "update modify modification changed edited touched accessed seen synced", "at on date time"},
	{"last", "update access accessed seen used active activity login", "- at on date time"},
	{"last", "change changed edited sync synced message post comment reply", "at on date time"},
}

var timestampNames = spellTimestamps()

func spellTimestamps() set {
	names := set{}
	for _, form := range timestampForms {
		for prefix := range strings.FieldsSeq(form.prefixes) {
			for stem := range strings.FieldsSeq(form.stems) {
				for suffix := range strings.FieldsSeq(form.suffixes) {
					names[strings.Trim(prefix+stem+suffix, "-")] = true
				}
			}
		}
	}
	return names
}

// isTimestamp reports whether a field is named for when its record was last changed or used.
// Code that only adds keeps such fields up to date, and libraries do so unasked.
func isTimestamp(field string) bool {
	return timestampNames[joinedWords(unqualified(field))]
}

func onlyTimestamps(fields []string) bool {
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(field string) bool { return !isTimestamp(field) })
}
