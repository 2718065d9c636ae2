package verify

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/package-url/packageurl-go"

	"saydo/declaration"
	"saydo/internal/evidence"
	"saydo/internal/judge/coverage"
	"saydo/internal/safetext"
	"saydo/internal/verify/privacy"
	"saydo/internal/version"
	"saydo/receipt"
)

const (
	excerptLength = 240
	lastLogLines  = 8
	longestName   = 120
)

// Content returns what the receipt says, and excerpts for the user's eyes only.
func (v *Verification) Content() (c receipt.Content, excerpts []string) {
	c, excerpts = v.Evaluation().Summary()
	primary := v.Runs[0]
	for i, tool := range c.Tools {
		if !tool.Acted {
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
	mask := publicMasker(v, c)
	c = privacy.Masked(mask, c)

	// The rest is not the server's to choose, and a user's value may well be a word in it.
	c.Subject, c.Artifact, c.Contract = v.subject(mask), v.setup.Server.Artifact, v.contract()
	if c.Contract.Inferred {
		c.Contract.Serial = uuid.NewSHA1(uuid.NameSpaceURL, []byte(c.Subject.PURL)).URN()
	}
	c.GeneratedAt, c.Enforcement = v.began, v.setup.Containment.Enforcement()
	c.Run.Harness, c.Run.Platform = version.Version, runtime.GOOS+"/"+runtime.GOARCH
	c.Run.Seed, c.Run.Options = string(v.setup.Seed), v.request.options()

	for i, excerpt := range excerpts {
		excerpts[i] = safetext.Excerpt(mask.Mask(safetext.Clip(excerpt, 16*excerptLength)), excerptLength)
	}
	return c, excerpts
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
	d, digest := v.request.Declaration, v.setup.Server.Artifact.Digest
	if declared := v.contract().Artifacts; len(declared) > 0 && !slices.Contains(declared, digest) {
		notes = append(notes, "the code that ran is not the artifact that the declaration names")
	}
	if bounds := v.setup.Server.HeldBack; len(bounds) > 0 {
		notes = append(notes, "it does not start with its newest dependencies, so it was installed with "+strings.Join(bounds, ", "))
	}
	if v.declaredOnly() && (d == nil || len(d.Examples) == 0) {
		notes = append(notes, "with no sandbox only declared examples are called, and there are none; --call-all calls every tool for real")
	}
	for _, run := range v.Runs {
		for i, call := range run.Calls {
			if call.Purpose != evidence.Declared || call.Invariant != "" || call.Expect == nil || run.Role == evidence.Search {
				continue
			}
			if err := coverage.Meets(call.Answer, *call.Expect); err != nil {
				notes = append(notes, fmt.Sprintf("example %d (%s) missed in the %s run: %v", i+1, call.Tool, run.Role, err))
			}
		}
	}
	return notes
}

// Subject names the server: a package by its purl, and a command as its
// declaration does, or else as it names itself.
func (v *Verification) Subject() receipt.Subject { return v.subject(publicMasker(v, "")) }

func (v *Verification) subject(mask *privacy.Masker) receipt.Subject {
	subject, d := v.setup.Server.Subject, v.request.Declaration
	switch {
	case subject.PURL != "":
	case d != nil:
		subject = receipt.Subject{Name: d.Subject.Name, Version: d.Subject.Version, PURL: d.Subject.Artifacts[0].Identifier}
	default:
		self := v.Runs[0].Server
		subject.Name = safetext.Clip(mask.Mask(cmp.Or(strings.TrimSpace(self.Name), commandName(v.request.Target.Command))), longestName)
		subject.Version = safetext.Clip(mask.Mask(self.Version), longestName)
		subject.PURL = packageurl.NewPackageURL(packageurl.TypeGeneric, "", subject.Name, subject.Version, nil, "").ToString()
	}
	if d != nil {
		subject.Supplier = d.Subject.Supplier.Name
	}
	return subject
}

// Artifact identifies the code that ran.
func (v *Verification) Artifact() receipt.Artifact { return v.setup.Server.Artifact }

// commandName returns the name of a command's script, or else of its program.
func commandName(command []string) string {
	for _, word := range command {
		if ext := filepath.Ext(word); slices.Contains([]string{".js", ".mjs", ".cjs", ".ts", ".py", ".sh", ".rb", ".jar"}, ext) {
			return strings.TrimSuffix(filepath.Base(word), ext)
		}
	}
	return filepath.Base(command[0])
}

func (v *Verification) contract() receipt.Contract {
	d := v.request.Declaration
	if d == nil {
		return receipt.Contract{Inferred: true, Version: declaration.Version, Status: declaration.Draft}
	}
	c := receipt.Contract{Serial: d.SerialNumber, Version: d.Version, Status: d.Status, Digest: d.Digest, Suppliers: d.Suppliers}
	for _, artifact := range d.Subject.Artifacts {
		if artifact.Digest != "" {
			c.Artifacts = append(c.Artifacts, strings.ToLower(artifact.Digest))
		}
	}
	return c
}

// options lists the flags that shaped a run, without the user's values.
func (r Request) options() (options []string) {
	add := func(flag string, values ...string) {
		for _, value := range values {
			options = append(options, strings.TrimSpace(flag+" "+value))
		}
	}
	addIf := func(set bool, flag, value string) {
		if set {
			add(flag, value)
		}
	}
	addIf(r.NoSandbox, "--no-sandbox", "")
	addIf(r.CallAll, "--call-all", "")
	addIf(r.Target.Bin != "", "--bin", r.Target.Bin)
	for _, requirement := range r.Target.With {
		// What follows a name may be a path of the user's, or an address with a password.
		if name, _, _ := strings.Cut(requirement, "@"); strings.ContainsAny(name, `/\`) {
			add("--with", "")
		} else {
			add("--with", name)
		}
	}
	add("--arg", make([]string, len(r.Target.Args))...)
	for _, entry := range r.Target.Env {
		name, _, _ := strings.Cut(entry, "=")
		add("--env", name)
	}
	add("--mount", make([]string, len(r.Target.Mounts))...)
	add("--live", r.Live...)
	add("--resolve", slices.Sorted(maps.Keys(r.Resolve))...)
	addIf(r.Seed != "", "--seed", string(r.Seed))
	addIf(r.CallTime != 0, "--timeout", r.CallTime.String())
	addIf(r.Linger != 0, "--linger", r.Linger.String())
	return options
}
