package declaration

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestAValueFitsMissesOrIsTooCostly(t *testing.T) {
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, `"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]},`, i, i+1)
	}
	const list = `{"properties":{"a":{"items":{"type":"integer"}}}}`
	const slow = `"^(?=a)(a+)+$"`
	endless := `"` + strings.Repeat("a", 200) + `!"`
	for name, test := range map[string]struct {
		schema, value, keyword string
		err                    error
	}{
		"fits":           {list, `{"a":[1,2]}`, "", nil},
		"misses":         {list, `{"a":[1,"2"]}`, "#/properties/a/items/type", nil},
		"in draft-07":    {`{"$schema":"http://json-schema.org/draft-07/schema#","required":["a"]}`, `{}`, "#/required", nil},
		"a wild number":  {list, `{"a":[1e999999]}`, "", ErrTooCostly},
		"a quick search": {`{"pattern":` + slow + `}`, `"aa!"`, "#/pattern", nil},
		"a slow search":  {`{"pattern":` + slow + `}`, endless, "", ErrTooCostly},
		"under not":      {`{"not":{"pattern":` + slow + `}}`, endless, "", ErrTooCostly},
		"of a name":      {`{"patternProperties":{` + slow + `:false}}`, `{` + endless + `:1}`, "", ErrTooCostly},
		"doubling":       {`{"$ref":"#/$defs/d0","$defs":{` + doubling.String() + `"d60":{"type":"null"}}}`, `1`, "", ErrTooCostly},
	} {
		fitter, err := NewFitter(json.RawMessage(test.schema))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if keyword, err := fitter.Misfit(json.RawMessage(test.value)); keyword != test.keyword || !errors.Is(err, test.err) {
			t.Errorf("%s: %q, %v", name, keyword, err)
		}
	}
}
