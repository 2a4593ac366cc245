package receiver_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestQueryStuckOnItsInternalTopic(t *testing.T) {
	s := newStage(t)
	topic := "_confluent-ksql-" + s.prefix + "repartition"
	s.cluster.CreateTopic(t, topic, 0)
	s.cluster.Produce(t, topic, 0, kafkatest.Records{Count: 400, At: s.now()})
	s.cluster.Join(t, kafkatest.Classic, s.prefix+"query", topic).Commit(t, topic, 100)

	s.scrape().has("lag", values{"query/" + topic + "/0": 300})
	s.after(stallAfter).hasStatus("query/"+topic+"/0", "stalled")
}

func TestMemberThatSubscribedBeforeItsTopicExisted(t *testing.T) {
	s := newStage(t)
	subscription := (&kmsg.ConsumerMemberMetadata{Topics: []string{s.prefix + "orders"}}).AppendTo(nil)
	s.cluster.JoinRaw(t, s.prefix+"billing", "consumer", subscription, nil)
	s.scrape().lacks("lag")

	s.topic("orders", 0)
	s.fill("orders", 30)
	s.after(interval).has("lag", values{"billing/orders/0": 30})
	s.after(stallAfter).hasStatus("billing/orders/0", "uncommitted")
}

func TestOneOfTwoServicesThatShareAGroupDies(t *testing.T) {
	s := newStage(t)
	s.topic("a", 0)
	s.topic("b", 1)
	s.commit("shared", "a", 0)
	s.join("shared", "b")
	dying := s.join("shared", "a")
	s.cluster.AwaitMembers(t, s.prefix+"shared", 2)
	s.scrape()

	dying.Leave(t)
	s.cluster.AwaitMembers(t, s.prefix+"shared", 1)
	s.fill("a", 10)
	s.after(interval)
	s.after(stallAfter).has("status", values{"shared/a/0/stopped": 1})
}

func (s *stage) expireCommit(group, topic string, partition int32) {
	s.Helper()
	kafkatest.Await(s, func(ctx context.Context) error {
		deleted, err := s.cluster.Admin().DeleteOffsets(ctx, s.prefix+group, kadm.TopicsSet{s.prefix + topic: {partition: {}}})
		if err != nil {
			return err
		}
		return deleted.Error()
	})
}

func TestCommitThatExpiresUnderALiveReaderIsRemembered(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 1)
	s.fill("orders", 100, 500)
	s.commit("flink", "orders", 100, 500)
	s.scrape()

	s.expireCommit("flink", "orders", 1)
	s.after(interval)
	r := s.after(stallAfter)
	r.has("lag", values{"flink/orders/0": 0, "flink/orders/1": 0})
	r.lacks("status")
}

func TestBacklogThatVanishesIsLogged(t *testing.T) {
	s := newStage(t)
	for _, topic := range []string{"orders", "refunds"} {
		s.topic(topic, 0)
		s.fill(topic, 100)
		s.commit("expired", topic, 30)
	}
	s.commit("deleted", "orders", 20)
	s.commit("finished", "orders", 100)
	s.scrape()

	s.cluster.DeleteGroup(t, s.prefix+"deleted")
	s.cluster.DeleteGroup(t, s.prefix+"finished")
	s.expireCommit("expired", "refunds", 0)
	s.after(interval).has("lag", values{"expired/orders/0": 70})
	s.after(interval)
	require.Equal(t, 2, s.logs.FilterMessageSnippet("records unread").Len())
	for _, want := range []string{`"%sdeleted" left 80 records unread on topic "%[1]sorders"`, `"%sexpired" left 70 records unread on topic "%[1]srefunds"`} {
		require.Equal(t, 1, s.logs.FilterMessageSnippet(fmt.Sprintf(want, s.prefix)).Len(), want)
	}
}

func TestFromLatestCountsAllOfAnAddedPartition(t *testing.T) {
	s := newStage(t)
	s.settings.Selection.Default.Uncommitted = lag.FromLatest
	s.topic("orders", 0)
	s.fill("orders", 100)
	s.commit("billing", "orders", 100)
	s.scrape()

	s.cluster.AddPartition(t, s.prefix+"orders")
	s.fill("orders", 0, 30)
	s.after(interval).has("lag", values{"billing/orders/0": 0, "billing/orders/1": 30})
}

func TestIgnoredPartitionsAreNotTheGroups(t *testing.T) {
	s := newStage(t)
	s.settings.Selection.Default.Uncommitted = lag.Ignore
	s.topic("orders", 0, 1, 2, 0)
	s.fill("orders", 100, 100, 100, 100)
	s.commit("canary", "orders", kafkatest.Skip, kafkatest.Skip, 100)
	s.scrape()

	r := s.after(stallAfter)
	r.has("lag", values{"canary/orders/2": 0})
	r.has("partitions", values{"canary/orders/ok": 1, "canary/orders/unknown": 0})
}

func TestPartitionsThatWaitTheirTurnAreNotStuck(t *testing.T) {
	const backlog, perSecond = 30_000, 100
	s := newStage(t)
	s.topic("orders", 0, 1, 2)
	for partition := range int32(3) {
		s.produce("orders", partition, kafkatest.Records{Count: backlog, At: s.ago(time.Hour), Compress: true})
	}
	m := s.join("billing", "orders")
	s.everyInterval(2*backlog/perSecond*time.Second, func() {
		read := perSecond * s.seconds()
		m.commit(min(read, backlog), max(read-backlog, 0), 0)
		r := s.scrape()
		r.hasStatus("billing/orders/1", moving...)
		if r.hasStatus("billing/orders/2", moving...); s.elapsed() > 2*time.Minute {
			require.InEpsilon(t, perSecond, r.value("consume_rate", "billing/orders"), 0.1)
		}
	})
	s.after(stallAfter).has("status", values{"billing/orders/2/stalled": 1})
}

func TestLiveGroupsKeepTheirPlacesInACrowd(t *testing.T) {
	s := newStage(t)
	s.settings.Selection.MaxPartitions = 200
	s.topic("orders", make([]int32, 20)...)
	for i := range 11 {
		s.commit(fmt.Sprint("junk-", i), "orders", 0)
	}
	s.join("service", "orders")

	r := s.attempt()
	r.failsWith("limit")
	r.value("lag_sum", "service/orders")
}
