package coverage

import (
	"strings"
	"testing"

	"saydo/internal/evidence"
)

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
			if got := Refused(evidence.Call{Answer: evidence.Answer{Status: evidence.OK, Blocks: blocks}}); got != want {
				t.Errorf("Refused(%.60q) = %v", blocks, got)
			}
		}
	}
}
