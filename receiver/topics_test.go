package receiver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A topicStage scrapes once a minute, and its group billing reads to the end of each topic that it is given.
type topicStage struct {
	*stage
	report *lag.Report
}

func newTopicStage(s *stage) *topicStage {
	ts := &topicStage{stage: s}
	s.settings.Interval, s.settings.Publish = time.Minute, func(r *lag.Report) { ts.report = r }
	return ts
}

// past appends a record every 20 s between two times before now.
func (s *topicStage) past(topic string, partition int32, from, to time.Duration) {
	s.Helper()
	const every = 20 * time.Second
	s.produce(topic, partition, kafkatest.Records{Count: int((from-to)/every) + 1, At: s.ago(from), Every: every})
}

func (s *topicStage) catchUp(topic string, partitions int32) {
	s.Helper()
	ends := make([]int64, partitions)
	for i := range partitions {
		ends[i] = s.cluster.End(s, s.prefix+topic, i)
	}
	s.commit("billing", topic, ends...)
}

// minutes scrapes after each, and returns the topics' incidents at the end.
func (s *topicStage) minutes(n int, meanwhile func()) values {
	s.Helper()
	for range n {
		if s.clock.pass(time.Minute); meanwhile != nil {
			meanwhile()
		}
		s.scrape()
	}
	return s.last.live["kafka.topic.incident"]
}

func (s *topicStage) summary(topic string) string {
	s.Helper()
	at := slices.IndexFunc(s.report.Topics, func(t lag.TopicReport) bool {
		return strings.TrimPrefix(t.Name, s.prefix) == topic && t.Incident != nil
	})
	require.GreaterOrEqual(s, at, 0, "%s has no incident", topic)
	return strings.ReplaceAll(s.report.Topics[at].Incident.Summary, s.prefix, "")
}

func TestTheProducerOfABusyTopicDies(t *testing.T) {
	s := newTopicStage(newStage(t))
	s.topic("orders", 0, 1)
	s.past("orders", 0, 2*day, 0)
	s.past("orders", 1, 2*day, 0)
	write := func() {
		s.fill("orders", 3, 3)
		s.catchUp("orders", 2)
	}
	require.Empty(t, s.minutes(3, write))
	s.last.has("kafka.topic.severity", values{"orders": 0})
	died := s.now().UTC()

	require.Empty(t, s.minutes(15, nil))
	require.Equal(t, values{"orders/silent/1": 1}, s.minutes(1, nil))
	s.last.has("kafka.topic.severity", values{"orders": 1})
	s.last.has("severity", values{"billing": 0})
	require.Regexp(t, died.Format("15:04")+`.* UTC, which is 16m ago.*read by group "billing"`, s.summary("orders"))
	require.Equal(t, 1, s.logs.FilterFieldKey("topic").FilterMessageSnippet("has an incident, silent").Len())

	s.begin("orders", 0, 5).Abort(t)
	require.NotEmpty(t, s.minutes(1, nil), "aborted records and their marker end no silence")
	require.Empty(t, s.minutes(1, write))
}

func TestRhythmsAreReadFromTheLog(t *testing.T) {
	s := newTopicStage(newStage(t))
	keep := map[string]string{"retention.ms": "-1"}
	for _, topic := range []string{"busy", "nights", "batch", "empty", "short", "seconds", "unstamped"} {
		s.cluster.CreateTopicWith(t, s.prefix+topic, keep, []int32{0})
	}
	s.cluster.CreateTopicWith(t, s.prefix+"compacted", map[string]string{"cleanup.policy": "compact"}, []int32{0})

	s.past("busy", 0, 8*day, time.Hour)
	// Both have been quiet for over two days, as they were a week ago.
	for ago := 14 * day; ago >= 2*day; ago -= day {
		if ago != 7*day && ago != 8*day {
			s.past("nights", 0, ago+13*time.Hour, ago+3*time.Hour)
		}
	}
	for ago := 8 * day; ago >= 0; ago -= day {
		s.past("batch", 0, ago+20*time.Hour+5*time.Minute, ago+20*time.Hour)
	}
	s.past("short", 0, 2*day, time.Hour)
	s.deleteRecords("short", 0, s.cluster.End(t, s.prefix+"short", 0)-500)
	s.produce("seconds", 0, kafkatest.Records{Count: 5000, At: time.UnixMilli(s.ago(day).Unix()), Every: 15 * time.Millisecond})
	s.produce("unstamped", 0, kafkatest.Records{Count: 5000, At: kafkatest.NoTimestamp})
	s.produce("compacted", 0, kafkatest.Records{Count: 4000, At: s.ago(day), Every: 20 * time.Second, Key: []byte("k")})
	fine := values{"nights": 0, "batch": 0, "empty": 0, "short": 0, "seconds": 0, "unstamped": 0, "compacted": 0, "busy": 1}
	for topic := range fine {
		s.catchUp(topic, 1)
	}

	require.NotContains(t, s.scrape().live["kafka.topic.severity"], "busy", "it is not known to be fine")
	require.Equal(t, values{"busy/silent/1": 1}, s.minutes(6, nil))
	require.Contains(t, s.summary("busy"), "1h6m ago")
	s.minutes(14, nil)
	s.last.has("kafka.topic.severity", fine)
}

