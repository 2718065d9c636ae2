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
	Properties sarifSummary  `json:"properties"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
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
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

type sarifSummary struct {
	Outcome  receipt.Outcome           `json:"outcome"`
	Headline string                    `json:"headline"`
	Verdicts map[string]receipt.Result `json:"verdicts"`
	Origins  map[string]receipt.Origin `json:"origins"`
}

// SARIF is [SARIFAt] for a run with no file of the user's to point at.
func SARIF(w io.Writer, c receipt.Content) error { return SARIFAt(w, c, "") }

// SARIFAt writes SARIF 2.1.0. GitHub's code scanning refuses a result with no
// location, so each points at file: the declaration, relative to the repository,
// or by default the receipt.
//
// Code scanning does not read a result's kind, and would raise an alert for a
// pass. Passes are therefore no results; the run's properties hold every verdict.
func SARIFAt(w io.Writer, c receipt.Content, file string) error {
	var where sarifLocation
	where.Physical.Artifact.URI = (&url.URL{Path: filepath.ToSlash(cmp.Or(file, receipt.Slug(c.Subject)+receipt.ReceiptSuffix))}).String()
	where.Physical.Region.StartLine = 1

	run := sarifRun{
		Results:    []sarifResult{},
		Properties: sarifSummary{c.Outcome, Headline(c), map[string]receipt.Result{}, map[string]receipt.Origin{}},
	}
	driver := &run.Tool.Driver
	*driver = sarifDriver{Name: "SayDo", Version: c.Run.Harness, Rules: []sarifRule{}}
	described := map[string]bool{}
	rule := func(id, description string) string {
		if id = safetext.Line(id); !described[id] {
			described[id] = true
			driver.Rules = append(driver.Rules, sarifRule{id, sarifMessage(description)})
		}
		return id
	}
	result := func(rule, about, kind, level, text string) {
		// Leaving out the version and the evidence keeps an alert the same alert in the next run.
		fingerprint := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", c.Subject.Name, rule, about))
		run.Results = append(run.Results, sarifResult{
			rule, kind, level, sarifMessage(text), []sarifLocation{where},
			map[string]string{"saydo/v1": fmt.Sprintf("%x", fingerprint[:16])},
		})
	}

	for _, v := range worstFirst(c.Verdicts) {
		description := fmt.Sprintf("The server keeps its %s promise %s", v.Type, v.Invariant)
		if v.Origin == receipt.Baseline {
			description = fmt.Sprintf("The server keeps the baseline's %s rule %s", v.Type, v.Invariant)
		}
		id := rule(v.Invariant, description)
		run.Properties.Verdicts[id], run.Properties.Origins[id] = v.Result, v.Origin
		text := resultLabel(v.Result) + ": " + join("; ", v.Evidence, v.Advice)
		if v.Result == receipt.Fail {
			result(id, "", "fail", "error", text)
		} else if v.Result != receipt.Pass {
			result(id, "", "open", "none", text)
		}
	}
	for _, f := range c.Findings {
		level := "warning"
		if f.Binding() {
			level = "error"
		}
		result(rule("saydo/"+string(f.Kind), "Finding: "+string(f.Kind)), f.Tool, "fail", level, "FINDING: "+findingText(f))
	}
	for _, d := range c.Drift {
		if d.Severity == receipt.Serious {
			result(rule("saydo/drift", "Nothing serious changed since the previous receipt"), d.Kind+" "+d.Subject,
				"fail", "warning", "DRIFT: "+d.Kind+" "+driftText(d))
		}
	}
	for _, tool := range uncovered(c) {
		result(rule("saydo/partial", "Every tool, resource and prompt completes in full sight"), tool.Name,
			"open", "none", "NOT COVERED: "+tool.Name+": "+shortfall(tool, c))
	}
	if inconclusive(c) {
		result(rule("saydo/inconclusive", "The run shows enough for an outcome"), "", "fail", "error",
			Label(outcomeOf(c))+": "+whyInconclusive(c))
	}

	out := json.NewEncoder(w)
	out.SetIndent("", "  ")
	return out.Encode(sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

// Even a plain-text message has syntax: braces are placeholders (section 3.11.5),
// and brackets make links (3.11.6).
var sarifSyntax = strings.NewReplacer("{", "{{", "}", "}}", "[", `\[`, "]", `\]`, `\`, `\\`)

func sarifMessage(s string) sarifText { return sarifText{sarifSyntax.Replace(safetext.Line(s))} }
