package receiver

import (
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/series"
)

// points are the OTLP points of one batch.
type points struct {
	metrics    []*series.Metric
	version    string // of the collector
	start, now pcommon.Timestamp

	live, ended []pmetric.NumberDataPointSlice // by metric
	count       int
}

func newPoints(metrics []*series.Metric, version string, start pcommon.Timestamp) *points {
	p := &points{metrics: metrics, version: version, start: start}
	for range metrics {
		p.live, p.ended = append(p.live, pmetric.NewNumberDataPointSlice()), append(p.ended, pmetric.NewNumberDataPointSlice())
	}
	return p
}

func (p *points) add(metric int, point *series.Point) {
	p.fill(p.live[metric].AppendEmpty(), p.metrics[metric], point)
}

// end adds the last point of a series.
func (p *points) end(metric int, point series.Point) {
	if p.metrics[metric].Claim {
		point.Int = 0
	}
	last := p.ended[metric].AppendEmpty()
	last.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
	p.fill(last, p.metrics[metric], &point)
}

func (p *points) fill(into pmetric.NumberDataPoint, m *series.Metric, point *series.Point) {
	p.count++
	into.SetTimestamp(p.now)
	if m.Sum { // Prometheus can be set to store a 0 at a series' start time, which for a gauge was never true
		into.SetStartTimestamp(p.start)
	}
	if m.Double {
		into.SetDoubleValue(point.Double)
	} else {
		into.SetIntValue(point.Int)
	}
	attributes := into.Attributes()
	attributes.EnsureCapacity(len(m.Constants) + len(m.Keys))
	for _, c := range m.Constants {
		put(attributes, c.Key, c.Attribute)
	}
	for i, key := range m.Keys {
		put(attributes, key, point.Attributes[i])
	}
}

func put(attributes pcommon.Map, key series.Key, value series.Attribute) {
	switch key.Type {
	case pcommon.ValueTypeInt:
		attributes.PutInt(key.Name, value.Number)
	case pcommon.ValueTypeBool:
		attributes.PutBool(key.Name, value.Text == "true")
	default:
		attributes.PutStr(key.Name, value.Text)
	}
}

// take returns the batch, and starts the next.
func (p *points) take() pmetric.Metrics {
	batch := pmetric.NewMetrics()
	if p.count == 0 {
		return batch
	}
	scope := batch.ResourceMetrics().AppendEmpty().ScopeMetrics().AppendEmpty()
	scope.Scope().SetName(metadata.ScopeName)
	scope.Scope().SetVersion(p.version)
	for i, m := range p.metrics {
		if p.live[i].Len()+p.ended[i].Len() == 0 {
			continue
		}
		metric := scope.Metrics().AppendEmpty()
		metric.SetName(m.Name)
		metric.SetDescription(m.Description)
		metric.SetUnit(m.Unit)
		if m.Sum {
			metric.SetEmptySum().SetIsMonotonic(true)
			metric.Sum().SetAggregationTemporality(pmetric.AggregationTemporalityCumulative)
		} else {
			metric.SetEmptyGauge()
		}
		// Ended points must come last: the shipped transforms give an aggregate the flag of its first point.
		p.live[i].MoveAndAppendTo(series.PointsOf(metric))
		p.ended[i].MoveAndAppendTo(series.PointsOf(metric))
	}
	p.count = 0
	return batch
}
