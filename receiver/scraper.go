// Package receiver runs one scrape from top to bottom, and turns its report into OTLP points. It serves the factory
// in the module's root, which is what a collector imports.
package receiver

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/scraper/scrapererror"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/health"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/scale"
)

// Settings are a configuration that has been checked and has its defaults filled in.
type Settings struct {
	Alias             string
	Interval, Timeout time.Duration
	Kafka             kafka.Settings
	Selection         lag.Selection
	InspectRecords    bool
	Metrics           metadata.MetricsBuilderConfig
	Clock             lag.Clock // for windows, rates and time lags; the timeout runs on real time

	Publish func(*lag.Report) // if set, is given each finished report, to keep and read from any goroutine
}

// A Scraper reads one cluster. Scrapes must not overlap.
type Scraper struct {
	settings Settings
	needs    needs
	client   *kafka.Client

	roster  *lag.Roster
	logs    lag.Logs
	ages    ages
	monitor *health.Monitor
	advisor scale.Advisor

	emitter   *emitter
	incidents incidents
}

// NewScraper returns a scraper that connects in its first scrape, so that Kafka being down is never a failed start.
func NewScraper(set otelreceiver.Settings, s Settings) *Scraper {
	return &Scraper{
		settings:  s,
		needs:     needsOf(s),
		client:    kafka.NewClient(s.Kafka, s.Clock),
		roster:    lag.NewRoster(s.Selection),
		logs:      lag.Logs{},
		ages:      ages{},
		monitor:   health.NewMonitor(s.Interval, s.Selection.Default.StallAfter),
		emitter:   newEmitter(set, s),
		incidents: incidents{logger: set.Logger},
	}
}

// Start keeps the host, to report the component's status to.
func (s *Scraper) Start(_ context.Context, host component.Host) error {
	s.incidents.host = host
	return nil
}

// Shutdown closes the connections. No scrape may be running.
func (s *Scraper) Shutdown(context.Context) error {
	s.client.Close()
	return nil
}

// ScrapeMetrics returns all that could be read. Faults come as a partial error, since any other kind makes the
// Collector drop the points that say what is wrong. A scrape that is cancelled returns nothing and ends no series.
func (s *Scraper) ScrapeMetrics(ctx context.Context) (pmetric.Metrics, error) {
	began, session := time.Now(), s.client.Begin(s.settings.Timeout)
	report := s.scrape(ctx, session)
	if errors.Is(ctx.Err(), context.Canceled) {
		return pmetric.NewMetrics(), ctx.Err()
	}
	if s.settings.Publish != nil {
		s.settings.Publish(report)
	}
	s.incidents.update(report.Faults, session.Heard)
	metrics := s.emitter.emit(report, s.settings.Clock().Wall, time.Since(began))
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

func (s *Scraper) scrape(ctx context.Context, session *kafka.Session) *lag.Report {
	session.StartEarly(ctx, s.roster.Reported(), s.ages.early(s.settings.Clock().Wall))

	var listing lag.Listing
	layout := session.Topics(ctx, s.roster.ListedTopics())
	topics, up := layout.Get()
	if up {
		listing = session.ListGroups(ctx)
	}
	report := s.roster.Update(layout, listing, func(groups []string) map[string]lag.Group {
		if !up {
			return nil
		}
		return session.Groups(ctx, groups)
	})
	now := s.settings.Clock().Steady // rates divide by the time between two readings of the commits

	var retention func() map[string]time.Duration
	if up {
		if s.needs.retention {
			retention = session.Retention(ctx, report.Topics)
		}
		session.Offsets(ctx, report.Topics)
	}
	s.logs.Update(report.Topics)
	s.roster.Measure(report, s.logs)
	s.ages.see(s.logs)

	if up {
		s.ages.learn(s.logs, session.EarlyHits())
		s.measureTimes(ctx, session, report)
		if s.settings.InspectRecords && s.skipMarkers(ctx, session, now, report, topics) {
			s.measureTimes(ctx, session, report)
		}
	}
	if retention != nil {
		report.SetRetention(retention())
	}
	s.monitor.Judge(now, report)
	s.advisor.Advise(now, report)
	report.Faults = append(session.End(), report.Faults...)
	return report
}
