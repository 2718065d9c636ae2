package command

import (
	"slices"
	"strings"
	"testing"
)

func FuzzImports(f *testing.F) {
	f.Add("from . import (a, # b\n c as d)\nimport e.f\nrequire('./g'); `${x}/h.js`")
	f.Fuzz(func(t *testing.T, text string) {
		for _, ref := range slices.Concat(references(text, javaScript), references(text, shell)) {
			if ref.path == "" || ref.path[0] == '/' {
				t.Errorf("%q is not a relative path", ref.path)
			}
		}
		for _, name := range pythonImports(text) {
			if name == "" || strings.Contains(name, "/") {
				t.Errorf("%q is not a module's name", name)
			}
		}
	})
}
