// Command saydo-sandbox is the sandbox's init, without the libraries that the
// rest of SayDo needs. Nobody runs it by hand: saydo starts it if it lies in the
// same folder and is of the same build, and otherwise starts itself.
//
// Package sandbox takes over before main when a process is started as init. Import
// nothing else of SayDo's here, since every import runs with init's capabilities.
package main

import (
	"fmt"
	"os"

	"saydo/internal/sandbox"
)

func main() {
	if len(os.Args) == 2 && os.Args[1] == "--build" {
		fmt.Println(sandbox.Build())
		return
	}
	fmt.Fprintln(os.Stderr, "saydo-sandbox: only saydo starts this program")
	fmt.Fprintln(os.Stderr, "hint: keep it beside saydo; `saydo doctor` says whether it is used")
	os.Exit(2)
}
