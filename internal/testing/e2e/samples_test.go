package e2e

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"

	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

type labels map[string]string

type sample struct {
	name   string
	labels labels
	value  float64
}

// samples is what a backend holds at one moment.
type samples []sample

// of returns the samples that have the labels, and the name unless that is empty.
func (s samples) of(name string, with labels) samples {
	return slices.DeleteFunc(slices.Clone(s), func(one sample) bool {
		for key, value := range with {
			if one.labels[key] != value {
				return true
			}
		}
		return name != "" && one.name != name
	})
}

// has returns nil if exactly one sample fits, and it has the value.
func (s samples) has(name string, with labels, value float64) error {
	if found := s.of(name, with); len(found) != 1 || found[0].value != value {
		return fmt.Errorf("want one %s%v = %v, have %v", name, with, value, found)
	}
	return nil
}

// lacks returns nil if no sample fits.
func (s samples) lacks(name string, with labels) error {
	if found := s.of(name, with); len(found) > 0 {
		return fmt.Errorf("want no %s%v, have %v", name, with, found)
	}
	return nil
}

func gauges(metrics pmetric.Metrics) iter.Seq2[sample, pmetric.NumberDataPoint] {
	return func(yield func(sample, pmetric.NumberDataPoint) bool) {
		for _, resource := range metrics.ResourceMetrics().All() {
			for _, metric := range resource.ScopeMetrics().At(0).Metrics().All() {
				if metric.Type() != pmetric.MetricTypeGauge {
					continue
				}
				for _, point := range metric.Gauge().DataPoints().All() {
					s := sample{metric.Name(), labels{}, point.DoubleValue() + float64(point.IntValue())}
					for key, value := range point.Attributes().All() {
						s.labels[key] = value.AsString()
					}
					if !yield(s, point) {
						return
					}
				}
			}
		}
	}
}

// liveGauges returns the points of gauges, without those that end a series.
func liveGauges(metrics pmetric.Metrics) (live samples) {
	for s, point := range gauges(metrics) {
		if !point.Flags().NoRecordedValue() {
			live = append(live, s)
		}
	}
	return live
}

// A source reads a backend.
type source func(context.Context) (samples, error)

// await returns the first reading that passes the check.
func (read source) await(t *testing.T, check func(samples) error) (passed samples) {
	t.Helper()
	kafkatest.Await(t, func(ctx context.Context) (err error) {
		if passed, err = read(ctx); err != nil {
			return err
		}
		return check(passed)
	})
	return passed
}

func (read source) awaitValue(t *testing.T, name string, with labels, value float64) samples {
	t.Helper()
	return read.await(t, func(s samples) error { return s.has(name, with, value) })
}
