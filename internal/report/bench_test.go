package report

import (
	"fmt"
	"io"
	"testing"

	"saydo/receipt"
)

// The time for each tool should be about the same at both sizes.
func BenchmarkTerminalWithManyTools(b *testing.B) {
	for _, tools := range []int{1000, 10000} {
		var c receipt.Content
		for i := range tools {
			name := fmt.Sprint("tool", i)
			c.Tools = append(c.Tools, receipt.Tool{Name: name, Acted: true})
			c.Effects = append(c.Effects, receipt.Effect{Tool: name, Kind: receipt.Wrote, Targets: []string{"/workspace/" + name}, Count: 1})
		}
		b.Run(fmt.Sprint(tools), func(b *testing.B) {
			for b.Loop() {
				if err := Terminal(io.Discard, c, Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*tools), "ns/tool")
		})
	}
}
