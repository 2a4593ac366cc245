package receiver_test

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/scraper/scrapererror"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// values holds the points of one metric. A key is a point's attribute values in keyOrder, such as "billing/orders/0".
type values map[string]float64

var keyOrder = []string{"group", "topic", "partition", "status", "client_id", "state", "protocol", "expected", "reason", "limit", "kind", "severity", "cause"}

// A reading is the output of one scrape. Metrics are named without "kafka.consumer_group.".
type reading struct {
	*testing.T
	elapsed time.Duration
	metrics pmetric.Metrics
	err     error

	live, ended map[string]values
}

func eachPoint(metrics pmetric.Metrics, visit func(name string, point pmetric.NumberDataPoint)) {
	for _, resource := range metrics.ResourceMetrics().All() {
		for _, scope := range resource.ScopeMetrics().All() {
			for _, metric := range scope.Metrics().All() {
				var points pmetric.NumberDataPointSlice
				if metric.Type() == pmetric.MetricTypeSum {
					points = metric.Sum().DataPoints()
				} else {
					points = metric.Gauge().DataPoints()
				}
				for _, point := range points.All() {
					visit(strings.TrimPrefix(metric.Name(), "kafka.consumer_group."), point)
				}
			}
		}
	}
}

// parse also checks what holds for every point: it has the alias, is its series' only one, and is not negative.
func (r *reading) parse(prefix, alias string) {
	r.Helper()
	r.live, r.ended = map[string]values{}, map[string]values{}
	eachPoint(r.metrics, func(name string, point pmetric.NumberDataPoint) {
		var parts []string
		for _, attribute := range keyOrder {
			if value, ok := point.Attributes().Get(attribute); ok {
				parts = append(parts, strings.TrimPrefix(value.AsString(), prefix))
			}
		}
		key, value := strings.Join(parts, "/"), point.DoubleValue()+float64(point.IntValue())
		_, isLive := r.live[name][key]
		_, isEnded := r.ended[name][key]
		cluster, ok := point.Attributes().Get("kafka.cluster.alias")
		switch {
		case !ok || cluster.Str() != alias:
			r.Fatalf("%s %s lacks the alias %q", name, key, alias)
		case isLive || isEnded:
			r.Fatalf("%s %s has two points", name, key)
		case value < 0 && name != "retention_headroom":
			r.Fatalf("%s %s is %v", name, key, value)
		}
		into := r.live
		if point.Flags().NoRecordedValue() {
			into = r.ended
		}
		if into[name] == nil {
			into[name] = values{}
		}
		into[name][key] = value
	})
}

// checkHealth checks that the receiver's own metrics are there, and agree with the scrape's error.
func (r reading) checkHealth() {
	r.Helper()
	require.Len(r, r.live["kafka.lag.up"], 1)
	require.Len(r, r.live["kafka.lag.scrape.errors"], len(lag.Reasons))
	require.Equal(r, r.err != nil, len(r.reasons()) > 0, "the error is %v, and the reasons are %v", r.err, r.reasons())
	if r.err != nil {
		require.True(r, scrapererror.IsPartialScrapeError(r.err), "a plain error drops the whole scrape: %v", r.err)
	}
}

// checkEndings checks that the series that were in the previous scrape and are gone, and no others, are ended.
func (r reading) checkEndings(previous reading) {
	r.Helper()
	want := map[string]values{}
	for name, series := range previous.live {
		for key, value := range series {
			if _, ok := r.live[name][key]; ok {
				continue
			}
			if slices.Contains([]string{"status", "owner", "state", "partitions", "scaling_limit", "severity", "incident", "kafka.topic.severity", "kafka.topic.incident", "kafka.lag.incident"}, name) {
				value = 0
			}
			if want[name] == nil {
				want[name] = values{}
			}
			want[name][key] = value
		}
	}
	require.Equal(r, want, r.ended, "ended series at %s", r.elapsed)
}

// reasons returns the reasons that have errors, sorted.
func (r reading) reasons() []string {
	counts := r.live["kafka.lag.scrape.errors"]
	return slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(reason string) bool { return counts[reason] == 0 })
}

// failsWith expects an error, and no reasons but these.
func (r reading) failsWith(reasons ...string) {
	r.Helper()
	require.Error(r, r.err, "at %s", r.elapsed)
	require.Subset(r, reasons, r.reasons(), "at %s: %v", r.elapsed, r.err)
}

// checkName refuses a metric that the receiver does not have: a test would always find it absent.
func (r reading) checkName(metric string) {
	r.Helper()
	for field := range reflect.TypeFor[metadata.MetricsConfig]().Fields() {
		if strings.TrimPrefix(field.Tag.Get("mapstructure"), "kafka.consumer_group.") == metric {
			return
		}
	}
	r.Fatalf("metadata.yaml has no metric %q", metric)
}

// has expects exactly these points of a metric.
func (r reading) has(metric string, want values) {
	r.Helper()
	r.checkName(metric)
	require.Equal(r, want, r.live[metric], "%s at %s (error: %v)", metric, r.elapsed, r.err)
}

// lacks expects no points of the metrics.
func (r reading) lacks(metrics ...string) {
	r.Helper()
	for _, metric := range metrics {
		r.checkName(metric)
		require.Empty(r, r.live[metric], "%s at %s", metric, r.elapsed)
	}
}

// value returns a point that must be there.
func (r reading) value(metric, key string) float64 {
	r.Helper()
	require.Contains(r, r.live[metric], key, "%s at %s (error: %v)", metric, r.elapsed, r.err)
	return r.live[metric][key]
}

// hasTimeLag expects a partition's time lag to be within the tolerance of the truth.
func (r reading) hasTimeLag(partition string, truth time.Duration) {
	r.Helper()
	require.InDelta(r, truth.Seconds(), r.value("time_lag", partition), max(tolerance, truth/100).Seconds(), "%s at %s", partition, r.elapsed)
}

// status returns the status of a partition, which is "ok" when it has a lag and no status point.
func (r reading) status(partition string) string {
	r.Helper()
	var found []string
	for key := range r.live["status"] {
		if status, ok := strings.CutPrefix(key, partition+"/"); ok {
			found = append(found, status)
		}
	}
	if len(found) == 0 {
		r.value("lag", partition)
		return "ok"
	}
	require.Len(r, found, 1, "statuses of %s at %s", partition, r.elapsed)
	return found[0]
}

// hasStatus expects a partition to have one of the statuses.
func (r reading) hasStatus(partition string, oneOf ...string) {
	r.Helper()
	require.Contains(r, oneOf, r.status(partition), "%s at %s, with lag %v and time lag %v",
		partition, r.elapsed, r.live["lag"], r.live["time_lag"])
}
