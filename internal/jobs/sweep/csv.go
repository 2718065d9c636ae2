package sweep

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"saydo/internal/safetext"
	"saydo/receipt"
)

// csvHeader has its columns in the same groups as [csvRow].
var csvHeader = []string{
	"server", "status",
	"installed", "started", "acted",
	"detail", "receipt",

	"purl",
	"tools", "tools_acted",
	"invariants", "established", "partial",
	"input_goes", "input_hosts", "unexamined_hosts", "other_hosts",
	"wrote_files", "ran_programs", "listened", "connected_locally",

	"tools_completed", "hazards", "third_party_hosts", "hazard_count",
}

// csv leaves a cell empty where nothing is known.
func (r *Report) csv(w io.Writer) error {
	rows := [][]string{csvHeader}
	for _, result := range r.Servers {
		cells := make([]string, len(csvHeader))
		for i, text := range csvRow(result) {
			cells[i] = cell(text)
		}
		rows = append(rows, cells)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// csvRow returns a result's cells, up to the last that is known.
func csvRow(r Result) []string {
	flag, number := strconv.FormatBool, strconv.Itoa
	row := []string{
		r.Server, r.Status(),
		flag(isInstalled(r)), flag(isStarted(r)), flag(hasActed(r)),
		r.Detail(), r.Receipt,
	}
	s := r.Summary
	if s == nil {
		return row
	}
	// "false" is said only of a server that acted.
	seen := func(did bool) string {
		if !did && !hasActed(r) {
			return ""
		}
		return flag(did)
	}
	list := func(hosts []string) string { return strings.Join(hosts, " ") }
	row = append(row,
		s.Subject.PURL,
		number(s.Tools), number(s.Acted),
		number(s.Invariants), number(s.Established), flag(s.Partial),
		s.Input(), list(s.InputHosts), list(s.UnexaminedHosts), list(s.OtherHosts),
		seen(s.Wrote), seen(s.Ran), seen(s.Listened), seen(s.Connected),
	)
	if s.Format.Before(receipt.Format03) {
		return row
	}
	hazards := number(len(s.Hazards))
	if len(s.Hazards) == 0 && !hasActed(r) {
		hazards = ""
	}
	return append(row, number(s.Completed), s.HazardNames(), list(s.ThirdPartyHosts), hazards)
}

// cell keeps a spreadsheet from running text as a formula. Many locales split
// rows at semicolons, where a new cell could begin, so none is left.
func cell(text string) string {
	text = strings.ReplaceAll(safetext.Line(strings.TrimSpace(text)), ";", ",")
	if strings.IndexAny(text, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
