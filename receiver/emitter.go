package receiver

import (
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// An emitter turns a series of reports into OTLP. A series that was in one and is not in the next gets a last point
// flagged NoRecordedValue: without it, Prometheus serves the old value for five minutes.
type emitter struct {
	builder  *metadata.MetricsBuilder
	alias    string
	shard    lag.Shard
	failures int64

	seed     maphash.Seed
	previous []part
	// While the pipeline refuses scrapes, as a full queue does, the backend still has the series of the last that it took.
	refused   bool
	lastTaken []part
}

// A part is one group of a report, or all that is not of a group. Few parts gain or lose a series in a scrape, and only
// those are gone through again.
type part struct {
	key    partKey
	record func(points)
	series []uint64 // hashes, since the series of a large cluster would take more room than its report
}

type partKey struct {
	group   string
	cluster bool
}

func partsOf(report *lag.Report) []part {
	parts := make([]part, 0, len(report.Groups)+1)
	for i := range report.Groups {
		group := &report.Groups[i]
		parts = append(parts, part{key: partKey{group: group.Name}, record: func(p points) { p.group(group) }})
	}
	return append(parts, part{key: partKey{cluster: true}, record: func(p points) { p.cluster(report) }})
}

func newEmitter(set otelreceiver.Settings, s Settings) *emitter {
	return &emitter{
		builder: metadata.NewMetricsBuilder(s.Metrics, set, metadata.WithStartTime(pcommon.NewTimestampFromTime(s.Clock().Wall))),
		alias:   s.Alias,
		shard:   s.Selection.Shard,
		seed:    maphash.MakeSeed(),
	}
}

func (e *emitter) emit(report *lag.Report, now time.Time, took time.Duration) pmetric.Metrics {
	if len(report.Faults) > 0 {
		e.failures++
	}
	var hashes []uint64
	p := points{builder: e.builder, now: pcommon.NewTimestampFromTime(now), alias: e.alias, wants: func(s series) bool {
		hashes = append(hashes, maphash.Comparable(e.seed, s))
		return true
	}}
	parts := partsOf(report)
	current := make(map[partKey][]uint64, len(parts))
	for i := range parts {
		hashes = hashes[:0]
		parts[i].record(p)
		parts[i].series = slices.Clone(hashes)
		current[parts[i].key] = parts[i].series
	}
	p.health(report, e.failures, took)
	metrics := e.builder.Emit()

	p.ending = true
	e.end(p, e.previous, current)
	if e.refused {
		for _, before := range e.previous { // these have just been ended, or go on
			current[before.key] = slices.Concat(current[before.key], before.series)
		}
		e.end(p, e.lastTaken, current)
	} else {
		e.lastTaken = e.previous
	}
	addEnded(metrics, e.builder.Emit())
	e.finish(metrics)
	e.previous = parts
	return metrics
}

// end records the series of earlier parts, but for those to be spared.
func (e *emitter) end(p points, earlier []part, spared map[partKey][]uint64) {
	for _, before := range earlier {
		if slices.Equal(before.series, spared[before.key]) {
			continue
		}
		sorted := slices.Sorted(slices.Values(spared[before.key]))
		p.wants = func(s series) bool {
			_, found := slices.BinarySearch(sorted, maphash.Comparable(e.seed, s))
			return !found
		}
		before.record(p)
	}
}

// delivered takes the pipeline's answer to the last scrape.
func (e *emitter) delivered(err error) {
	if e.refused = err != nil; !e.refused {
		e.lastTaken = nil
	}
}

// finish does what the generated builder cannot.
func (e *emitter) finish(metrics pmetric.Metrics) {
	if metrics.ResourceMetrics().Len() == 0 {
		return
	}
	for _, metric := range metricsOf(metrics).All() {
		// Every shard emits the series that are not of a group. Those of a group stay the same when it changes shards.
		if e.shard.Partial() && !strings.HasPrefix(metric.Name(), "kafka.consumer_group.") {
			for _, point := range pointsOf(metric).All() {
				point.Attributes().PutInt("shard", int64(e.shard.Index))
			}
		}
		// Prometheus can be set to store a 0 at a series' start time, which for a gauge was never true.
		if metric.Type() == pmetric.MetricTypeGauge {
			for _, point := range pointsOf(metric).All() {
				point.SetStartTimestamp(0)
			}
		}
	}
}

func pointsOf(metric pmetric.Metric) pmetric.NumberDataPointSlice {
	if metric.Type() == pmetric.MetricTypeSum {
		return metric.Sum().DataPoints()
	}
	return metric.Gauge().DataPoints()
}

func metricsOf(m pmetric.Metrics) pmetric.MetricSlice {
	return m.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics()
}

// addEnded flags the ended points, which the generated builder cannot do, and files them under the live metrics.
// They must come last: the shipped transforms give an aggregate the flag of its first point.
func addEnded(live, ended pmetric.Metrics) {
	if ended.ResourceMetrics().Len() == 0 {
		return
	}
	for _, metric := range metricsOf(ended).All() {
		for _, point := range pointsOf(metric).All() {
			point.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
		}
	}
	if live.ResourceMetrics().Len() == 0 {
		ended.MoveTo(live)
		return
	}
	byName := map[string]pmetric.Metric{}
	for _, metric := range metricsOf(live).All() {
		byName[metric.Name()] = metric
	}
	for _, metric := range metricsOf(ended).All() {
		if into, exists := byName[metric.Name()]; exists {
			pointsOf(metric).MoveAndAppendTo(pointsOf(into))
		} else {
			metric.MoveTo(metricsOf(live).AppendEmpty())
		}
	}
}
