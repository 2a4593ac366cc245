// Package distribution is the receiver as otelcol-kafkalag builds it in. It tunes the garbage collector of the whole
// process, unless GOGC is set. So a collector that does other work too should import the module's root instead.
package distribution

import (
	"context"
	"os"
	"runtime/debug"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/receiver"

	"github.com/kafkalagreceiver/kafkalagreceiver"
)

// How far the heap may grow between collections.
const (
	// Nearly all of it is history that lasts, so Go's 100 would double the memory to save little CPU.
	gcPercent = 25
	// A pipeline that takes scrapes whole makes far more garbage, most of all with the Prometheus exporter.
	gcPercentForWholeScrapes = 50
)

func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// NewFactory returns the factory of the kafka_lag receiver.
func NewFactory() receiver.Factory {
	setGCPercent(gcPercent)
	f := kafkalagreceiver.NewFactory()
	createMetrics := func(ctx context.Context, set receiver.Settings, config component.Config, next consumer.Metrics) (receiver.Metrics, error) {
		if !config.(*kafkalagreceiver.Config).SplitScrapes {
			setGCPercent(gcPercentForWholeScrapes)
		}
		return f.CreateMetrics(ctx, set, config, next)
	}
	return receiver.NewFactory(f.Type(), f.CreateDefaultConfig,
		receiver.WithMetrics(createMetrics, f.MetricsStability()), receiver.WithLogs(f.CreateLogs, f.LogsStability()))
}
