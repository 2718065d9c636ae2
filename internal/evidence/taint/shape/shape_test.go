package shape

import "testing"

func TestEachShapeIsToldFromItsNeighbours(t *testing.T) {
	const uuid = "3f2b8c1e-9d4a-4e7b-a1c5-6e0d2f8b7a93"
	for name, c := range map[string]struct {
		is      func(string) bool
		yes, no []string
	}{
		"digits": {IsDigits, []string{"0", "482913577"}, []string{"", "-1", "1.5", "1a1"}},
		"hex":    {IsHex, []string{"", "0aF9"}, []string{"0x1f", "1g1"}},
		"UUID":   {IsUUID, []string{uuid}, []string{uuid[1:], uuid + "0", "g" + uuid[1:]}},
		"base64": {IsBase64, []string{"/k9Zq+Rw3xTb/A=="}, []string{"/home/alice", "HOME/ALICE", "aB cD"}},
		"random": {
			LooksRandom,
			[]string{"kwvbzhtqmdxr", "a1b2c", "xaqa"},
			[]string{"notebook", "configuration", "server2026"},
		},
	} {
		for _, text := range c.yes {
			if !c.is(text) {
				t.Errorf("%q is not taken for %s", text, name)
			}
		}
		for _, text := range c.no {
			if c.is(text) {
				t.Errorf("%q is taken for %s", text, name)
			}
		}
	}
}
