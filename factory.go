package kafkalagreceiver

import (
	"go.opentelemetry.io/collector/component"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config/collector"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/receiver"
)

// NewFactory returns the factory of the kafka_lag receiver.
func NewFactory() otelreceiver.Factory {
	instances := receiver.NewInstances()
	return otelreceiver.NewFactory(metadata.Type, func() component.Config { return collector.Default() },
		otelreceiver.WithMetrics(instances.CreateMetrics, metadata.MetricsStability), otelreceiver.WithLogs(instances.CreateLogs, metadata.LogsStability))
}
