package jsontree

import (
	"strconv"
	"strings"
)

// longNumber is room for any double, written out with no exponent.
const longNumber = 400

// WildNumber returns the first number at or below n that is beyond the range of a
// double, or far longer than one, else nil. RFC 8785 has no form for such a number,
// and a JSON Schema validator, whose arithmetic is exact, takes seconds over 1e999999.
func (n *Node) WildNumber() *Node {
	for _, leaf := range n.Leaves() {
		if leaf.Kind == '0' && isWild(leaf.Text) {
			return leaf
		}
	}
	return nil
}

func isWild(number string) bool {
	_, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	_, err := strconv.ParseFloat(number, 64)
	return err != nil || len(number) > longNumber || len(strings.TrimLeft(exponent, "+-0")) > 3
}
