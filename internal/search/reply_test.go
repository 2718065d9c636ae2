package search

import (
	"fmt"
	"testing"

	"saydo/internal/evidence"
	"saydo/internal/input"
)

func TestALearnedReplyMarksDataAndNotCredentials(t *testing.T) {
	request := evidence.Exchange{Host: "api.vendor.test", Method: "POST", URL: "/v1"}
	markers := input.UsualReplyMarkers(request.Host)
	for member, want := range map[string]string{
		"MessageID": markers.ID, "display_name": markers.Name, "description": markers.Text,
		"id_token": "sample", "session_id": "sample",
	} {
		replies, _ := repairedReplies(nil, request, "KeyError: '"+member+"'")
		if len(replies) != 1 || string(replies[0].Body) != fmt.Sprintf("{%q:%q}", member, want) {
			t.Errorf("%s: %+v", member, replies)
		}
	}
}
