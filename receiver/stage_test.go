package receiver_test

import (
	"context"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
	"github.com/kafkalagreceiver/kafkalagreceiver/receiver"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

// The receiver's defaults.
const (
	interval    = 15 * time.Second
	delayTarget = time.Minute
	stallAfter  = 3 * time.Minute
	tolerance   = delayTarget / 6

	day = 24 * time.Hour
)

// A stage is a cluster, a manual clock and a receiver, which starts at the first scrape. Until then its settings may be
// changed. Its methods take short names: the prefix that keeps tests apart is added here, and taken off in readings.
type stage struct {
	*testing.T
	cluster  *kafkatest.Cluster
	fake     *kafkatest.Fake // nil on real Kafka
	prefix   string
	clock    *clock
	settings receiver.Settings
	host     component.Host

	scraper *receiver.Scraper
	logs    *observer.ObservedLogs
	last    reading
}

// newStage is for a parallel test.
func newStage(t *testing.T) *stage {
	t.Parallel()
	return newSoloStage(t)
}

// newSoloStage is for a test that harms the shared cluster, measures the whole process, or has a timeout so short that
// a test with millions of records could starve it.
func newSoloStage(t *testing.T) *stage {
	if kafkatest.Real() {
		return stageOn(t, kafkatest.New(t))
	}
	return newFakeStage(t, "")
}

func newFakeStage(t *testing.T, reason string) *stage {
	fake := kafkatest.NewFake(t, reason)
	s := stageOn(t, fake.Cluster)
	s.fake = fake
	return s
}

func stageOn(t *testing.T, cluster *kafkatest.Cluster) *stage {
	s := &stage{T: t, cluster: cluster, prefix: kafkatest.Prefix(), host: componenttest.NewNopHost()}
	s.clock = &clock{moment: lag.Moment{Wall: time.Now().Truncate(time.Second)}}
	s.settings = receiver.Settings{
		Alias:    "test",
		Interval: interval,
		Timeout:  time.Minute,
		Kafka:    kafka.Settings{Brokers: cluster.Addrs(), ClientID: "under-test", DialTimeout: 10 * time.Second},
		Selection: lag.Selection{
			Groups:        lag.Filter{Match: s.pattern("")},
			Topics:        lag.Filter{Match: regexp.MustCompile(`^(_?[^_].*)?` + s.prefix)}, // other tests have dead-letter topics
			Default:       lag.Policy{DelayTarget: delayTarget, StallAfter: stallAfter},
			MaxPartitions: 500_000,
		},
		InspectRecords: true,
		Metrics:        metadata.NewDefaultMetricsBuilderConfig(),
		Clock:          s.clock.read,
	}
	return s
}

// anotherReceiver returns the same stage with a receiver that has not started.
func (s *stage) anotherReceiver() *stage {
	other := *s
	other.scraper, other.last = nil, reading{}
	return &other
}

func (s *stage) start() {
	set := receivertest.NewNopSettings(metadata.Type)
	core, logs := observer.New(zap.InfoLevel)
	set.Logger, s.logs = zap.New(core), logs
	scraper := receiver.NewScraper(set, s.settings)
	require.NoError(s, scraper.Start(s.Context(), s.host))
	s.Cleanup(func() { require.NoError(s, scraper.Shutdown(context.Background())) })
	s.scraper = scraper
}

// attempt scrapes, and lets the scrape fail.
func (s *stage) attempt() reading {
	s.Helper()
	return s.attemptWhile(nil)
}

// attemptWhile calls meanwhile again and again for as long as the scrape takes.
func (s *stage) attemptWhile(meanwhile func()) reading {
	s.Helper()
	if s.scraper == nil {
		s.start()
	}
	r := reading{T: s.T, elapsed: s.elapsed()}
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.metrics, r.err = s.scraper.ScrapeMetrics(s.Context())
	}()
	for meanwhile != nil {
		select {
		case <-done:
			meanwhile = nil
		default:
			meanwhile()
		}
	}
	<-done
	r.parse(s.prefix, s.settings.Alias)
	r.checkHealth()
	r.checkEndings(s.last)
	s.last = r
	return r
}

