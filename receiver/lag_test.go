package receiver_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestLagIsEndMinusCommit(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 1, 2)
	s.fill("orders", 100, 100, 100)
	s.commit("billing", "orders", 10, 20, 30)

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 90, "billing/orders/1": 80, "billing/orders/2": 70})
	r.has("lag_sum", values{"billing/orders": 240})
	r.has("lag_max", values{"billing/orders": 90})
	r.has("kafka.lag.up", values{"": 1})
	r.has("kafka.lag.scrape.groups", values{"": 1})
	r.has("kafka.lag.scrape.failures", values{"": 0})
}

func TestLagAtLargeOffsets(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 1, 2)
	s.fill("orders", 8_842_104, 8_901_883, 8_841_290)
	s.commit("billing", "orders", 8_842_019, 8_839_472, 8_841_203)

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 85, "billing/orders/1": 62_411, "billing/orders/2": 87})
	r.has("lag_max", values{"billing/orders": 62_411})
}

func TestFastConsumerNeverPassesTheEnd(t *testing.T) {
	s := newStage(t)
	s.settings.Metrics.Metrics.KafkaConsumerGroupOffset.Enabled = true
	s.settings.Metrics.Metrics.KafkaPartitionCurrentOffset.Enabled = true
	s.topic("orders", 0)
	consumed := make(chan struct{})
	if s.fake != nil { // every answer is at least one record out of date when it arrives
		s.fake.Intercept(func(kafkatest.Exchange) { _, _ = <-consumed, <-consumed })
		defer close(consumed)
	}
	var end int64
	consume := func() {
		end++
		s.fill("orders", 1)
		s.commit("billing", "orders", end)
		select {
		case consumed <- struct{}{}:
		default:
		}
	}
	consume()

	for range 10 {
		r := s.attemptWhile(consume)
		require.NoError(t, r.err)
		// Lag is never shown below 0, so only the offsets can tell whether they were read in the wrong order.
		require.InDelta(t, r.value("kafka.partition.current_offset", "orders/0")-r.value("offset", "billing/orders/0"), r.value("lag", "billing/orders/0"), 0)
		r.lacks("status")
	}
}

func TestUncommittedPartitionCountsFromTheStart(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 1)
	s.fill("orders", 100, 100)
	s.commit("billing", "orders", kafkatest.Skip, 40)

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 100, "billing/orders/1": 60})
	r.has("lag_sum", values{"billing/orders": 160})
}

func TestMemberThatNeverCommitted(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 500)
	s.join("billing", "orders")

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 500})
	r.has("members", values{"billing": 1})
	r.has("state", values{"billing/stable/classic/false": 1})
	s.after(stallAfter).hasStatus("billing/orders/0", "uncommitted")

	s.deleteRecords("orders", 0, 500)
	for range 2 {
		r = s.after(interval)
		r.has("lag", values{"billing/orders/0": 0})
		r.lacks("lost", "status")
	}
}

func TestNamedGroupThatKafkaHasNeverHeardOf(t *testing.T) {
	s := newStage(t)
	s.topic("chat", 0)
	s.fill("chat", 30)
	s.expect("persister", "chat")

	r := s.scrape()
	r.has("lag", values{"persister/chat/0": 30})
	r.has("state", values{"persister/missing/unknown/true": 1})
	r.has("members", values{"persister": 0})
	r.has("kafka.lag.scrape.groups", values{"": 0})

	s.join("persister", "chat").commit(10)
	r = s.after(interval)
	r.has("lag", values{"persister/chat/0": 20})
	r.has("state", values{"persister/stable/classic/true": 1})
}

func TestAddedPartitionsAreReported(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 40)
	s.scrape()

	s.cluster.AddPartition(t, s.prefix+"orders")
	s.fill("orders", 0, 7)
	r := s.after(interval)
	r.has("lag", values{"billing/orders/0": 60, "billing/orders/1": 7})
	r.hasTimeLag("billing/orders/1", interval)
}

