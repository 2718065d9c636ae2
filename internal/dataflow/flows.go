// Package dataflow separates "a request was made" from "your data left". It is
// a pure function of evidence, and spec/counterfactual.md is its specification.
package dataflow

import (
	"regexp"

	"saydo/receipt"
)

// A Flow is the traffic between one tool and one host, with what a receipt leaves out.
type Flow struct {
	receipt.Flow
	// Excerpts holds bytes of the traffic, one for each of Inputs. They are private.
	Excerpts []string
	// Suspects are the tools that may have caused a flow that has no owner.
	Suspects []string
	// NamedByCaller says that the host came from an argument.
	NamedByCaller bool
}

var isUUID = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString
