package verify

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/google/uuid"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge/coverage"
	"saydo/internal/problem/reword"
	"saydo/internal/safetext"
	"saydo/internal/verify/privacy"
	"saydo/internal/version"
	"saydo/receipt"
)

const (
	excerptLength = 240
	lastLogLines  = 8
)

// Content returns what the receipt says, and excerpts for the user's eyes only.
func (v *Verification) Content() (c receipt.Content, excerpts []string) {
	c, excerpts = v.Evaluation().Summary()
	primary := v.Runs[0]
	for i, tool := range c.Tools {
		if !tool.Completed {
			c.Tools[i].Advice = v.advice[tool.Name]
		}
	}
	if primary.StartFailure != "" {
		excerpts = append(lastLines(primary), excerpts...)
		if advice := v.advice[""]; advice != "" {
			c.Reason += "; " + advice
		}
	}
	c.Notes = append(c.Notes, v.notes()...)
	c.Run.Plan = v.Plan
	for i, excerpt := range excerpts {
		excerpts[i] = safetext.Clip(excerpt, 16*excerptLength)
	}
	var quoted []string
	if v.gotUsersReplies() {
		quoted = excerpts // A report ends up in logs, and a recording may hold other people's data.
	}
	mask := publicMasker(v, c, quoted...)
	c = privacy.Masked(mask, c)
	privacy.MaskOrganisations(c.Flows)

	// The rest is added after masking. The server did not write it, and a value of the
	// user's that happens to be one of its words must not blank that word.
	c.Subject, c.Artifact, c.Contract = v.subject(mask, v.request.Declaration), v.Artifact(), v.contract()
	if c.Contract.Inferred {
		c.Contract.Serial = uuid.NewSHA1(uuid.NameSpaceURL, []byte(c.Subject.PURL)).URN()
	}
	c.GeneratedAt, c.Enforcement = v.began, v.setup.Containment.Enforcement()
	c.Run.Harness, c.Run.Platform = version.Version, runtime.GOOS+"/"+runtime.GOARCH
	c.Run.Seed, c.Run.Options = string(v.setup.Seed), v.request.options()
	c.Notes = slices.Concat(c.Notes, notesOnBinding(c), v.notesOnReplies())

	for i, excerpt := range excerpts {
		excerpts[i] = safetext.Excerpt(mask.Mask(excerpt), excerptLength)
	}
	return c, excerpts
}

// fitAdvice rewords a receipt before it is sealed, since a run's page shows nothing but what was signed.
func fitAdvice(c *receipt.Content, command reword.Command) {
	c.Reason, c.Notes = command.Text(c.Reason), command.Texts(c.Notes)
	for _, tools := range [][]receipt.Tool{c.Tools, c.Resources, c.Prompts} {
		for i, tool := range tools {
			tools[i].Reason, tools[i].Advice = command.Text(tool.Reason), command.Text(tool.Advice)
		}
	}
	for i, verdict := range c.Verdicts {
		if verdict.Result != receipt.Fail { // A failure's advice is a call to copy.
			c.Verdicts[i].Evidence, c.Verdicts[i].Advice = command.Text(verdict.Evidence), command.Text(verdict.Advice)
		}
	}
}

// notesOnBinding says what to do about a declaration that is not bound to the code that ran.
func notesOnBinding(c receipt.Content) []string {
	why := c.Unbound()
	switch {
	case why == "":
		return nil
	case c.Artifact.Digest == "" || slices.Contains(c.Contract.Artifacts, c.Artifact.Digest):
		return []string{why}
	}
	return []string{why + "; its publisher can bind it to this code with `saydo declare --update`"}
}

func lastLines(run *evidence.Run) (lines []string) {
	for _, output := range run.Log {
		for line := range strings.Lines(output.Text) {
			// A stack trace's frames would crowd out its message.
			if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "at ") {
				lines = append(lines[max(len(lines)-lastLogLines+1, 0):], line)
			}
		}
	}
	return lines
}

func (v *Verification) notes() (notes []string) {
	d := v.request.Declaration
	if bin := v.Plan.Launch.Bin; bin != "" && v.request.Target.Bin == "" {
		notes = append(notes, "this is about the package's program "+bin+", which a client may have to name")
	}
	if bounds := v.setup.Server.HeldBack; len(bounds) > 0 {
		notes = append(notes, "it does not start with its newest dependencies, "+
			"so it was installed with "+strings.Join(bounds, ", "))
	}
	switch {
	case d != nil && len(d.Examples) > 0:
	case v.isRemote() && v.Runs[0].StartFailure == "":
		notes = append(notes, "no tool was called: calls to a remote server are real, "+
			"so only a declaration's examples are made")
	case v.declaredOnly() && !v.isRemote():
		notes = append(notes, "with no sandbox only declared examples are called, and there are none; "+
			"--call-all calls every tool for real")
	}
	for _, run := range v.Runs {
		if run.Role != evidence.Search {
			notes = append(notes, missedExamples(run)...)
		}
	}
	return notes
}

// missedExamples has a note for each declared example whose answer was not the expected one.
func missedExamples(run *evidence.Run) (notes []string) {
	for i, call := range run.Calls {
		if call.Purpose != evidence.Declared || call.Invariant != "" || call.Expect == nil {
			continue
		}
		if err := coverage.Meets(call.Answer, *call.Expect); err != nil {
			note := fmt.Sprintf("example %d (%s) missed in the %s run: %v", i+1, call.Tool, run.Role, err)
			notes = append(notes, note)
		}
	}
	return notes
}

func (v *Verification) contract() receipt.Contract {
	d := v.request.Declaration
	if d == nil {
		return receipt.Contract{Inferred: true, Version: declaration.Version, Status: declaration.Draft}
	}
	return receipt.Contract{
		Serial: d.SerialNumber, Version: d.Version, Status: d.Status, Digest: d.Digest, Suppliers: d.Suppliers,
		Artifacts: d.Subject.Digests(),
	}
}
