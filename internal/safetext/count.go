package safetext

import "fmt"

// Count puts a number before a noun whose plural ends in "s".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
