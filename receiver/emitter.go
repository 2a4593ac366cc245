package receiver

import (
	"hash/maphash"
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
	failures int64

	previous *lag.Report
	seed     maphash.Seed
	current  map[uint64]struct{} // hashes, since the series of a large cluster would take more room than its report
}

func newEmitter(set otelreceiver.Settings, s Settings) *emitter {
	return &emitter{
		builder: metadata.NewMetricsBuilder(s.Metrics, set, metadata.WithStartTime(pcommon.NewTimestampFromTime(s.Clock().Wall))),
		alias:   s.Alias,
		seed:    maphash.MakeSeed(),
		current: map[uint64]struct{}{},
	}
}

func (e *emitter) emit(report *lag.Report, now time.Time, took time.Duration) pmetric.Metrics {
	if len(report.Faults) > 0 {
		e.failures++
	}
	clear(e.current)
	p := points{builder: e.builder, now: pcommon.NewTimestampFromTime(now), alias: e.alias, wants: func(s series) bool {
		e.current[maphash.Comparable(e.seed, s)] = struct{}{}
		return true
	}}
	p.report(report)
	p.health(report, e.failures, took)
	metrics := e.builder.Emit()

	if e.previous != nil {
		p.ending, p.wants = true, func(s series) bool {
			_, goesOn := e.current[maphash.Comparable(e.seed, s)]
			return !goesOn
		}
		p.report(e.previous)
		addEnded(metrics, e.builder.Emit())
	}
	e.previous = report
	return metrics
}

// addEnded flags the ended points, which the generated builder cannot do, and files them under the live metrics.
func addEnded(live, ended pmetric.Metrics) {
	if ended.ResourceMetrics().Len() == 0 {
		return
	}
	metricsOf := func(m pmetric.Metrics) pmetric.MetricSlice {
		return m.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics()
	}
	for _, metric := range metricsOf(ended).All() {
		for _, point := range metric.Gauge().DataPoints().All() {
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
			metric.Gauge().DataPoints().MoveAndAppendTo(into.Gauge().DataPoints())
		} else {
			metric.MoveTo(metricsOf(live).AppendEmpty())
		}
	}
}
