package report

import (
	"regexp"
	"strings"

	"saydo/internal/safetext"
	"saydo/internal/verify/drift"
	"saydo/receipt"
)

// driftIdentity tells a drift from the others. It leaves out what the next run may not repeat: which tools were
// seen, and the random parts of a name. In doubt it keeps a part, since an alert that reopens hides nothing.
func driftIdentity(d receipt.Drift) []string {
	subject := d.Subject
	switch d.Kind {
	case drift.Effect:
		subject = withoutRandomWords(subject)
		if strings.Contains(subject, "/") { // A file's name may also hold a date, a counter or a process id.
			subject = safetext.Steady(subject)
		}
	case drift.Destination, drift.Operation:
		host, request, _ := strings.Cut(subject, " ")
		// The domain says who is contacted, however odd its name.
		domain := lastTwoLabels.FindString(host)
		subject = withoutRandomWords(strings.TrimSuffix(host, domain)) + domain + " " + withoutRandomWords(request)
	}
	// A host has a drift for each credential and each kind of input that is new to it.
	_, cargo, _ := strings.Cut(d.Detail, receipt.NowSends)
	return []string{d.Kind, subject, cargo}
}

var (
	lastTwoLabels = regexp.MustCompile(`[^.]*\.?[^.]*$`)
	// madeName matches a UUID, and what Python and mktemp call a temporary file.
	madeName = regexp.MustCompile(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|\btmp\.?\w{8,}`)
	longWord = regexp.MustCompile(`[[:alnum:]]{5,}`)
	// chosenWord matches a word as people write them, such as python3, README or LaunchAgents.
	chosenWord = regexp.MustCompile(`^([a-z]+|[A-Z]+|[A-Z][a-z]+)([A-Z][a-z]{2,})*\d{0,3}$`)
)

func withoutRandomWords(text string) string {
	return longWord.ReplaceAllStringFunc(madeName.ReplaceAllString(text, "#"), func(word string) string {
		if chosenWord.MatchString(word) {
			return word
		}
		return "#"
	})
}
