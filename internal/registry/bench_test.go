package registry_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	rt "saydo/internal/registry/registrytest"
	"saydo/internal/registry/status"
	"saydo/receipt"
)

// BenchmarkStatus reports the median look-up, by purl or by name, of 1,000
// subjects that are spread evenly through each of two registries. It takes turns
// between them, so that both meet the same load. Filling them takes a minute or two.
func BenchmarkStatus(b *testing.B) {
	const asked = 1_000
	sizes := []int{1_000, 100_000}
	purl := func(n int) string { return fmt.Sprintf("pkg:npm/server%d@1.0.0", n) }
	rigs, times := make([]*rt.Rig, len(sizes)), make([][]time.Duration, len(sizes))
	for i, size := range sizes {
		r, receipts := rt.New(b), make([]receipt.Files, asked)
		for n := range receipts {
			receipts[n] = r.Seal(r.Issuer, purl(n))
		}
		r.Must(r.Fill(b.Context(), receipts, size/asked-1))
		r.Must(r.Close()) // which removes the write-ahead log of that huge transaction
		r.Reopen()
		rigs[i] = r
	}
	random := rand.New(rand.NewPCG(1, 2))
	for b.Loop() {
		for _, i := range random.Perm(len(sizes)) {
			for _, subject := range []string{purl(random.IntN(asked)), fmt.Sprint("server", random.IntN(asked))} {
				start := time.Now()
				expect(rigs[i], status.Warranted, subject)
				times[i] = append(times[i], time.Since(start))
			}
		}
	}
	medians := make([]float64, len(sizes))
	for i, size := range sizes {
		slices.Sort(times[i])
		medians[i] = float64(times[i][len(times[i])/2].Microseconds())
		b.ReportMetric(medians[i], fmt.Sprintf("µs/among-%d", size))
	}
	b.ReportMetric(medians[1]/medians[0], "ratio")
}
