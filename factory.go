package kafkalagreceiver

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/configcheck"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// NewFactory returns the factory of the kafka_lag receiver.
func NewFactory() otelreceiver.Factory {
	f := &factory{instances: map[instanceKey]*instance{}}
	return otelreceiver.NewFactory(metadata.Type, createDefaultConfig,
		otelreceiver.WithMetrics(f.createMetrics, metadata.MetricsStability), otelreceiver.WithLogs(f.createLogs, metadata.LogsStability))
}

// A factory makes all receivers of one collector. The Collector asks for one for each signal, and both get the same instance.
type factory struct {
	endpoints configcheck.Endpoints

	mu        sync.Mutex
	instances map[instanceKey]*instance
}

// An instanceKey has the config too, since a config that is only validated leaves instances that are never shut down.
type instanceKey struct {
	id     component.ID
	config *Config
}

func (f *factory) createMetrics(_ context.Context, set otelreceiver.Settings, config component.Config, next consumer.Metrics) (otelreceiver.Metrics, error) {
	r, err := f.instanceFor(set, config.(*Config))
	if err != nil {
		return nil, err
	}
	r.metrics = next
	return r, nil
}

func (f *factory) createLogs(_ context.Context, set otelreceiver.Settings, config component.Config, next consumer.Logs) (otelreceiver.Logs, error) {
	r, err := f.instanceFor(set, config.(*Config))
	if err != nil {
		return nil, err
	}
	r.settings.Events = next
	return r, nil
}

func (f *factory) instanceFor(set otelreceiver.Settings, cfg *Config) (*instance, error) {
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
		if err := f.endpoints.Claim(set.ID.String(), s.key, s.config.NetAddr.Endpoint); err != nil {
			return nil, err
		}
	}
	f.instances[key], r.release = r, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.instances, key)
		f.endpoints.Release(set.ID.String())
	}
	return r, nil
}
