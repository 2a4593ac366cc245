// Package series says which series a report has, and their values. The OTLP points and the Prometheus page are both
// made from it, so they cannot disagree.
package series

import (
	"reflect"
	"strings"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// A Scrape is a report, with what the receiver knows of its own work.
type Scrape struct {
	*lag.Report
	Started  time.Time // the receiver
	Failures int64     // scrapes that had a fault, since the start
	Took     time.Duration
}

// A Metric is one that is switched on, as metadata.yaml defines it.
type Metric struct {
	Name, Description, Unit string
	Sum                     bool // monotonic and cumulative; otherwise it is a gauge
	Double                  bool // otherwise its values are integers

	Constants []Constant // the attributes that all its points have alike
	Keys      []Key      // the others, in the order of [Point.Attributes]

	reader
}

// A Key is the name and type of an attribute.
type Key struct {
	Name string
	Type pcommon.ValueType
}

// An Attribute is a value of a Key. Number holds an integer, and Text anything else.
type Attribute struct {
	Text   string
	Number int64
}

// A Constant is an attribute with its value.
type Constant struct {
	Key
	Attribute
}

// Attributes tell the series of one metric apart. Those beyond its keys are zero.
type Attributes [7]Attribute

// A Point is the value of one series.
type Point struct {
	Attributes Attributes
	Int        int64
	Double     float64
}

// Metrics returns those that the config switches on.
func Metrics(config metadata.MetricsBuilderConfig, alias string, shard lag.Shard) (metrics []*Metric) {
	for _, resource := range samples(config).ResourceMetrics().All() {
		for _, sample := range resource.ScopeMetrics().At(0).Metrics().All() {
			m := &Metric{
				Name: sample.Name(), Description: sample.Description(), Unit: sample.Unit(),
				Sum: sample.Type() == pmetric.MetricTypeSum, reader: readers[sample.Name()],
			}
			point := PointsOf(sample).At(0)
			m.Double = point.ValueType() == pmetric.NumberDataPointValueTypeDouble
			for name, value := range point.Attributes().All() {
				m.Keys = append(m.Keys, Key{name, value.Type()})
			}
			m.Constants, m.Keys = []Constant{{m.Keys[0], Attribute{Text: alias}}}, m.Keys[1:]
			// Every shard has the series that are not of a group. Those of a group stay the same when it changes shards.
			if shard.Partial() && m.group == nil {
				m.Constants = append(m.Constants, Constant{Key{"shard", pcommon.ValueTypeInt}, Attribute{Number: int64(shard.Index)}})
			}
			metrics = append(metrics, m)
		}
	}
	return metrics
}

// samples has the generated builder record one point of each metric, which is the only way in which it tells their definitions.
func samples(config metadata.MetricsBuilderConfig) pmetric.Metrics {
	builder := metadata.NewMetricsBuilder(config, receiver.Settings{BuildInfo: component.NewDefaultBuildInfo()})
	for method, record := range reflect.ValueOf(builder).Methods() {
		if strings.HasPrefix(method.Name, "Record") {
			var zeros []reflect.Value
			for parameter := range record.Type().Ins() {
				zeros = append(zeros, reflect.Zero(parameter))
			}
			record.Call(zeros)
		}
	}
	return builder.Emit()
}

// PointsOf returns the points of a gauge or a sum.
func PointsOf(metric pmetric.Metric) pmetric.NumberDataPointSlice {
	if metric.Type() == pmetric.MetricTypeSum {
		return metric.Sum().DataPoints()
	}
	return metric.Gauge().DataPoints()
}
