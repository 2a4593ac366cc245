package bench

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/series"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A collector is the built distribution with the shipped OTLP config, and a backend for it.
type collector struct {
	*process

	mu      sync.Mutex
	exports [][]byte
	lastAt  time.Time
}

// A build is a checkout whose collector has been built, and how to run that.
type build struct {
	checkout string
	store    string // a folder; by default, an empty one
	env      []string
}

var ours = build{checkout: "../../.."}

// startBuilt runs the collector with a config that it ships, and the status page with its history.
func (s *stage) startBuilt(b build, config string, env []string, args ...string) *process {
	s.link.take()
	return s.start(slices.Concat(b.env, env, []string{"STORAGE_DIR=" + cmp.Or(b.store, s.TempDir())}), append([]string{
		b.checkout + "/_build/otelcol-kafkalag", "--config", b.checkout + "/deploy/collector/" + config,
		"--set", "service.telemetry.metrics.level=none", "--set", "receivers.kafka_lag.http.endpoint=127.0.0.1:0",
	}, args...)...)
}

func (s *stage) startCollector(b build, args ...string) *collector {
	c := &collector{}
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails to decode
		if r.URL.Path != "/v1/metrics" {
			return
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.exports, c.lastAt = append(c.exports, body), time.Now()
	}))
	s.Cleanup(backend.Close)
	c.process = s.startBuilt(b, "otlp.yaml", []string{"OTLP_EXPORTER=otlp_http", "OTLP_HTTP_ENDPOINT=" + backend.URL}, args...)
	return c
}

// await returns the traffic of the next scrape, once all its points have been exported.
func (c *collector) await() (traffic tally, decode func() output) {
	kafkatest.Await(c, func(context.Context) error {
		// Taken after a long export, the traffic would include the requests between scrapes.
		if traffic.requests == 0 && c.link.scraped(time.Second) {
			traffic = c.link.take()
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.exports) == 0 || time.Since(c.lastAt) < time.Second {
			return errors.New("no whole scrape was exported")
		}
		return nil
	})
	exports := c.take()
	return traffic, func() output {
		outputs := c.decode(exports)
		require.Len(c, outputs, 1)
		return outputs[0]
	}
}

// take returns the exports since the last call.
func (c *collector) take() (exports [][]byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	exports, c.exports = c.exports, nil
	return exports
}

const (
	lagMetric       = "kafka.consumer_group.lag"
	errorsMetric    = "kafka.lag.scrape.errors"
	unsettledMetric = "kafka.lag.scrape.unsettled"
	periodMetric    = "kafka.consumer_group.commit_period"
	durationMetric  = "kafka.lag.scrape.duration"
)

// An output is the live points of one scrape: how many each metric has, and their sum.
type output struct {
	points map[string]int
	sums   map[string]float64
}

func (o output) series() (series int) {
	for _, points := range o.points {
		series += points
	}
	return series
}

func (o output) requireWhole(t *testing.T, commits int) {
	require.Equal(t, commits, o.points[lagMetric])
	require.Zero(t, o.sums[errorsMetric])
}

// decode sorts the points by scrape.
func (s *stage) decode(exports [][]byte) (outputs []output) {
	byTime := map[pcommon.Timestamp]output{}
	for _, export := range exports {
		unzipped, err := gzip.NewReader(bytes.NewReader(export))
		require.NoError(s, err)
		raw, err := io.ReadAll(unzipped)
		require.NoError(s, err)
		metrics, err := (&pmetric.ProtoUnmarshaler{}).UnmarshalMetrics(raw)
		require.NoError(s, err)
		eachPoint(metrics, func(name string, point pmetric.NumberDataPoint) {
			out, begun := byTime[point.Timestamp()]
			if !begun {
				out = output{map[string]int{}, map[string]float64{}}
				byTime[point.Timestamp()] = out
			}
			out.points[name]++
			out.sums[name] += point.DoubleValue() + float64(point.IntValue())
		})
	}
	for _, at := range slices.Sorted(maps.Keys(byTime)) {
		outputs = append(outputs, byTime[at])
	}
	return outputs
}

func eachPoint(metrics pmetric.Metrics, visit func(name string, point pmetric.NumberDataPoint)) {
	for _, resource := range metrics.ResourceMetrics().All() {
		for _, metric := range resource.ScopeMetrics().At(0).Metrics().All() {
			for _, point := range series.PointsOf(metric).All() {
				if !point.Flags().NoRecordedValue() {
					visit(metric.Name(), point)
				}
			}
		}
	}
}
