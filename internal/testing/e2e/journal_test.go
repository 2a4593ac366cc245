package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// A journal is a collector that also writes each scrape to a file. A value that is wrong only in the scrape in which a
// series ends would slip between two readings of its Prometheus exporter.
type journal struct {
	*collector
	path string
}

func startJournal(t *testing.T, config, prefix string) journal {
	t.Helper()
	path := filepath.Join(t.TempDir(), "scrapes.json")
	return journal{startCollector(t, config, kafka.Addrs(), fmt.Sprintf(`%s
exporters: {file: {path: %q}}
service: {pipelines: {metrics: {exporters: [prometheus, file]}}}`, watching(prefix), path)), path}
}

// scrapes stops the collector, and returns the gauges of each scrape, without the points that end a series.
func (j journal) scrapes(t *testing.T) (all []samples) {
	t.Helper()
	require.Zero(t, j.stop(), "exit code")
	for line := range strings.Lines(readFile(t, j.path)) {
		metrics, err := new(pmetric.JSONUnmarshaler).UnmarshalMetrics([]byte(line))
		require.NoError(t, err)
		all = append(all, liveGauges(metrics))
	}
	require.Greater(t, len(all), 1)
	return all
}

// fold combines the values of the samples that agree on a label.
func (s samples) fold(by string, combine func(a, b float64) float64) map[string]float64 {
	folded := map[string]float64{}
	for _, one := range s {
		folded[one.labels[by]] = combine(folded[one.labels[by]], one.value)
	}
	return folded
}

func add(a, b float64) float64 { return a + b }

// assertFolded checks that an aggregate has exactly the series and values that its source gives.
func assertFolded(t *testing.T, scrape samples, aggregate, source, by string, combine func(a, b float64) float64) {
	t.Helper()
	assert.Equal(t, scrape.of(source, nil).fold(by, combine), scrape.of(aggregate, nil).fold(by, add), aggregate)
}

// whole reports whether no partition is unknown, as one may be while its topic is being deleted.
func (s samples) whole() bool {
	return s.of("kafka.consumer_group.partitions", labels{"status": "unknown"}).fold("status", add)["unknown"] == 0
}
