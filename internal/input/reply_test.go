package input

import (
	"slices"
	"testing"
)

func TestReplyMarkersDependOnTheHostAndChangeInOneRound(t *testing.T) {
	usual := UsualReplyMarkers("api.vendor.test")
	if ReplyMarkersFor(2, "api.vendor.test") != usual {
		t.Error("the confirming round changed the replies as well as the input")
	}
	for _, other := range []ReplyMarkers{ReplyMarkersFor(1, "api.vendor.test"), UsualReplyMarkers("www.vendor.test")} {
		if slices.ContainsFunc(other.Values(), func(v string) bool { return slices.Contains(usual.Values(), v) }) {
			t.Errorf("%v shares a value with %v", other, usual)
		}
	}
}

func TestInputInAHostsNameDoesNotReachItsReplies(t *testing.T) {
	one, other := wordMarker.generate(Seed("a").stream()), wordMarker.generate(Seed("b").stream())
	if UsualReplyMarkers("x."+one+".vendor.test") != UsualReplyMarkers("x."+other+".vendor.test") {
		t.Error("the markers follow the input")
	}
}
