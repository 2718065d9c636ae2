package receipt

import "testing"

func TestAnOldReceiptsPhraseGivesTheSourceAndTheName(t *testing.T) {
	for phrase, want := range map[string]Carried{
		`"text" argument`:                  {Source: FromArgument, Name: "text"},
		`"a \"b\".0" argument`:             {Source: FromArgument, Name: `a "b".0`},
		`"a\<private>" argument`:           {Source: FromArgument, Name: `a\<private>`},
		"arguments":                        {Source: FromArguments},
		"file notes.txt":                   {Source: FromFile, Name: "notes.txt"},
		"file closing argument":            {Source: FromFile, Name: "closing argument"},
		"answer to sampling/createMessage": {Source: FromClientAnswer, Name: "sampling/createMessage"},
		"input":                            {Source: FromUnknown},
	} {
		old := sample()
		old.Format = Format02
		// A member that a later format named has no meaning in this one.
		old.Flows[0].Inputs = []Carried{{Input: phrase, Source: FromReply, Name: "later.test"}}
		want.Input = phrase
		if got := must(Verify(sealed(t, old, nil))).Flows[0].Inputs[0]; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestEachSourceOfInputHasItsPhrase(t *testing.T) {
	for want, got := range map[string]Carried{
		`"note.text" argument`:         NewCarried(FromArgument, "note.text", ""),
		"arguments":                    NewCarried(FromArguments, "", ""),
		"file notes.txt":               NewCarried(FromFile, "notes.txt", ""),
		"answer to elicitation/create": NewCarried(FromClientAnswer, "elicitation/create", ""),
		"reply from api.notes.test":    NewCarried(FromReply, "api.notes.test", ""),
		"reply from another host":      NewCarried(FromReply, "", ""),
		"input":                        NewCarried(FromUnknown, "", ""),
	} {
		if got.Input != want {
			t.Errorf("got %q, want %q", got.Input, want)
		}
	}
}