func TestAConsumerSendsEveryRecordToADeadLetterTopic(t *testing.T) {
	t.Parallel()
	for _, form := range []string{"%s.DLT", "%s-dlt", "%s.dlq", "%s_dlq", "dlq.%s"} {
		t.Run(form, func(t *testing.T) {
			s := newTopicStage(newStage(t))
			s.topic("orders", 0)
			name := fmt.Sprintf(form, s.prefix+"orders")
			s.cluster.CreateTopic(t, name, 1)
			defer s.cluster.DeleteTopic(t, name)
			s.cluster.Produce(t, name, 0, kafkatest.Records{Count: 10_000, At: s.ago(3 * day)})
			s.cluster.Produce(t, name, 0, kafkatest.Records{Count: 8, At: s.ago(2 * day), Every: 6 * time.Hour})
			work := func(failures int) func() {
				return func() {
					s.fill("orders", 100)
					s.catchUp("orders", 1)
					s.cluster.Produce(t, name, 0, kafkatest.Records{Count: failures, At: s.now()})
				}
			}
			s.minutes(1, work(0))
			s.minutes(1, work(3))
			require.Empty(t, s.minutes(3, work(0)))
			short := strings.TrimPrefix(name, s.prefix)
			s.last.has("kafka.topic.severity", values{"orders": 0, short: 0})

			require.Equal(t, values{short + "/dead_letters/1": 1}, s.minutes(3, work(100)))
			s.last.has("lag", values{"billing/orders/0": 0})
			require.Regexp(t, `has got 300 records since .*, which is 100% of what "orders" got in that time.*; "orders" is read by group "billing"`, s.summary(short))
			require.Empty(t, s.minutes(11, nil))
		})
	}
}

func TestSpringKafkasRecovererSetsEveryRecordAside(t *testing.T) {
	kafkatest.RealOnly(t, "it runs a Java program")
	s := newTopicStage(newStage(t))
	s.topic("orders", 0)
	s.topic("orders-dlt", 1)
	defer s.cluster.DeleteTopic(t, s.prefix+"orders-dlt")
	s.commit("billing", "orders", 0)
	s.scrape().has("kafka.topic.severity", values{"orders": 0, "orders-dlt": 0})

	kafkatest.StartJava(t, "-cp", kafkatest.ClassPath(t, "testdata/spring/pom.xml"), "testdata/spring/Failing.java", s.cluster.Addrs()[0], s.prefix+"billing", s.prefix+"orders")
	var sent int64
	require.Equal(t, values{"orders-dlt/dead_letters/1": 1}, s.minutes(3, func() {
		s.fill("orders", 20)
		sent += 20
		s.cluster.AwaitCommit(t, s.prefix+"billing", s.prefix+"orders", 0, sent)
	}))
	s.last.has("lag", values{"billing/orders/0": 0})
	s.last.has("severity", values{"billing": 0})
	require.Regexp(t, `has got 60 records since .*, which is 100% of what "orders" got in that time; "orders" is read by group "billing"`, s.summary("orders-dlt"))
}

func TestMarkersAreNoDeadLetters(t *testing.T) {
	s := newTopicStage(newStage(t))
	for _, topic := range []string{"committed.dlq", "aborted.dlq"} {
		s.topic(topic, 0)
		defer s.cluster.DeleteTopic(t, s.prefix+topic)
	}
	s.scrape()
	for range 3 {
		s.begin("committed.dlq", 0, 4).Commit(t)
		s.begin("aborted.dlq", 0, 4).Abort(t)
	}
	require.Equal(t, values{"committed.dlq/dead_letters/1": 1}, s.minutes(3, nil))
	require.Contains(t, s.summary("committed.dlq"), "has got about 12 records")
}

func TestWatchedTopicsAddNoRequestToAWarmScrape(t *testing.T) {
	t.Parallel()
	s := newTopicStage(newFakeStage(t, "the requests are counted in the broker"))
	const topics = 12
	for i := range topics { // a third each are busy, quiet and dead-letter topics
		name := fmt.Sprint("t", i, []string{"", "", ".dlq"}[i%3])
		s.topic(name, 0, 1, 2)
		if s.past(name, 0, 3*time.Hour, time.Hour); i%3 < 2 {
			s.catchUp(name, 3)
		}
	}
	write := func() {
		for i := 0; i < topics; i += 3 {
			s.fill(fmt.Sprint("t", i), 5, 5, 5)
			s.catchUp(fmt.Sprint("t", i), 3)
		}
	}
	without := s.anotherReceiver()
	without.settings.Publish = nil
	without.settings.Metrics.Metrics.KafkaTopicSeverity.Enabled, without.settings.Metrics.Metrics.KafkaTopicIncident.Enabled = false, false
	requests := s.countRequests()
	for minute := range 8 {
		s.clock.pass(time.Minute)
		write()
		requests()
		without.scrape()
		want := requests()
		if s.scrape(); minute > 1 {
			require.Equal(t, want, requests())
		}
	}
	require.Len(t, s.last.live["kafka.topic.incident"], topics/3)
}
