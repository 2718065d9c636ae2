package report

import (
	"slices"

	"saydo/internal/safetext"
	"saydo/receipt"
)

// effectOrder puts first what a reader must not miss.
var effectOrder = []receipt.OperationEffect{receipt.Deletes, receipt.Writes, receipt.UnknownEffect, receipt.Reads}

var effectLabels = map[receipt.OperationEffect]string{
	receipt.Deletes:       "deletes",
	receipt.Writes:        "writes",
	receipt.UnknownEffect: "may write",
	receipt.Reads:         "reads",
}

// effectOf returns an operation's effect. One that this release does not know counts as unknown.
func effectOf(o receipt.Operation) receipt.OperationEffect {
	if slices.Contains(effectOrder, o.Effect) {
		return o.Effect
	}
	return receipt.UnknownEffect
}

// Operations returns a line for each effect that a flow has on its backend, such as
// "writes: POST /notes {text}". Deletes come first, then writes. The lines hold a server's text.
func Operations(f receipt.Flow) (lines []string) {
	for _, d := range operationLines(f, false) {
		lines = append(lines, d.text)
	}
	return lines
}

// operationLines leaves out the fields of reads, and all fields where tools are pooled.
func operationLines(f receipt.Flow, pooled bool) (lines []reportLine) {
	for _, effect := range effectOrder {
		var texts []string
		for _, o := range f.Operations {
			if effectOf(o) != effect {
				continue
			}
			text := join(" ", o.Verb, safetext.Clip(o.Target, 80))
			if len(o.Fields) > 0 && effect != receipt.Reads && !pooled {
				text += " {" + safetext.List(o.Fields, shown) + "}"
			}
			texts = append(texts, text)
		}
		if len(texts) > 0 {
			text := effectLabels[effect] + ": " + safetext.List(distinct(texts), shown)
			lines = append(lines, reportLine{text: text, notable: effect != receipt.Reads, detail: true})
		}
	}
	return lines
}
