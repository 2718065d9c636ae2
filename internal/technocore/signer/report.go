package signer

import (
	"fmt"
	"io"

	"saydo/internal/problem"
)

// Report prints the error that ends one of the signer's two programs, and returns the exit status: 2 for bad usage or
// input, else 1.
func Report(w io.Writer, program string, err error) int {
	fmt.Fprintf(w, "%s: %v\n", program, err)
	if hint := problem.HintOf(err); hint != "" {
		fmt.Fprintln(w, "hint:", hint)
	}
	if problem.FaultOf(err) == problem.Input {
		return 2
	}
	return 1
}
