package npm

import (
	"strings"
	"testing"
)

func FuzzNames(f *testing.F) {
	for _, seed := range []string{"@a/b@^1.2", "--registry=x", "a@npm:b", "a @ file:///b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parse(text)
		if err != nil {
			return
		}
		if s.name[0] == '-' || strings.ContainsAny(s.wanted, `:/\`) || strings.Count(s.Folder(), "/") != 1 {
			t.Errorf("%+v could be taken for an option, a path or a URL", s)
		}
	})
}
