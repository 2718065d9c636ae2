package coverage

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/jsontree"
)

// Meets returns nil if an answer is what a declared example expects.
// Otherwise it says how they differ, in words that quote neither.
func Meets(answer evidence.Answer, expect declaration.Expect) error {
	isError := answer.Status == evidence.IsError || answer.Status == evidence.RPCError
	switch {
	case expect.Error && !isError:
		return errors.New("the answer was not an error")
	case !expect.Error && answer.Status != evidence.OK:
		return errors.New("the call ended in an error")
	case !strings.Contains(answer.Text(), evidence.Expand(expect.Contains)):
		return errors.New("the answer lacks the expected text")
	case expect.Schema == nil:
		return nil
	}
	fitter, err := declaration.NewFitter(expect.Schema)
	if err != nil {
		return err
	}
	keyword, err := fitter.Misfit(answer.Payload())
	if keyword != "" {
		return fmt.Errorf("the answer breaks the expected schema at %s", keyword)
	}
	return err
}

// metExpectation reports whether a call got the answer that its declared example asks for.
// An example that expects an error, or that any answer would meet, shows no work.
func metExpectation(call evidence.Call) bool {
	expect := call.Expect
	if expect == nil || expect.Error {
		return false
	}
	asksForSomething := expect.Contains != "" || constrains(expect.Schema)
	return asksForSomething && Meets(call.Answer, *expect) == nil
}

// constrains reports whether a schema asks for more than a type.
func constrains(schema json.RawMessage) bool {
	tree := jsontree.Of(schema)
	return tree != nil && slices.ContainsFunc(tree.Children, func(n *jsontree.Node) bool {
		return !slices.Contains([]string{"type", "$schema", "title", "description"}, n.Name)
	})
}
