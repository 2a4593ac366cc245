// Package receiver is the Collector's side of the engine: it runs the scrapes and the servers, and turns each report into OTLP points and events.
// It serves the factory in the module's root, which is what a collector imports.
package receiver

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.opentelemetry.io/collector/scraper/scrapererror"
	"go.uber.org/zap"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/series"
)

// Settings are a configuration that has been checked and has its defaults filled in.
type Settings struct {
	Alias             string
	ExternalURL       string // of the status page, or empty
	Interval, Timeout time.Duration
	Kafka             kafka.Settings
	Selection         lag.Selection
	Storage           *component.ID // of an extension, or nil to remember nothing over a restart
	Habits            saved.Habits  // or nil
	InspectRecords    bool
	SplitScrapes      bool
	Metrics           metadata.MetricsBuilderConfig
	Clock             lag.Clock // for windows, rates and time lags; the timeout runs on real time
	ReadEndsBetween   bool      // has [Scraper.ReadEnds] called between scrapes, which takes a Clock that keeps real time

	Events     consumer.Logs // the logs pipeline, or nil
	EventsOnly bool          // there is no metrics pipeline, so no points are made

	History *history.History    // if set, is given each report, and kept in the store
	Publish func(*lag.Report)   // if set, is given each finished report, to keep and read from any goroutine
	Expose  func(series.Scrape) // the same, for /metrics
}

// EnabledMetrics returns the metrics that are switched on.
func (s Settings) EnabledMetrics() []*series.Metric {
	return series.WithLinks(series.Metrics(s.Metrics, s.Alias, s.Selection.Shard), s.ExternalURL)
}

// A Scraper is what the Collector calls in each interval. Scrapes must not overlap.
type Scraper struct {
	set      otelreceiver.Settings
	settings Settings
	client   *kafka.Client
	engine   *engine.Engine
	emitter  *emitter
	next     consumer.Metrics // nil until [Scraper.Through]
	counts   *receiverhelper.ObsReport
	failures int64
	events   *eventQueue
	faultLog faultLog
	store    *store
	started  time.Time
	cluster  string // its id
	stopEnds func()
}

// NewScraper returns a scraper that connects in its first scrape, so that Kafka being down is never a failed start.
func NewScraper(set otelreceiver.Settings, s Settings) *Scraper {
	set.Logger = printing(set.Logger)
	scraper := &Scraper{
		set:      set,
		settings: s,
		client:   kafka.NewClient(s.Kafka, s.Clock),
		emitter:  newEmitter(set, s),
		faultLog: faultLog{logger: set.Logger},
		store:    newStore(set.Logger, s),
		started:  s.Clock().Wall,
		stopEnds: func() {},
	}
	scraper.engine = engine.New(engine.Settings{
		Interval: s.Interval, Selection: s.Selection, InspectRecords: s.InspectRecords, Needs: needsOf(s), Clock: s.Clock,
		Recall: scraper.recall,
	})
	return scraper
}

// recall gives the engine the habits of the groups of which the store knows less, and returns the store's others.
func (s *Scraper) recall(cluster string) engine.State {
	stored := s.recallHistory(s.store.recall(cluster))
	if s.settings.Habits == nil {
		return stored
	}
	habits, stored, err := s.settings.Habits.Beside(stored)
	if err != nil {
		s.set.Logger.Error("Cannot read habits_file", zap.Error(err))
	}
	s.engine.Recall(cluster, habits)
	return stored
}

// Start keeps the host, to report the component's status to, starts to open the store, and starts to deliver events.
func (s *Scraper) Start(_ context.Context, host component.Host) (err error) {
	if err := s.startCounts(); err != nil {
		return err
	}
	s.faultLog.host = host
	if err = s.store.start(s.set, s.settings, host); err == nil && s.settings.Events != nil {
		// An incident is saved before its event goes out, so that no restart opens it a second time.
		s.events, err = startEventQueue(s.set, s.settings, s.store.awaitSave)
	}
	return err
}

// Shutdown saves what was learned and closes the connections. No scrape may be running.
func (s *Scraper) Shutdown(context.Context) error {
	s.stopEnds()
	s.client.Close()
	s.events.stop()
	s.events = nil
	s.store.stop(s.encodeState)
	return nil
}

// ScrapeMetrics returns all that could be read. Faults come as a partial error, since any other kind makes the
// Collector drop the points that say what is wrong. A scrape that is cancelled returns nothing and ends no series.
func (s *Scraper) ScrapeMetrics(ctx context.Context) (pmetric.Metrics, error) {
	s.stopEnds()
	if state, loaded := s.store.take(); loaded { // it came too late for the scrape that reached the cluster
		s.engine.Recall(s.store.cluster, s.recallHistory(state))
	}
	began, session := time.Now(), s.client.Begin(s.settings.Timeout)
	report := s.engine.Scrape(ctx, session)
	if errors.Is(ctx.Err(), context.Canceled) {
		return pmetric.NewMetrics(), ctx.Err()
	}
	s.stopEnds = s.scheduleEnds()
	if s.cluster != "" && report.ClusterID != s.cluster {
		s.faultLog.logger.Warn("The addresses in brokers now lead to another cluster, so all history is dropped",
			zap.String("old_cluster_id", s.cluster), zap.String("cluster_id", report.ClusterID))
	}
	s.cluster = report.ClusterID
	s.store.describe(report)
	if s.settings.History != nil {
		s.settings.History.Add(report, s.settings.Clock(), s.engine.Remembers)
	}
	if s.settings.Publish != nil {
		s.settings.Publish(report)
	}
	if len(report.Faults) > 0 {
		s.failures++
	}
	scrape := series.Scrape{Report: report, Started: s.started, Failures: s.failures, Took: time.Since(began)}
	if s.settings.Expose != nil {
		s.settings.Expose(scrape)
	}
	s.faultLog.update(report.Faults, session.Heard)
	logEvents(s.faultLog.logger, report.Told)
	s.store.save(s.encodeState, slices.ContainsFunc(report.Told, func(e lag.Event) bool { return e.Incident != nil }))
	s.events.add(report.Told)
	if s.settings.EventsOnly {
		return pmetric.NewMetrics(), nil
	}
	metrics := s.emitter.emit(&scrape, s.settings.Clock().Wall, s.pacedSender(ctx, report.RowCount(), s.settings.Interval-time.Since(began)))
	if len(report.Faults) == 0 {
		return metrics, nil
	}
	unknown := 0
	for row := range report.Rows() {
		if row.Status == lag.Unknown {
			unknown++
		}
	}
	return metrics, scrapererror.NewPartialScrapeError(summary(report.Faults), max(unknown, 1))
}
