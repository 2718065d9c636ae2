package receipt_test

import (
	"fmt"
	"testing"

	"saydo/identity"
	"saydo/internal/report/reporttest"
	"saydo/receipt"
)

// BenchmarkRows shows how sealing and verifying grow with a receipt's rows.
func BenchmarkRows(b *testing.B) {
	key := identity.Generate()
	for _, tools := range []int{500, 5000} {
		content := reporttest.Passing(tools)
		b.Run(fmt.Sprint(tools), func(b *testing.B) {
			for b.Loop() {
				files, _, err := receipt.Seal(content, key)
				if err == nil {
					_, err = receipt.Verify(files)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
