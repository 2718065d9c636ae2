package action

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"saydo/internal/report"
	"saydo/receipt"
)

// publish writes the receipt and its reports into a new folder, and tells the runner.
func (r runner) publish(in *inputs, made *receipt.Receipt, run report.Run) error {
	// The folder is outside the workspace, where a later run's server would see it.
	folder, err := os.MkdirTemp(r.temp, "saydo-")
	if err != nil {
		return err
	}
	slug := receipt.Slug(made.Subject)
	receiptPath, _, err := made.Write(folder, slug)
	if err != nil {
		return err
	}
	var page, sarif, junit, summary bytes.Buffer
	err = errors.Join(
		report.Page(&page, run, made.Files),
		report.SARIF(&sarif, run),
		report.JUnit(&junit, run),
		report.Markdown(&summary, run),
	)
	if err != nil {
		return err
	}
	fmt.Fprintf(&summary, "\nReceipt `%s`, signed by `%s`.\n", made.Head, made.Signer)
	stem := filepath.Join(folder, slug)
	reports := map[string][]byte{
		".html":      page.Bytes(),
		".sarif":     sarif.Bytes(),
		".junit.xml": junit.Bytes(),
		".md":        summary.Bytes(),
	}
	for ending, data := range reports {
		if err := os.WriteFile(stem+ending, data, 0o644); err != nil {
			return err
		}
	}

	outputs := map[string]string{
		"verdict":      string(made.Outcome),
		"conformant":   strconv.FormatBool(made.Outcome == receipt.Conformant),
		"enforcement":  string(made.Enforcement),
		"hazards":      strings.Join(report.HazardKinds(made.Hazards), ","),
		"receipt-head": made.Head,
		"receipt-path": receiptPath,
		"sarif-path":   stem + ".sarif",
		"junit-path":   stem + ".junit.xml",
		"folder":       folder,
	}
	if run.Revoked != "" {
		outputs["verdict"], outputs["conformant"] = "revoked", "false"
	}
	if in.upload {
		// A name can be uploaded only once in a workflow's run, however many jobs it has.
		outputs["artifact"] = fmt.Sprintf("saydo-%s-%.12s", slug, made.Head)
	}
	if err := r.setOutputs(outputs); err != nil {
		return err
	}
	return r.summarize(summary.String())
}
