package receiver_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestFiltersAndTheNamedGroupsThatBypassThem(t *testing.T) {
	s := newStage(t)
	for _, topic := range []string{"orders", "orders-retry", "clicks"} {
		s.topic(topic, 0)
		s.fill(topic, 10)
		for _, group := range []string{"app", "app-canary", "other", "named"} {
			s.commit(group, topic, 4)
		}
	}
	s.settings.Selection.Groups = lag.Filter{Match: s.pattern("app"), Exclude: regexp.MustCompile("canary")}
	s.settings.Selection.Topics = lag.Filter{Match: regexp.MustCompile("orders"), Exclude: regexp.MustCompile("-retry$")}

	r := s.scrape()
	r.has("lag", values{"app/orders/0": 6})
	r.has("members", values{"app": 0})
	s.after(interval).has("kafka.topic.produce_rate", values{"orders": 0})

	named := s.anotherReceiver()
	named.expect("named")
	named.scrape().has("lag", values{"app/orders/0": 6, "named/orders/0": 6, "named/orders-retry/0": 6, "named/clicks/0": 6})
}

func TestFirstEntryThatFitsSetsThePolicy(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	for _, group := range []string{"flink-urgent", "flink-nightly", "billing"} {
		s.commit(group, "orders", 4)
	}
	s.settings.Selection.Entries = []lag.Entry{
		{Name: s.prefix + "flink-urgent", Policy: lag.Policy{DelayTarget: 30 * time.Second, StallAfter: time.Minute}},
		{Match: s.pattern("flink-"), Policy: lag.Policy{DelayTarget: 15 * time.Minute, StallAfter: 15 * time.Minute}},
		{Match: s.pattern("flink-n"), Policy: lag.Policy{DelayTarget: time.Second, StallAfter: time.Minute}},
	}

	r := s.scrape()
	r.has("delay_target", values{"flink-urgent": 30, "flink-nightly": 900, "billing": 60})
	r.has("state", values{"flink-urgent/empty/classic/true": 1, "flink-nightly/empty/classic/true": 1, "billing/empty/classic/false": 1})
	s.after(2*time.Minute).has("status", values{"flink-urgent/orders/0/stopped": 1, "billing/orders/0/behind": 1})
	s.after(2*time.Minute).has("status", values{"flink-urgent/orders/0/stopped": 1, "billing/orders/0/stopped": 1})
	s.after(11*time.Minute).hasStatus("flink-nightly/orders/0", "stopped")
}

func TestListedTopicIsNeverUnsubscribed(t *testing.T) {
	s := newStage(t)
	s.topic("a", 0)
	s.topic("b", 0)
	s.fill("a", 10)
	s.commit("billing", "a", 4)
	s.join("billing", "b")
	s.expect("billing", "a")
	s.scrape()
	s.after(stallAfter).has("status", values{"billing/a/0/stopped": 1})
}

func TestListedTopicThatDoesNotExist(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	s.expect("billing", "orders", "typo")

	for scrapes := range 3 {
		r := s.attempt()
		r.failsWith("unknown_topic")
		r.has("lag", values{"billing/orders/0": 10})
		r.has("kafka.lag.scrape.failures", values{"": float64(scrapes + 1)})
	}
	require.False(t, s.cluster.HasTopic(t, s.prefix+"typo"))
}

func TestListedTopicIsNotCalledNonexistentWithoutAnAnswer(t *testing.T) {
	s := newFakeStage(t, "the answer is held back in the broker")
	s.settings.Timeout = 4 * time.Second
	s.expect("billing", "hidden")
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if request, ok := x.Request.(*kmsg.MetadataRequest); ok && len(request.Topics) > 0 {
			<-t.Context().Done()
		}
	})
	s.attempt()
	require.Equal(t, 1, s.logs.FilterMessageSnippet("it does not exist, or we may not describe it").Len())
}

func TestUncommittedFromLatest(t *testing.T) {
	s := newStage(t)
	s.settings.Selection.Default.Uncommitted = lag.FromLatest
	s.topic("orders", 0, 1)
	s.fill("orders", 100, 100)
	s.commit("billing", "orders", kafkatest.Skip, 40)
	s.scrape().has("lag", values{"billing/orders/0": 0, "billing/orders/1": 60})

	s.fill("orders", 7)
	s.after(interval).has("lag", values{"billing/orders/0": 7, "billing/orders/1": 60})
	s.after(stallAfter).hasStatus("billing/orders/0", "uncommitted")

	s.commit("billing", "orders", 50)
	s.after(interval).has("lag", values{"billing/orders/0": 57, "billing/orders/1": 60})
}

func TestGroupsPastMaxPartitionsAreLeftOut(t *testing.T) {
	s := newStage(t)
	s.settings.Selection.MaxPartitions = 5
	s.topic("orders", 0, 1)
	s.fill("orders", 10, 10)
	for _, group := range []string{"a", "b", "z"} {
		s.commit(group, "orders", 4, 4)
	}
	s.expect("z")

	for range 2 {
		r := s.attempt()
		r.failsWith("limit")
		r.has("lag_sum", values{"a/orders": 12, "z/orders": 12})
	}
	s.cluster.DeleteGroup(t, s.prefix+"a")
	s.after(interval).has("lag_sum", values{"b/orders": 12, "z/orders": 12})
}

func TestToleratedLagCountsAsCaughtUp(t *testing.T) {
	s := newStage(t)
	s.settings.Selection.Default.ToleratedLag = 2
	s.topic("orders", 0, 1)
	s.fill("orders", 10, 10)
	s.commit("billing", "orders", 8, 7)
	s.scrape()

	r := s.after(stallAfter)
	r.has("lag", values{"billing/orders/0": 2, "billing/orders/1": 3})
	r.has("lag_sum", values{"billing/orders": 5})
	r.has("status", values{"billing/orders/1/stopped": 1})
	r.has("drain_time", values{"billing/orders/0": 0, "billing/orders/1": day.Seconds()})
	require.Zero(t, r.value("time_lag", "billing/orders/0"))
	r.hasTimeLag("billing/orders/1", stallAfter)
}
