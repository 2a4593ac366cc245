package receiver

import (
	"fmt"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/pmetric"
)

// BenchmarkEmit turns a report of healthy groups into points.
func BenchmarkEmit(b *testing.B) {
	for _, commits := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(commits, " commits"), func(b *testing.B) {
			e, scrape := testEmitter(), healthyGroups(0, commits/50)
			for b.Loop() {
				e.emit(scrape, time.Now(), func(pmetric.Metrics, float64) error { return nil })
			}
		})
	}
}
