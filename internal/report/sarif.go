package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"saydo/internal/safetext"
	"saydo/receipt"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Results    []sarifResult `json:"results"`
	ColumnKind string        `json:"columnKind"`
	Properties sarifSummary  `json:"properties"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  sarifText `json:"help"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	Rule         string            `json:"ruleId"`
	Kind         string            `json:"kind"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Fingerprints sarifFingerprints `json:"partialFingerprints"`
}

// Code scanning knows an alert by its rule, its file and this one fingerprint. Where there is none, the upload
// action hashes the text at the result's line, which is the same for all results and changes with the file.
type sarifFingerprints struct {
	LineHash string `json:"primaryLocationLineHash"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

type sarifSummary struct {
	Outcome  receipt.Outcome           `json:"outcome"`
	Headline string                    `json:"headline"`
	Verdicts map[string]receipt.Result `json:"verdicts"`
	Origins  map[string]receipt.Origin `json:"origins"`
	Remote   []string                  `json:"remote,omitempty"`
}

// SARIF writes SARIF 2.1.0. GitHub's code scanning refuses a result with no
// location, so each points at the declaration, or else at the receipt.
//
// Code scanning does not read a result's kind, and would raise an alert for a
// pass. Passes are therefore no results; the run's properties hold every verdict.
func SARIF(w io.Writer, r Run) error {
	c := r.Content
	run := newSARIFBuilder(c, cmp.Or(r.Declaration, receipt.Slug(c.Subject)+receipt.ReceiptSuffix))
	run.Properties.Headline = r.headline()
	if r.Revoked != "" {
		run.add(run.rule(revokedRule), sarifError, revokedLabel+": "+r.Revoked)
	}
	for _, v := range worstFirst(c.Verdicts) {
		rule := run.rule(verdictRule(v))
		run.Properties.Verdicts[rule] = v.Result
		run.Properties.Origins[rule] = v.Origin
		label := resultLabel(v.Result)
		text := label + ": " + join("; ", v.Evidence, v.Advice)
		// The label gives a failure an alert of its own, which dismissing the one for NOT COVERED does not hide.
		if v.Result == receipt.Fail {
			run.add(rule, sarifError, text, label)
		} else if v.Result != receipt.Pass {
			run.add(rule, sarifOpen, text, label)
		}
	}
	for _, f := range c.Findings {
		grade := sarifWarning
		if f.Binding() {
			grade = sarifError
		}
		run.add(run.rule(findingRule(f)), grade, "FINDING: "+findingText(f), f.Tool)
	}
	for _, h := range c.Hazards {
		grade := sarifWarning
		if h.Disclosed {
			grade = sarifNote
		}
		run.add(run.rule(hazardRule(h.Kind)), grade, "HAZARD: "+hazardText(h), h.Tool, string(h.Phase))
	}
	for _, d := range c.Drift {
		if d.Severity == receipt.Serious {
			run.add(run.rule(driftRule), sarifWarning, "DRIFT: "+d.Kind+" "+driftText(d), driftIdentity(d)...)
		}
	}
	for _, tool := range uncovered(c) {
		run.add(run.rule(partialRule), sarifOpen, "NOT COVERED: "+tool.Name+": "+shortfall(tool, c), tool.Name)
	}
	if why := c.Unbound(); why != "" {
		run.add(run.rule(bindingRule), sarifOpen, "NOT COVERED: "+why)
	}
	if inconclusive(c) {
		run.add(run.rule(inconclusiveRule), sarifError, Label(receipt.Inconclusive)+": "+whyInconclusive(c))
	}

	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(sarifLog{sarifSchema, "2.1.0", []sarifRun{run.sarifRun}})
}

// A sarifGrade is the kind and the level of a result.
type sarifGrade struct{ kind, level string }

var (
	sarifError   = sarifGrade{"fail", "error"}
	sarifWarning = sarifGrade{"fail", "warning"}
	sarifNote    = sarifGrade{"fail", "note"}
	sarifOpen    = sarifGrade{"open", "none"}
)

// A sarifBuilder collects the rules and results of one run.
type sarifBuilder struct {
	sarifRun
	// subject is the server, whatever its version.
	subject   []string
	location  sarifLocation
	described map[string]bool
	// alike counts the results that have each hash.
	alike map[string]int
}

func newSARIFBuilder(c receipt.Content, file string) *sarifBuilder {
	b := &sarifBuilder{described: map[string]bool{}, alike: map[string]int{}}
	b.subject = []string{cmp.Or(receipt.SubjectKey(c.Subject.PURL), c.Subject.Name), c.Artifact.Program}
	b.ColumnKind = "utf16CodeUnits"
	b.location.Physical.Artifact.URI = (&url.URL{Path: filepath.ToSlash(file)}).String()
	b.location.Physical.Region = sarifRegion{StartLine: 1, StartColumn: 1, EndLine: 1, EndColumn: 2}
	b.Tool.Driver = sarifDriver{Name: "SayDo", Version: c.Run.Harness, Rules: []sarifRule{}}
	b.Results = []sarifResult{}
	b.Properties = sarifSummary{
		Outcome:  c.Outcome,
		Verdicts: map[string]receipt.Result{},
		Origins:  map[string]receipt.Origin{},
		Remote:   remoteLimits(c),
	}
	return b
}

// rule describes a rule the first time that it is named, and returns its id, made safe.
func (b *sarifBuilder) rule(r ruleText) string {
	id := safetext.Line(r.id)
	if !b.described[id] {
		b.described[id] = true
		rule := sarifRule{ID: id, Short: sarifMessage(r.short), Full: sarifMessage(r.full), Help: sarifMessage(r.help)}
		b.Tool.Driver.Rules = append(b.Tool.Driver.Rules, rule)
	}
	return id
}

// add adds a result. about tells it from the other results of its rule.
func (b *sarifBuilder) add(rule string, grade sarifGrade, text string, about ...string) {
	// Leaving out the version and the evidence keeps an alert the same alert in the next run.
	hash := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", b.subject, rule, about)))
	// Results that are alike even so are numbered, as the upload action numbers equal lines.
	b.alike[hash]++
	b.Results = append(b.Results, sarifResult{
		Rule:         rule,
		Kind:         grade.kind,
		Level:        grade.level,
		Message:      sarifMessage(text),
		Locations:    []sarifLocation{b.location},
		Fingerprints: sarifFingerprints{fmt.Sprintf("%s:%d", hash, b.alike[hash])},
	})
}

// Even a plain-text message has syntax: braces are placeholders (section 3.11.5),
// and brackets make links (3.11.6).
var sarifSyntax = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`, `\`, `\\`)

func sarifMessage(s string) sarifText { return sarifText{sarifSyntax.Replace(safetext.Line(s))} }