func TestGroupNamesStayText(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	want := values{}
	for i, group := range []string{`a "b" {c}`, "請求", "x\ny", "%s.*", "a/b", "A/B"} {
		s.commit(group, "orders", int64(i))
		want[group+"/orders/0"] = float64(100 - i)
	}
	s.scrape().has("lag", want)
}

// Protobuf strings must be UTF-8, and a backend refuses the whole request over one that is not.
func TestNamesThatAreNotUTF8(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "Kafka repairs such names itself")
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("bad\xff", "orders", 10)
	s.commit("good", "orders", 20)

	r := s.scrape()
	require.InDelta(t, 80, r.value("lag", "good/orders/0"), 0)
	for key := range r.live["lag"] {
		require.True(t, utf8.ValidString(key), "%q", key)
	}
}

func TestLastMemberLeft(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	m := s.join("billing", "orders")
	m.commit(10)
	m.Leave(t)
	s.fill("orders", 50)

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 50})
	r.has("members", values{"billing": 0})
	r.has("state", values{"billing/empty/classic/false": 1})
}

func TestCommitsWithoutJoining(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.everyInterval(2*stallAfter, func() {
		s.flow("orders", 0, 10, interval)
		s.commit("flink", "orders", 10*s.seconds()-7)
		r := s.scrape()
		r.has("lag", values{"flink/orders/0": 7})
		r.has("members", values{"flink": 0})
		r.lacks("status")
	})
}

func TestRecordsTakenByRetentionAreLostNotLag(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 10)
	s.deleteRecords("orders", 0, 60)

	s.scrape().has("lag", values{"billing/orders/0": 40})
	r := s.after(interval)
	r.has("lag", values{"billing/orders/0": 40})
	r.has("lost", values{"billing/orders/0": 50})
}

func TestPurgeRightAfterACommitLosesNothing(t *testing.T) {
	s := newStage(t)
	s.topic("repartition", 0)
	s.everyInterval(4*interval, func() {
		s.flow("repartition", 0, 10, interval)
		s.commit("streams", "repartition", 10*s.seconds()-20) // as read just before the next commit and its purge
		s.deleteRecords("repartition", 0, 10*s.seconds()-5)
		r := s.scrape()
		r.has("lag", values{"streams/repartition/0": 5})
		r.lacks("lost", "status")
	})
}

func TestCommitBeyondTheEndHidesNoLag(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 1)
	s.fill("orders", 0, 50)
	s.commit("billing", "orders", 100, 10)

	r := s.scrape()
	r.has("lag", values{"billing/orders/0": 0, "billing/orders/1": 40})
	r.has("lag_sum", values{"billing/orders": 40})
	r.lacks("status")
	s.after(interval).has("status", values{"billing/orders/0/ahead": 1})
}

// deleteTopic also waits for the group's commits on it to go, which Kafka sees to later.
func (s *stage) deleteTopic(topic, group string) {
	s.Helper()
	s.cluster.DeleteTopic(s, s.prefix+topic)
	kafkatest.Await(s, func(ctx context.Context) error {
		commits, err := s.cluster.Admin().FetchOffsets(ctx, s.prefix+group)
		if _, ok := commits[s.prefix+topic]; ok {
			return fmt.Errorf("%q still has commits on %q", group, topic)
		}
		return err
	})
}

func TestDeletedTopicEndsAndIsNotRecreated(t *testing.T) {
	s := newStage(t)
	for _, topic := range []string{"orders", "refunds"} {
		s.topic(topic, 0)
		s.fill(topic, 100)
		s.commit("billing", topic, 10)
	}
	s.scrape().has("lag", values{"billing/orders/0": 90, "billing/refunds/0": 90})

	s.cluster.DeleteTopic(t, s.prefix+"refunds")
	r := s.after(interval)
	r.has("lag", values{"billing/orders/0": 90})
	require.Equal(t, values{"billing/refunds/0": 90}, r.ended["lag"])
	s.after(interval).has("lag_sum", values{"billing/orders": 90})
	require.False(t, s.cluster.HasTopic(t, s.prefix+"refunds"))
}

