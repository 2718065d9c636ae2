// Package reword fits advice to the command that shows it.
//
// The pipeline words its errors, notes and advice for `saydo verify`. A command that takes its servers
// from a config or a list has few of verify's flags, so it passes such text through [Command.Text],
// which says what to do there instead. Its receipts are sealed with those words.
//
// Each rule matches a phrase of our own, and never a flag alone: the same flag may stand in the user's
// docker command, or in what a server said. A test in cmd/saydo reads every message in the source,
// and fails on one that still names a flag which its command lacks.
package reword

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"saydo/internal/problem"
	"saydo/internal/safetext/lazy/regexp"
)

// A Command is one of saydo's, by name. One that is not listed here leaves text as it is.
type Command string

// The commands that verify servers without all of verify's flags.
const (
	Approve Command = "approve"
	Audit   Command = "audit"
	Protect Command = "protect"
	Sweep   Command = "sweep"
	Worker  Command = "worker"
)

// A rule replaces a phrase. In a replacement, $1 is the phrase's first group, {alone} is the command that
// takes one server with flags, and {real} says how a server comes to get the values in its entry.
type rule struct {
	phrase *regexp.Regexp
	// inEntry is for a server that comes from a client's config. If it is empty, otherwise serves for that too.
	inEntry, otherwise string
}

func say(phrase, otherwise string) rule { return sayOfEntry(phrase, "", otherwise) }

func sayOfEntry(phrase, inEntry, otherwise string) rule {
	return rule{regexp.MustCompile(phrase), inEntry, otherwise}
}

// Text returns a message with no flag in it that the command lacks.
func (c Command) Text(message string) string {
	if !strings.Contains(message, "--") {
		return message
	}
	fromConfig := c == Audit || c == Protect
	for _, r := range c.rules() {
		replacement := r.otherwise
		if fromConfig {
			replacement = cmp.Or(r.inEntry, replacement)
		}
		message = r.phrase.ReplaceAllString(message, c.fill(replacement))
	}
	return message
}

// Texts is [Command.Text] for each of several messages.
func (c Command) Texts(messages []string) []string {
	messages = slices.Clone(messages)
	for i, message := range messages {
		messages[i] = c.Text(message)
	}
	return messages
}

// Error is [Command.Text] for the cause and the hint of an error, which may be nil.
func (c Command) Error(err error) error {
	if err == nil {
		return nil
	}
	cause, hint := c.Text(err.Error()), c.Text(problem.HintOf(err))
	if cause == err.Error() && hint == problem.HintOf(err) {
		return err
	}
	return &problem.Error{Fault: problem.FaultOf(err), Cause: errors.New(cause), Hint: hint}
}

func (c Command) rules() []rule {
	switch c {
	case Approve:
		return ofVerifyOnly
	case Audit, Protect, Sweep, Worker:
		return slices.Concat(ofVerifyOnly, ofOneServer)
	}
	return nil
}

func (c Command) fill(replacement string) string {
	alone, ownValues := "`saydo verify`", ""
	if c == Protect {
		alone = "`saydo approve`" // To verify protects nothing.
	}
	if c == Audit {
		ownValues = ", and audit with --real-credentials"
	}
	return strings.NewReplacer("{alone}", alone, "{real}", ownValues).Replace(replacement)
}
