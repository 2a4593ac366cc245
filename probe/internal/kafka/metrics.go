package kafka

import "github.com/rcrowley/go-metrics"

// A silentRegistry discards sarama's metrics. In the service's registry, closing one of our connections would
// unregister the service's own; and any real meter starts a goroutine that never ends.
type silentRegistry struct{ metrics.Registry }

func newSilentRegistry() metrics.Registry { return silentRegistry{metrics.NewRegistry()} }

func (silentRegistry) GetOrRegister(_ string, create any) any {
	if _, ok := create.(func() metrics.Counter); ok {
		return metrics.NilCounter{}
	}
	if _, ok := create.(func() metrics.Meter); ok {
		return metrics.NilMeter{}
	}
	return metrics.NilHistogram{}
}
