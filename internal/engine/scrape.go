// Package engine runs one scrape, from its questions to its report. Start reading at [Engine.Scrape].
// It knows nothing of the Collector, and of Kafka only a [Session].
package engine

import (
	"context"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/health"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/scale"
)

// Settings say what to report on, and how often scrapes come.
type Settings struct {
	Interval       time.Duration
	Selection      lag.Selection
	InspectRecords bool
	Needs          Needs
	Clock          lag.Clock
}

// Needs are the questions that only some outputs call for.
type Needs struct {
	TimeLags, TimeSpans, NewestAges, Retention bool
}

// An Engine makes a report of each scrape, and holds all that is remembered from one to the next.
type Engine struct {
	settings Settings

	roster  *lag.Roster
	logs    lag.Logs
	ages    age.Histories
	loads   lookupLoads
	monitor *health.Monitor
	advisor scale.Advisor
}

// New returns an engine that has seen nothing.
func New(s Settings) *Engine {
	return &Engine{
		settings: s,
		roster:   lag.NewRoster(s.Selection),
		logs:     lag.Logs{},
		ages:     age.Histories{},
		monitor:  health.NewMonitor(s.Interval, s.Selection.Default.StallAfter),
	}
}

// Scrape is one scrape, from top to bottom. While the cluster is not up, it asks nothing more and takes the other steps
// all the same: what was known becomes unknown, and the stall clocks run on.
func (e *Engine) Scrape(ctx context.Context, session Session) *lag.Report {
	// What the last scrape needed goes out at once, which saves the steps below a round trip.
	earlyHits := e.prefetch(ctx, session, e.roster.Reported())

	// 1. Which topics and groups there are.
	layout := session.Topics(ctx, e.roster.ListedTopics())
	topics, up := layout.Get()
	listing, askGroups := lag.Listing{}, func([]string) map[string]lag.Group { return nil }
	if up {
		listing, askGroups = session.ListGroups(ctx), func(names []string) map[string]lag.Group { return session.Groups(ctx, names) }
	}

	// 2. Commits and members.
	report := e.roster.Update(layout, listing, askGroups)
	now := e.settings.Clock().Monotonic // rates divide by the time between two readings of the commits

	// 3. Ends and starts, which give lag. Read before the commits, a fast consumer would pass the end.
	var retention func() map[string]time.Duration
	if up {
		wanted := map[string]lag.Topic{}
		for _, t := range report.Topics {
			wanted[t.Name] = lag.Topic{ID: t.ID, Partitions: len(t.Partitions)}
		}
		if e.settings.Needs.Retention {
			retention = session.Retention(ctx, wanted)
		}
		offsets := session.Offsets(ctx, wanted)
		for _, t := range report.Topics {
			copy(t.Partitions, offsets[t.Name])
		}
	}
	e.logs.Update(report.Topics)
	e.roster.Measure(report, e.logs)
	e.ages.See(e.logs)

	// 4. Time lag, which tells which commits to inspect; and once more for those that stood before markers.
	if up {
		e.ages.LearnEarly(e.logs, earlyHits())
		e.measureTimes(ctx, session, report)
		if e.settings.InspectRecords && e.skipMarkers(ctx, session, now, report, topics) {
			e.measureTimes(ctx, session, report)
		}
	}
	if retention != nil {
		report.SetRetention(retention())
	}

	// 5. Rates, statuses and replica counts.
	e.monitor.Judge(now, report)
	e.advisor.Advise(now, report)
	report.Faults = append(session.End(), report.Faults...)
	return report
}
