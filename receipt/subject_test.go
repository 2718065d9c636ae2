package receipt

import "testing"

func TestEverySpellingOfAPurlHasOneKey(t *testing.T) {
	for want, spellings := range map[string][]string{
		"pkg:npm/%40scope/notes": {"pkg:npm/@scope/notes", "pkg:npm/@Scope/Notes@1.0.0", "PKG:NPM/%40scope%2Fnotes@1", " pkg://npm//%40scope/%4Eotes/?a=b@c#x\n"},
		"pkg:npm/a_b.c":          {"pkg:npm/a_b.c@1.0.0+x/y", "pkg:npm/a%5Fb%2Ec#lib"},
		"pkg:pypi/mcp-server-x":  {"pkg:pypi/MCP_Server.x@1.0", "pkg:pypi/mcp-_server--x?file_name=a.whl"},
		"pkg:generic/my%20notes": {"pkg:generic/My Notes@1"},
		"seeded/notes.py":        {"Seeded/notes.py"},
	} {
		for _, purl := range append(spellings, want) {
			if got := SubjectKey(purl); got != want {
				t.Errorf("SubjectKey(%q) = %q, want %q", purl, got, want)
			}
		}
	}
}

func TestSlugsAreReadableAndKeepNamesApart(t *testing.T) {
	for name, want := range map[string]string{"@scope/server-memory": "scope-server-memory", "My Notes": "my-notes", "CON": "server-con", "": "server"} {
		if got := Slug(Subject{Name: name}); got != want {
			t.Errorf("Slug(%q) = %q, want %q", name, got, want)
		}
	}
	if Slug(Subject{Name: "笔记"}) == Slug(Subject{Name: "天气"}) {
		t.Error("two names share a slug")
	}
}
