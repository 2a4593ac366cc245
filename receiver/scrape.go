package receiver

import (
	"context"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/age"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/health"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/scale"
)

// A Session answers the questions of one scrape, which must come in this order: each builds on those before it.
// internal/kafka has the real one, and documents them; the simulations have a model.
type Session interface {
	StartEarly(ctx context.Context, groups []string, probes map[lag.Partition]lag.Probe)
	Topics(ctx context.Context, listed []string) lag.Maybe[map[string]lag.Topic]
	ListGroups(ctx context.Context) lag.Listing
	Groups(ctx context.Context, names []string) map[string]lag.Group
	Retention(ctx context.Context, topics []lag.TopicReport) (wait func() map[string]time.Duration)
	Offsets(ctx context.Context, topics []lag.TopicReport)
	EarlyHits() []lag.EarlyHit
	Probe(ctx context.Context, searches map[lag.Partition]*age.Search)
	Inspect(ctx context.Context, logs lag.Logs)
	End() []lag.Fault
}

// A Reporter makes a report of each scrape, and holds all that is remembered from one to the next.
type Reporter struct {
	settings Settings
	needs    needs

	roster  *lag.Roster
	logs    lag.Logs
	ages    age.Histories
	monitor *health.Monitor
	advisor scale.Advisor
}

// NewReporter returns a reporter that has seen nothing.
func NewReporter(s Settings) *Reporter {
	return &Reporter{
		settings: s,
		needs:    needsOf(s),
		roster:   lag.NewRoster(s.Selection),
		logs:     lag.Logs{},
		ages:     age.Histories{},
		monitor:  health.NewMonitor(s.Interval, s.Selection.Default.StallAfter),
	}
}

// Scrape is one scrape, from top to bottom. While the cluster is not up, it asks nothing more and takes the other steps
// all the same: what was known becomes unknown, and the stall clocks run on.
func (r *Reporter) Scrape(ctx context.Context, session Session) *lag.Report {
	// What the last scrape needed goes out at once, which saves the steps below a round trip.
	session.StartEarly(ctx, r.roster.Reported(), r.ages.Early(r.settings.Clock().Wall))

	// 1. Which topics and groups there are.
	layout := session.Topics(ctx, r.roster.ListedTopics())
	topics, up := layout.Get()
	listing, askGroups := lag.Listing{}, func([]string) map[string]lag.Group { return nil }
	if up {
		listing, askGroups = session.ListGroups(ctx), func(names []string) map[string]lag.Group { return session.Groups(ctx, names) }
	}

	// 2. Commits and members.
	report := r.roster.Update(layout, listing, askGroups)
	now := r.settings.Clock().Steady // rates divide by the time between two readings of the commits

	// 3. Ends and starts, which give lag. Read before the commits, a fast consumer would pass the end.
	var retention func() map[string]time.Duration
	if up {
		if r.needs.retention {
			retention = session.Retention(ctx, report.Topics)
		}
		session.Offsets(ctx, report.Topics)
	}
	r.logs.Update(report.Topics)
	r.roster.Measure(report, r.logs)
	r.ages.See(r.logs)

	// 4. Time lag, which tells which commits to inspect; and once more for those that stood before markers.
	if up {
		r.ages.LearnEarly(r.logs, session.EarlyHits())
		r.measureTimes(ctx, session, report)
		if r.settings.InspectRecords && r.skipMarkers(ctx, session, now, report, topics) {
			r.measureTimes(ctx, session, report)
		}
	}
	if retention != nil {
		report.SetRetention(retention())
	}

	// 5. Rates, statuses and replica counts.
	r.monitor.Judge(now, report)
	r.advisor.Advise(now, report)
	report.Faults = append(session.End(), report.Faults...)
	return report
}
