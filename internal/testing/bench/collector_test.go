package bench

import (
	"bytes"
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

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A collector is the built distribution with the shipped OTLP config, and a backend for it.
type collector struct {
	*process

	mu      sync.Mutex
	exports [][]byte
	lastAt  time.Time
}

func (s *stage) startCollector(args ...string) *collector {
	c := &collector{}
	backend := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails to decode
		c.mu.Lock()
		defer c.mu.Unlock()
		c.exports, c.lastAt = append(c.exports, body), time.Now()
	}))
	s.Cleanup(backend.Close)
	s.link.take()
	command := []string{"../../../_build/otelcol-kafkalag", "--config", "../../../deploy/collector/otlp.yaml", "--set", "service.telemetry.metrics.level=none"}
	c.process = s.start([]string{"OTLP_EXPORTER=otlp_http", "OTLP_HTTP_ENDPOINT=" + backend.URL}, append(command, args...)...)
	return c
}

// await returns the traffic of the next scrape, once all its points have been exported.
func (c *collector) await() (tally, [][]byte) {
	kafkatest.Await(c, func(context.Context) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.exports) == 0 || time.Since(c.lastAt) < time.Second {
			return errors.New("no whole scrape was exported")
		}
		return nil
	})
	return c.link.take(), c.take()
}

// take returns the exports since the last call.
func (c *collector) take() (exports [][]byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	exports, c.exports = c.exports, nil
	return exports
}

const lagMetric = "kafka.consumer_group.lag"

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
	require.Zero(t, o.sums["kafka.lag.scrape.errors"])
}

func (s *stage) decodeOne(exports [][]byte, commits int) output {
	outputs := s.decode(exports)
	require.Len(s, outputs, 1)
	outputs[0].requireWhole(s.T, commits)
	return outputs[0]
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
		eachGaugePoint(metrics, func(name string, point pmetric.NumberDataPoint) {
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

func eachGaugePoint(metrics pmetric.Metrics, visit func(name string, point pmetric.NumberDataPoint)) {
	for _, resource := range metrics.ResourceMetrics().All() {
		for _, metric := range resource.ScopeMetrics().At(0).Metrics().All() {
			if metric.Type() != pmetric.MetricTypeGauge {
				continue
			}
			for _, point := range metric.Gauge().DataPoints().All() {
				if !point.Flags().NoRecordedValue() {
					visit(metric.Name(), point)
				}
			}
		}
	}
}
