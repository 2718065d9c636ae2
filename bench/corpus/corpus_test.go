package corpus

import (
	"slices"
	"testing"
)

func TestARelayIsSelectedOnlyByNameAndAWrongNameIsRefused(t *testing.T) {
	list := []Server{{Name: "a"}, {Name: "relay", Relay: true}, {Name: "b"}}
	for _, c := range []struct{ names, want []string }{
		{nil, []string{"a", "b"}},
		{[]string{"b", "relay"}, []string{"relay", "b"}},
		{[]string{"a", "c"}, nil},
	} {
		got, err := Select(list, c.names)
		same := slices.EqualFunc(got, c.want, func(s Server, name string) bool { return s.Name == name })
		if !same || (err != nil) != (c.want == nil) {
			t.Errorf("%q gave %v and %v", c.names, got, err)
		}
	}
}