// scrape scrapes, and expects no error.
func (s *stage) scrape() reading {
	s.Helper()
	r := s.attempt()
	require.NoError(s, r.err, "at %s", r.elapsed)
	return r
}

// after lets time pass and then scrapes.
func (s *stage) after(d time.Duration) reading {
	s.Helper()
	s.clock.pass(d)
	return s.scrape()
}

// everyInterval moves the clock on by intervals, and calls step at the end of each.
func (s *stage) everyInterval(span time.Duration, step func()) {
	for range span / interval {
		s.clock.pass(interval)
		step()
	}
}

func (s *stage) now() time.Time                { return s.clock.read().Wall }
func (s *stage) ago(d time.Duration) time.Time { return s.now().Add(-d) }
func (s *stage) elapsed() time.Duration        { return s.clock.read().Monotonic }
func (s *stage) seconds() int64                { return int64(s.elapsed() / time.Second) }

func (s *stage) pattern(rest string) *regexp.Regexp { return regexp.MustCompile("^" + s.prefix + rest) }

func (s *stage) names(short []string) []string {
	var full []string
	for _, name := range short {
		full = append(full, s.prefix+name)
	}
	return full
}

// expect adds a groups entry by name.
func (s *stage) expect(group string, topics ...string) {
	s.settings.Selection.Entries = append(s.settings.Selection.Entries,
		lag.Entry{Name: s.prefix + group, Topics: s.names(topics), Policy: s.settings.Selection.Default})
}

// topic creates a topic with one partition on each of the brokers.
func (s *stage) topic(name string, leaders ...int32) {
	s.Helper()
	s.cluster.CreateTopic(s, s.prefix+name, leaders...)
}

// fill appends that many records, stamped now, to partitions 0, 1 and so on.
func (s *stage) fill(topic string, counts ...int) {
	s.Helper()
	for partition, count := range counts {
		s.produce(topic, int32(partition), kafkatest.Records{Count: count, At: s.now(), Compress: true})
	}
}

// flow appends what a steady producer wrote to a partition in the span that ends now.
func (s *stage) flow(topic string, partition int32, perSecond int, span time.Duration) {
	s.Helper()
	every := time.Second / time.Duration(perSecond)
	s.produce(topic, partition, kafkatest.Records{Count: int(span / every), At: s.ago(span - every), Every: every})
}

func (s *stage) produce(topic string, partition int32, records kafkatest.Records) {
	s.Helper()
	s.cluster.Produce(s, s.prefix+topic, partition, records)
}

// begin opens a transaction of that many records, stamped now.
func (s *stage) begin(topic string, partition int32, count int) *kafkatest.Transaction {
	s.Helper()
	return s.cluster.Begin(s, s.prefix+topic, partition, kafkatest.Records{Count: count, At: s.now()})
}

func (s *stage) deleteRecords(topic string, partition int32, start int64) {
	s.Helper()
	s.cluster.DeleteRecords(s, s.prefix+topic, partition, start)
}

// commit commits for a group with no members.
func (s *stage) commit(group, topic string, offsets ...int64) {
	s.Helper()
	s.cluster.Commit(s, s.prefix+group, s.prefix+topic, offsets...)
}

// groupOn returns the name of a group that the broker coordinates.
func (s *stage) groupOn(broker int32) string {
	s.Helper()
	return s.cluster.GroupOn(s, s.prefix+"g", broker)[len(s.prefix):]
}

type member struct {
	*kafkatest.Member
	stage *stage
	topic string
}

func (s *stage) join(group, topic string) member {
	s.Helper()
	return s.joinBy(kafkatest.Classic, group, topic)
}

func (s *stage) joinBy(protocol kafkatest.Protocol, group, topic string) member {
	s.Helper()
	return member{s.cluster.Join(s, protocol, s.prefix+group, s.prefix+topic), s, topic}
}

func (m member) commit(offsets ...int64) {
	m.stage.Helper()
	m.Commit(m.stage, m.stage.prefix+m.topic, offsets...)
}

type clock struct {
	mu     sync.Mutex
	moment lag.Moment
}

func (c *clock) read() lag.Moment {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.moment
}

func (c *clock) pass(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.moment = c.moment.Add(d)
}

func (c *clock) stepWall(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.moment.Wall = c.moment.Wall.Add(d)
}
