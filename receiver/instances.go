package receiver

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config/collector"
)

import otelreceiver "go.opentelemetry.io/collector/receiver"

// Instances are all receivers of one collector. The Collector asks for one for each signal, and both get the same instance.
type Instances struct {
	endpoints endpoints

	mu        sync.Mutex
	instances map[instanceKey]*instance
}

// NewInstances returns those of a collector that has none yet.
func NewInstances() *Instances { return &Instances{instances: map[instanceKey]*instance{}} }

// An instanceKey has the config too, since a config that is only validated leaves instances that are never shut down.
type instanceKey struct {
	id     component.ID
	config *collector.Config
}

// CreateMetrics is the factory's function for a metrics pipeline.
func (f *Instances) CreateMetrics(_ context.Context, set otelreceiver.Settings, config component.Config, next consumer.Metrics) (otelreceiver.Metrics, error) {
	r, err := f.instanceFor(set, config.(*collector.Config))
	if err != nil {
		return nil, err
	}
	r.metrics = next
	return r, nil
}

// CreateLogs is the factory's function for a logs pipeline.
func (f *Instances) CreateLogs(_ context.Context, set otelreceiver.Settings, config component.Config, next consumer.Logs) (otelreceiver.Logs, error) {
	r, err := f.instanceFor(set, config.(*collector.Config))
	if err != nil {
		return nil, err
	}
	r.settings.Events = next
	return r, nil
}

func (f *Instances) instanceFor(set otelreceiver.Settings, cfg *collector.Config) (*instance, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := instanceKey{set.ID, cfg}
	if r := f.instances[key]; r != nil {
		return r, nil
	}
	r, err := newInstance(set, cfg)
	if err != nil {
		return nil, err
	}
	for _, s := range r.servers {
		if err := f.endpoints.claim(set.ID.String(), s.key, s.config.NetAddr.Endpoint); err != nil {
			return nil, err
		}
	}
	f.instances[key], r.release = r, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.instances, key)
		f.endpoints.release(set.ID.String())
	}
	return r, nil
}
