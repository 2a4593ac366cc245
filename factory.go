package kafkalagreceiver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/scraper"
	"go.opentelemetry.io/collector/scraper/scraperhelper"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/configcheck"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/web"
	"github.com/kafkalagreceiver/kafkalagreceiver/receiver"
)

// NewFactory returns the factory of the kafka_lag receiver.
func NewFactory() otelreceiver.Factory {
	f := new(factory)
	return otelreceiver.NewFactory(metadata.Type, createDefaultConfig, otelreceiver.WithMetrics(f.createMetrics, metadata.MetricsStability))
}

// A factory makes all receivers of one collector.
type factory struct {
	endpoints configcheck.Endpoints
}

func (f *factory) createMetrics(_ context.Context, set otelreceiver.Settings, config component.Config, next consumer.Metrics) (otelreceiver.Metrics, error) {
	cfg := config.(*Config)
	settings, err := cfg.settings()
	if err != nil {
		return nil, err
	}
	if settings.Alias == "" {
		settings.Alias = set.ID.String()
	}
	settings.Clock, settings.ReadEndsBetween = systemClock(), true
	r := &lagReceiver{cfg: cfg, release: func() { f.endpoints.Release(set.ID.String()) }}
	if cfg.ClientProperties == "" {
		settings.Kafka.Login.Token = r.tokens.next
	}
	if cfg.HTTP.HasValue() {
		if err := f.endpoints.Claim(set.ID.String(), cfg.HTTP.Get().NetAddr.Endpoint); err != nil {
			return nil, err
		}
		site := web.NewSite(settings.Alias, settings.Selection.Shard, settings.Interval, settings.Clock)
		settings.Publish = site.Publish
		r.server = server{config: cfg.HTTP.Get(), externalURL: cfg.ExternalURL, telemetry: set.TelemetrySettings, handler: site}
	}
	lagScraper := receiver.NewScraper(set, settings)

	running, interrupt := context.WithCancel(context.Background())
	r.interrupt = interrupt
	scrape, err := scraper.NewMetrics(func(ctx context.Context) (pmetric.Metrics, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(running, cancel)()
		return lagScraper.ScrapeMetrics(ctx)
	}, scraper.WithStart(lagScraper.Start), scraper.WithShutdown(lagScraper.Shutdown))
	if err != nil {
		return nil, err
	}

	// The scraper keeps the timeout itself. The controller's also covers the pipeline, which would drop the points of a
	// scrape that took all its time.
	schedule := cfg.ControllerConfig
	schedule.Timeout = 2 * settings.Timeout
	// All that the controller logs is each scrape's error, with a stack trace. The scraper logs starts and ends instead.
	set.Logger = zap.NewNop()
	r.controller, err = scraperhelper.NewMetricsController(&schedule, set, lagScraper.Through(next), scraperhelper.AddMetricsScraper(metadata.Type, scrape))
	return r, err
}

func systemClock() lag.Clock {
	origin := time.Now()
	return func() lag.Moment {
		now := time.Now()
		return lag.Moment{Wall: now.Round(0), Monotonic: now.Sub(origin)}
	}
}

// A lagReceiver is scraperhelper's controller, with what that lacks at the start and at the end.
type lagReceiver struct {
	controller otelreceiver.Metrics
	cfg        *Config
	tokens     tokenSource
	server     server
	interrupt  context.CancelFunc
	release    func() // gives up the claim on the HTTP endpoint
}

// Start fails on a missing file or extension, or a port that is taken, which no retry would cure. It does not contact Kafka.
func (r *lagReceiver) Start(ctx context.Context, host component.Host) error {
	if r.cfg.TLS != nil {
		if _, err := r.cfg.TLS.LoadTLSConfig(ctx); err != nil {
			return fmt.Errorf("tls: %w", err)
		}
	}
	if err := r.cfg.Auth.Kerberos.checkFiles(); err != nil {
		return err
	}
	if err := r.tokens.find(r.cfg.Auth.SASL, host); err != nil {
		return err
	}
	if err := r.server.start(ctx, host); err != nil {
		return err
	}
	return r.controller.Start(ctx, host)
}

// Shutdown interrupts a running scrape, which the controller would wait for.
func (r *lagReceiver) Shutdown(ctx context.Context) error {
	r.interrupt()
	r.release()
	return errors.Join(r.server.stop(), r.controller.Shutdown(ctx))
}
