// Package series says which series a report has, and their values. The OTLP points and the Prometheus page are both
// made from it, so they cannot disagree.
package series

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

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
func Metrics(config metadata.MetricsBuilderConfig, alias string, shard lag.Shard) []*Metric {
	metrics := enabled(&config.Metrics)
	for _, m := range metrics {
		m.reader, m.Constants, m.Keys = readers[m.Name], []Constant{{m.Keys[0], Attribute{Text: alias}}}, m.Keys[1:]
		// Every shard has the series that are not of a group. Those of a group stay the same when it changes shards.
		if shard.Partial() && m.group == nil {
			m.Constants = append(m.Constants, Constant{Key{"shard", pcommon.ValueTypeInt}, Attribute{Number: int64(shard.Index)}})
		}
	}
	return metrics
}

// PointsOf returns the points of a gauge or a sum.
func PointsOf(metric pmetric.Metric) pmetric.NumberDataPointSlice {
	if metric.Type() == pmetric.MetricTypeSum {
		return metric.Sum().DataPoints()
	}
	return metric.Gauge().DataPoints()
}