func TestDeletedGroupEnds(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 10)
	s.commit("audit", "orders", 20)
	s.scrape().has("lag", values{"billing/orders/0": 90, "audit/orders/0": 80})

	s.cluster.DeleteGroup(t, s.prefix+"audit")
	r := s.after(interval)
	r.has("lag", values{"billing/orders/0": 90})
	r.has("state", values{"billing/empty/classic/false": 1})
	require.Equal(t, values{"audit/orders/0": 80}, r.ended["lag"])
}

func TestGroupListedByTwoBrokersIsReportedOnce(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "a broker has to list a group that it does not coordinate")
	s.topic("orders", 0)
	s.fill("orders", 100)
	want := values{}
	var groups []string
	for broker := range int32(3) {
		groups = append(groups, s.groupOn(broker))
		s.commit(groups[broker], "orders", int64(10*broker))
		want[groups[broker]+"/orders/0"] = float64(100 - 10*broker)
	}
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if listing, ok := x.Response.(*kmsg.ListGroupsResponse); ok {
			stale := listing.Groups[0]
			stale.Group = s.prefix + groups[(x.Broker+1)%3]
			listing.Groups = append(listing.Groups, stale)
		}
	})

	for range 5 { // which broker answers first is a matter of chance
		r := s.after(interval)
		r.has("lag", want)
		r.has("kafka.lag.scrape.groups", values{"": 3})
	}
}

func TestOddAssignmentsLeaveLagAlone(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 100)
	subscription := (&kmsg.ConsumerMemberMetadata{Topics: []string{s.prefix + "orders"}}).AppendTo(nil)
	for i, group := range []struct {
		name, protocolType   string
		metadata, assignment []byte
	}{
		{"empty", "consumer", subscription, nil},
		{"truncated", "consumer", subscription, []byte{0, 1, 0, 0, 0, 1, 0, 200, 'x'}},
		{"boastful", "consumer", subscription, slices.Concat([]byte{0, 1, 0x7f}, slices.Repeat([]byte{0xff}, 9))},
		{"connect", "connect", []byte("\x00\x02worker"), []byte("\x00\x02\x00\x00leader")},
	} {
		s.commit(group.name, "orders", int64(10*(i+1)))
		s.cluster.JoinRaw(t, s.prefix+group.name, group.protocolType, group.metadata, group.assignment)
	}
	s.join("plain", "orders").commit(50)

	r := s.scrape()
	r.has("lag", values{"empty/orders/0": 90, "truncated/orders/0": 80, "boastful/orders/0": 70, "connect/orders/0": 60, "plain/orders/0": 50})
	r.has("members", values{"empty": 1, "truncated": 1, "boastful": 1, "connect": 1, "plain": 1})

	// What cannot be decoded does not prove that nobody owns the partition.
	r = s.after(stallAfter)
	r.hasStatus("truncated/orders/0", "stalled")
	r.hasStatus("boastful/orders/0", "stalled")
}

// A reading checks that the alias is on every point, which is what keeps the series apart in Prometheus.
func TestTwoClustersWithTheSameNamesStayApart(t *testing.T) {
	east := newStage(t)
	west := stageOn(t, ownCluster(t))
	west.prefix, west.settings.Selection = east.prefix, east.settings.Selection
	east.settings.Alias, west.settings.Alias = "east", "west"
	for i, s := range []*stage{east, west} {
		s.topic("orders", 0)
		s.fill("orders", 100)
		s.commit("billing", "orders", int64(10*(i+1)))
	}

	for range 2 {
		east.after(interval).has("lag", values{"billing/orders/0": 90})
		west.after(interval).has("lag", values{"billing/orders/0": 80})
	}
}

func ownCluster(t *testing.T) *kafkatest.Cluster {
	if kafkatest.Real() {
		return kafkatest.NewReal(t, kafkatest.Config{})
	}
	return kafkatest.New(t)
}
