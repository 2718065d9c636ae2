package registry_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	rt "saydo/internal/registry/registrytest"
	"saydo/internal/status"
	"saydo/receipt"
)

// BenchmarkStatus takes turns between two registries, so that both meet the same
// load, and asks for random subjects by purl and by name. Filling them takes minutes.
func BenchmarkStatus(b *testing.B) {
	sizes := []int{1_000, 100_000}
	purl := func(i int) string { return fmt.Sprintf("pkg:npm/server-%d@1.0.0", i) }
	rigs, spent := make([]*rt.Rig, len(sizes)), make([]time.Duration, len(sizes))
	for i, size := range sizes {
		r := rt.New(b)
		r.Must(r.PublishAll(b.Context(), size, func(n int) receipt.Files { return r.Seal(r.Issuer, purl(n)) }))
		rigs[i] = r
	}
	random := rand.New(rand.NewPCG(1, 2))
	for b.Loop() {
		for i, size := range sizes {
			start := time.Now()
			expect(rigs[i], status.Warranted, purl(random.IntN(size)), fmt.Sprint("server-", random.IntN(size)))
			spent[i] += time.Since(start) / 2
		}
	}
	for i, size := range sizes {
		b.ReportMetric(float64(spent[i].Microseconds())/float64(b.N), fmt.Sprintf("µs/among-%d", size))
	}
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
}
