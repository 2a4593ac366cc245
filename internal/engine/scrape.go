// Package engine runs one scrape, from its questions to its report. Start reading at [Engine.Scrape].
// It knows nothing of the Collector, and of Kafka only a [Session].
package engine

import (
	"context"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/events"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// Settings say what to report on, and how often scrapes come.
type Settings struct {
	Interval       time.Duration
	Selection      lag.Selection
	InspectRecords bool
	Needs          Needs
	Clock          lag.Clock
	Resolution     time.Duration // of the records' timestamps, where a recording stands in for them

	Recall func(cluster string) State // if set, returns what was saved for a cluster that has just been reached
}

// Needs are the questions that only some outputs call for.
type Needs struct {
	TimeLags, TimeSpans, NewestAges, Retention bool
	Topics                                     bool // the verdicts on them
}

// An Engine makes a report of each scrape, and holds all that is remembered from one to the next.
type Engine struct {
	settings Settings

	reached    bool
	cluster    string // its id
	health     verdict.Health
	judge      verdict.Judge
	topicJudge verdict.TopicJudge
	tracker    *tracker.Tracker
	loads      lookupLoads
	blockers   map[lag.Partition]blocker
	limiter    events.Limiter
	recent     []lag.Event
	unpacked   []lag.PartitionLag // reused for each topic of a group
}

// New returns an engine that has seen nothing.
func New(s Settings) *Engine {
	return &Engine{settings: s, tracker: tracker.New(tracker.Settings{
		Interval: s.Interval, Selection: s.Selection, Resolution: s.Resolution,
		TimeLags: s.Needs.TimeLags, TimeSpans: s.Needs.TimeSpans, NewestAges: s.Needs.NewestAges || s.Needs.Topics, Watch: s.Needs.Topics,
	})}
}

// Scrape is one scrape, from top to bottom. While the cluster is not up, it asks nothing more and takes the other steps
// all the same: what was known becomes unknown.
func (e *Engine) Scrape(ctx context.Context, session Session) *lag.Report {
	began := e.settings.Clock()
	// What the last scrape needed goes out at once, which saves the steps below a round trip.
	session.Prefetch(ctx, e.groupNames())
	e.loads.startScrape()

	// 1. Which topics and groups there are.
	metadata := session.Topics(ctx, e.tracker.ListedTopics())
	up := metadata.IsKnown()
	var (
		listing lag.Listing
		dropped []lag.Event
	)
	if up {
		dropped = e.follow(session.ClusterID())
		listing = session.ListGroups(ctx)
	}

	// 2. Commits and members.
	admission := e.tracker.Admit(metadata, listing, began)
	for names := admission.Next(); len(names) > 0; names = admission.Next() {
		admission.Take(askGroups(ctx, session, metadata, names))
	}
	seen, overLimit := admission.End()
	now := e.settings.Clock() // rates divide by the time between two readings of the commits

	// 3. Ends and starts, which give lag. Read before the commits, a fast consumer would pass the end.
	retention := func() map[string]lag.Retention { return nil }
	var offsets map[string][]lag.Maybe[lag.Offsets]
	if up {
		topics := e.tracker.Metadata()
		e.tracker.SeeReplicas(func(short []string) map[string]int { return session.MinInSync(ctx, short) })
		if e.settings.Needs.Retention {
			retention = session.Retention(ctx, topics)
		}
		offsets = session.Offsets(ctx, topics)
	}
	e.tracker.Measure(offsets, metadata.Reason())
	e.tracker.SeeRetention(retention())

	// 4. Time lag, which tells which commits to inspect; and once more for those that stood before markers.
	// Then the timestamps that retention goes by.
	var unsettled int64
	if up {
		unsettled = e.measureTimes(ctx, session)
		if e.settings.InspectRecords && e.skipMarkers(ctx, session, now.Monotonic) {
			unsettled = e.measureTimes(ctx, session)
		}
		if e.settings.InspectRecords {
			e.runScans(ctx, session, e.tracker.LogsThatEndAPause())
		}
		if unscanned := e.tracker.Unscanned(now.Monotonic); len(unscanned) > 0 {
			e.tracker.SeeStable(now.Monotonic, session.StableOffsets(ctx, unscanned))
		}
	}
	if searches := e.tracker.ReadExpiries(); up && len(searches) > 0 {
		e.runSearches(ctx, session, searches)
		e.tracker.ReadExpiries()
	}

	// 5. Rates and stall clocks, and the verdicts and replica counts that follow from them.
	e.tracker.Observe(now)
	e.nameTransactions(ctx, session)
	groups, incidents, happened := e.decide(now, up)
	topics, ofTopics := e.judgeTopics(ctx, session, up, now)
	markSilences(groups, topics)
	happened = slices.Concat(dropped, happened, ofTopics)
	told := e.limiter.Pass(happened, now)
	e.recent = events.Recent(e.recent, told, now.Wall)
	up, faults := listing.Answered || anyKnown(offsets), append(session.End(), overLimit...)
	report := &lag.Report{
		Up: up, Incidents: incidents, ClusterID: e.cluster, Groups: groups, Topics: topics,
		Events: happened, Told: told, Recent: e.recent,
		Faults: faults, GroupsSeen: seen, Unsettled: unsettled, Duration: e.settings.Clock().Monotonic - began.Monotonic,
	}
	e.health.Next(report, now, e.settings.Selection.Default.StallAfter)
	return report
}

func anyKnown(offsets map[string][]lag.Maybe[lag.Offsets]) bool {
	for _, partitions := range offsets {
		if slices.ContainsFunc(partitions, lag.Maybe[lag.Offsets].IsKnown) {
			return true
		}
	}
	return false
}

func (e *Engine) groupNames() []string {
	names := make([]string, len(e.tracker.Groups()))
	for i, g := range e.tracker.Groups() {
		names[i] = g.Name
	}
	return names
}

// askGroups gives every group the cluster's reason if that is not up.
func askGroups(ctx context.Context, session Session, metadata lag.Maybe[map[string]lag.Topic], names []string) map[string]lag.Group {
	if metadata.IsKnown() {
		return session.Groups(ctx, names)
	}
	answers := make(map[string]lag.Group, len(names))
	for _, name := range names {
		answers[name] = lag.Group{Description: lag.UnknownFor[lag.Description](metadata.Reason()), Commits: lag.UnknownFor[lag.Commits](metadata.Reason())}
	}
	return answers
}

// measureTimes looks up what is not yet known of the records' ages, and counts the time lags that are left unsettled.
func (e *Engine) measureTimes(ctx context.Context, session Session) int64 {
	e.runSearches(ctx, session, e.tracker.ReadTimes())
	return e.tracker.FinishTimes()
}

// skipMarkers reports whether it moved any backlog's oldest record.
func (e *Engine) skipMarkers(ctx context.Context, session Session, now time.Duration) (moved bool) {
	for sampling := true; ; sampling = false {
		logs, more := e.tracker.LogsToScan(now, sampling)
		e.runScans(ctx, session, logs)
		if moved = e.tracker.SkipMarkers(logs) || moved; !more {
			return moved
		}
	}
}
