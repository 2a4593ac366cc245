package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A SavedTopic is how records came to one topic, and what was made of it.
type SavedTopic struct {
	tracker.SavedWatch
	Judgment verdict.TopicJudgment `json:"judgment,omitzero"`
}

func (e *Engine) saveTopics() (saved []SavedTopic) {
	for _, w := range e.tracker.SaveWatches() {
		saved = append(saved, SavedTopic{w, e.topicJudge.Saved(w.Name)})
	}
	return saved
}

// recallTopics takes up the topics of which the engine knows less, and those whose incident it does not know.
func (e *Engine) recallTopics(saved []SavedTopic) {
	for _, t := range saved {
		open := t.Judgment.Incident != nil && e.topicJudge.Saved(t.Name).Incident == nil
		if e.tracker.RestoreWatch(t.SavedWatch, open, e.settings.Clock().Wall) && e.topicJudge.Saved(t.Name).Incident == nil {
			e.topicJudge.Restore(t.Name, t.Judgment)
		}
	}
}

// judgeTopics asks what the watched topics' verdicts need, and returns the reports on all topics and their events.
func (e *Engine) judgeTopics(ctx context.Context, session Session, up bool, now lag.Moment) ([]lag.TopicReport, []lag.Event) {
	watches, dropped := e.tracker.Watches()
	if up {
		e.readPasts(ctx, session)
	}
	if up && e.settings.InspectRecords {
		e.sampleMarkers(ctx, session, watches)
	}
	reports := topicReports(e.tracker.Topics())
	cluster := verdict.Cluster{Now: now, Window: e.settings.Selection.Default.StallAfter, Groups: e.tracker.Groups()}
	return reports, append(e.topicJudge.Dropped(dropped, now.Wall), e.topicJudge.Decide(watches, reports, cluster)...)
}

// markSilences tells the groups that have read all of a silent topic.
func markSilences(groups []lag.GroupReport, topics []lag.TopicReport) {
	var silences map[string]*lag.Incident
	for i := range topics {
		if incident := topics[i].Incident; incident != nil && incident.Kind == lag.KindSilent {
			if silences == nil {
				silences = map[string]*lag.Incident{}
			}
			silences[topics[i].Name] = incident
		}
	}
	for g := 0; g < len(groups) && silences != nil; g++ {
		for i := range groups[g].Topics {
			t := &groups[g].Topics[i]
			if silences[t.Name] != nil && t.Partitions.AllOK() {
				t.Silence = silences[t.Name]
			}
		}
	}
}

// readPasts sends the lookups that tell the topics' rhythms, with what the groups have left of each broker's budget.
// A partition is sent no more of them in a quarter of a minute than a time lag's search may send it in a scrape.
func (e *Engine) readPasts(ctx context.Context, session Session) {
	searches := e.tracker.PastSearches(session.Compacted)
	if len(searches) == 0 {
		return
	}
	b := budgetOf(session)
	for rounds := maxRounds * lag.LookupsAtOnce * max(e.settings.Interval/(15*time.Second), 1); rounds > 0 && len(searches) > 0 && b.hasTime(); rounds-- {
		e.runSearches(ctx, session, searches)
		if !slices.ContainsFunc(slices.Collect(maps.Values(searches)), tracker.Search.Done) {
			return // every budget is spent
		}
		searches = e.tracker.PastSearches(session.Compacted)
	}
}

// sampleMarkers finds how much of a flood of dead letters is only transaction markers.
func (e *Engine) sampleMarkers(ctx context.Context, session Session, watches []*tracker.Watch) {
	var samples []tracker.Sample
	for _, w := range watches {
		if w.Judged && w.Letters() > 0 && e.topicJudge.Troubled(w.Name) {
			samples = append(samples, w.Samples()...)
		}
	}
	if len(samples) == 0 {
		return
	}
	byTopic := map[string][]lag.Fetch{}
	for _, s := range samples {
		for _, f := range s.Fetches {
			byTopic[f.Topic] = append(byTopic[f.Topic], f)
		}
	}
	fetches := map[lag.Partition]lag.Fetch{}
	for _, name := range session.Readable(ctx, slices.Collect(maps.Keys(byTopic))) {
		for _, f := range byTopic[name] {
			fetches[f.Partition] = f
		}
	}
	var mu sync.Mutex
	b, results := budgetOf(session), map[lag.Partition]lag.FetchResult{}
	session.OnLeaders(ctx, slices.Collect(maps.Keys(fetches)), func(ctx context.Context, leader string, partitions []lag.Partition) map[lag.Partition]error {
		for chunk := range slices.Chunk(partitions, tieredAtOnce) {
			if !b.hasTime() {
				break
			}
			request := make([]lag.Fetch, len(chunk))
			for i, p := range chunk {
				request[i] = fetches[p]
			}
			got, _ := session.Fetch(ctx, leader, request)
			mu.Lock()
			maps.Copy(results, got)
			mu.Unlock()
		}
		return nil // without a sample, offsets count as records
	})
	for _, s := range samples {
		s.Learn(results)
	}
}
