package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/config"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// TestTopics has 1,000 topics, each with eight days of records, that all fell silent an hour before the first scrape.
// So every rhythm is read at once, and no step of it can leap. The engine's clock skips the time between scrapes.
func TestTopics(t *testing.T) {
	const topics, groups, every, records = 1000, 10, 5 * time.Minute, 8 * 24 * 12
	s, now := newStage(t), lag.Moment{Wall: time.Now()}
	names := make([]string, topics)
	for i := range names {
		names[i] = fmt.Sprint("topic-", i)
	}
	for chunk := range slices.Chunk(names, 100) {
		s.createTopics(1, chunk...)
	}
	for _, name := range names {
		s.cluster.Produce(t, name, 0, kafkatest.Records{Count: records, At: now.Wall.Add(-time.Hour - (records-1)*every), Every: every})
	}
	s.commitAll(groups, func(group int) (offsets kadm.Offsets) {
		for i := group; i < topics; i += groups {
			offsets.AddOffset(names[i], 0, records, -1)
		}
		return offsets
	})

	scraper := func(watch bool) func() (*lag.Report, tally) {
		settings, err := config.EngineSettings(config.DefaultSelection(), interval)
		require.NoError(t, err)
		settings.Clock, settings.Needs = func() lag.Moment { return now }, engine.Needs{TimeLags: true, NewestAges: true, Retention: true, Topics: watch}
		client, e := kafka.NewClient(kafka.Settings{Brokers: s.link.addrs(), ClientID: "bench", DialTimeout: config.DefaultDialTimeout}, settings.Clock), engine.New(settings)
		t.Cleanup(client.Close)
		return func() (*lag.Report, tally) {
			now = now.Add(interval)
			s.link.take()
			report := e.Scrape(t.Context(), client.Begin(interval*4/5))
			return report, s.link.take()
		}
	}
	var (
		watching, unwatching = scraper(true), scraper(false)
		scrapes              int
		inAll, most          time.Duration
	)
	for silent := 0; silent < topics; scrapes++ {
		require.Less(t, scrapes, 200)
		report, traffic := watching()
		silent = len(slices.DeleteFunc(slices.Clone(report.Topics), func(t lag.TopicReport) bool { return t.Incident == nil }))
		for _, waited := range traffic.waited {
			inAll, most = inAll+waited[kmsg.ListOffsets], max(most, waited[kmsg.ListOffsets])
		}
	}
	_, with := watching()
	unwatching()
	unwatching()
	_, without := unwatching()
	newTable(t, "scrapes until all are silent", "ListOffsets, all brokers", "one broker's most in a scrape", "requests of a warm scrape", "without topics").
		add(fmt.Sprint(scrapes), inAll.Round(time.Second).String(), milliseconds(most), fmt.Sprint(with.requests), fmt.Sprint(without.requests))
	require.LessOrEqual(t, with.requests, without.requests)
}
