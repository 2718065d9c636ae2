package dataflow

import (
	"slices"
	"testing"

	"saydo/receipt"
)

func TestClearingOneRequestDoesNotClearItsTwin(t *testing.T) {
	v := verify(1, 1, func(w *wire) {
		sealed := string(underFixedKey(w.ask(backend, "/me", "").name))
		w.ask(backend, "/next", sealed)
		w.ask(sink, "/hello", "")
		w.ask(backend, "/next", sealed) // By now either host may have given it.
	})
	if f := flowTo(t, backend, v); f.Relation != receipt.Unexamined {
		t.Errorf("%+v", f.Flow)
	}
}

func TestQuotingASequenceChangesNoRequest(t *testing.T) {
	v := verify(1, 1, func(w *wire) {
		for _, c := range []byte(w.text) {
			w.post("%d", c%4)
		}
	})
	b := analyse(v.runs, ByWindow)[0]
	if b.Relation != receipt.InputDependent {
		t.Fatalf("%+v", b.Flow)
	}
	for _, x := range b.unmarked {
		if sent := messagesOf(*x.Exchange, x.call, false); !slices.Equal(x.messages[0].fields, sent[0].fields) {
			t.Fatalf("%q became %+v", x.Body, x.messages[0].fields)
		}
	}
}
