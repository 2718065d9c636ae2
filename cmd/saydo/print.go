package main

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"saydo/declaration"
	"saydo/internal/report"
	"saydo/internal/safetext"
)

// excerpt returns the start of a stranger's text, for the middle of a line.
func excerpt(text string) string { return safetext.Line(safetext.Excerpt(text, 300)) }

// printFaults writes each fault of a file, with its hint, to standard error.
func printFaults(prefix string, faults []declaration.Fault) {
	for _, fault := range faults {
		printLines(prefix, safetext.Line(fault.String()))
		printLines("hint: ", safetext.Line(fault.Hint))
	}
}

// printAnswer writes the JSON of a command whose exit status answers a question.
func printAnswer(result any, yes bool) error {
	if err := printJSON(result); err != nil || yes {
		return err
	}
	return exitNo
}

// reportOptions fits a report to standard output.
func reportOptions() report.Options {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	isTerminal := err == nil
	return report.Options{
		Width: max(width, 0),
		Color: isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

// progress tells the user what is happening.
func progress(text string) { fmt.Fprintln(os.Stderr, safetext.Line(text)) }
