package receiver

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/scraper"
	"go.opentelemetry.io/collector/scraper/scraperhelper"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config/collector"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// An instance is scraperhelper's controller, with what that lacks at the start and at the end. The Collector starts and
// shuts it down once for each signal. It runs from the last start to the first shutdown, while both pipelines are up.
type instance struct {
	set      otelreceiver.Settings
	cfg      *collector.Config
	settings Settings
	metrics  consumer.Metrics // nil in a logs pipeline alone
	tokens   tokenSource
	servers  []*server
	release  func() // gives up its place in the factory, and its claims on endpoints

	hosts      hosts
	controller otelreceiver.Metrics // nil until it runs
	interrupt  context.CancelFunc
	shutdown   sync.Once
}

func newInstance(set otelreceiver.Settings, cfg *collector.Config) (*instance, error) {
	checked, err := collector.SettingsOf(cfg)
	if err != nil {
		return nil, err
	}
	settings := Settings{
		Alias: cmp.Or(cfg.ClusterAlias, set.ID.String()), ExternalURL: cfg.ExternalURL,
		Interval: cfg.CollectionInterval, Timeout: checked.Timeout,
		Kafka: checked.Kafka, Selection: checked.Selection, Storage: checked.Storage, Habits: checked.Habits,
		InspectRecords: cfg.InspectRecords, SplitScrapes: cfg.SplitScrapes, Metrics: cfg.MetricsBuilderConfig,
		Clock: systemClock(), ReadEndsBetween: true,
	}
	r := &instance{set: set, cfg: cfg, settings: settings}
	if cfg.ClientProperties == "" {
		r.settings.Kafka.Login.Token = r.tokens.next
	}
	r.servers, err = newServers(cfg, &r.settings, set.TelemetrySettings)
	return r, err
}

func systemClock() lag.Clock {
	origin := time.Now()
	return func() lag.Moment {
		now := time.Now()
		return lag.Moment{Wall: now.Round(0), Monotonic: now.Sub(origin)}
	}
}

// Start fails on a missing file or extension, or a port that is taken, which no retry would cure. It does not contact Kafka.
func (r *instance) Start(ctx context.Context, host component.Host) error {
	if r.hosts = append(r.hosts, host); r.metrics != nil && r.settings.Events != nil && len(r.hosts) == 1 {
		return nil
	}
	if err := collector.CheckFiles(ctx, r.cfg); err != nil {
		return err
	}
	if err := r.tokens.find(r.cfg.Auth.SASL, host); err != nil {
		return err
	}
	for _, s := range r.servers {
		if err := s.start(ctx, r.hosts); err != nil {
			return err
		}
	}
	if err := r.makeController(); err != nil {
		return err
	}
	return r.controller.Start(ctx, r.hosts)
}

func (r *instance) makeController() (err error) {
	next := r.metrics
	if r.settings.EventsOnly = next == nil; next == nil {
		if next, err = consumer.NewMetrics(func(context.Context, pmetric.Metrics) error { return nil }); err != nil {
			return err
		}
	}
	lagScraper := NewScraper(r.set, r.settings)

	running, interrupt := context.WithCancel(context.Background())
	r.interrupt = interrupt
	scrape, err := scraper.NewMetrics(func(ctx context.Context) (pmetric.Metrics, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(running, cancel)()
		return lagScraper.ScrapeMetrics(ctx)
	}, scraper.WithStart(lagScraper.Start), scraper.WithShutdown(lagScraper.Shutdown))
	if err != nil {
		return err
	}

	// The scraper keeps the timeout itself. The controller's also covers the pipeline, which would drop the points of a
	// scrape that took all its time.
	schedule, set := r.cfg.ControllerConfig, r.set
	schedule.Timeout = 2 * r.settings.Timeout
	// All that the controller logs is each scrape's error, with a stack trace. The scraper logs starts and ends instead.
	set.Logger = zap.NewNop()
	r.controller, err = scraperhelper.NewMetricsController(&schedule, set, lagScraper.Through(next), scraperhelper.AddMetricsScraper(metadata.Type, scrape))
	return err
}

// Shutdown interrupts a running scrape, which the controller would wait for.
func (r *instance) Shutdown(ctx context.Context) (err error) {
	r.shutdown.Do(func() {
		r.release()
		for _, s := range r.servers {
			err = errors.Join(err, s.stop())
		}
		if r.controller != nil {
			r.interrupt()
			err = errors.Join(err, r.controller.Shutdown(ctx))
		}
	})
	return err
}

// hosts are one host that reports the instance's status for each of its signals.
type hosts []component.Host

func (h hosts) GetExtensions() map[component.ID]component.Component { return h[0].GetExtensions() }

func (h hosts) Report(event *componentstatus.Event) {
	for _, host := range h {
		componentstatus.ReportStatus(host, event)
	}
}
