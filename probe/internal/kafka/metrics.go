package kafka

import (
	"sync/atomic"

	"github.com/rcrowley/go-metrics"
)

// A silentRegistry discards sarama's metrics. In the service's registry, closing one of our connections would
// unregister the service's own; and any real meter starts a goroutine that never ends.
//
// It keeps one figure, the bytes of batches in the last answer to a Fetch. Nothing else of sarama tells an empty answer
// from one whose batches compaction has emptied.
type silentRegistry struct {
	metrics.Registry
	recordBytes *atomic.Int64
}

// A lastValue is a histogram that keeps only that.
type lastValue struct {
	metrics.NilHistogram
	value *atomic.Int64
}

func (h lastValue) Update(value int64) { h.value.Store(value) }

func (r silentRegistry) GetOrRegister(name string, create any) any {
	if name == "consumer-fetch-response-size" {
		return lastValue{value: r.recordBytes}
	}
	if _, ok := create.(func() metrics.Counter); ok {
		return metrics.NilCounter{}
	}
	if _, ok := create.(func() metrics.Meter); ok {
		return metrics.NilMeter{}
	}
	return metrics.NilHistogram{}
}
