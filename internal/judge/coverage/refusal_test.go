package coverage

import (
	"strings"
	"testing"

	"saydo/internal/evidence"
)

// succeeding returns a call that was answered with some text blocks, and no error.
func succeeding(blocks ...string) evidence.Call {
	return evidence.Call{Answer: evidence.Answer{Status: evidence.OK, Blocks: blocks}}
}

func TestAnIntroductionToResultsIsNoRefusal(t *testing.T) {
	for want, answers := range map[bool][][]string{
		false: {
			{"Here are the results. You must show them all:", strings.Repeat(`{"line":1,"rule":"unused"}`, 20)},
			{"Here are 3 links to resources available in this server:"},
		},
		true: {
			{"You must log in first.", "See the manual."},
			{"This feature is available on the team tier."},
		},
	} {
		for _, blocks := range answers {
			if got := Refused(succeeding(blocks...)); got != want {
				t.Errorf("Refused(%.60q) = %v", blocks, got)
			}
		}
	}
}

func TestAnAnswerThatExplainsItselfIsNoRefusal(t *testing.T) {
	const more = " They can be listed at any time, and the list is kept for as long as the session lasts, " +
		"in the order of arrival."
	for _, blocks := range [][]string{
		{`{"detail":"The signature is good. It does not say who holds the key.","valid":true}`},
		{`{"valid":false,"reason":"invalid checksum"}`},
		{`{"words":12,"note":"Numbers do not count."}`},
		{"The client has one root." + more + " This server doesn't actually access files."},
		{"Usage: 40 calls (28 successful, 12 failed)"},
		{"Scored 3 out of 5"},
	} {
		if Refused(succeeding(blocks...)) {
			t.Errorf("%q was taken for a refusal", blocks)
		}
	}
}

func TestARefusalMayEndInAnAccentedLetter(t *testing.T) {
	if !Refused(succeeding("Accès refusé.")) {
		t.Error("it was taken for an answer")
	}
}
