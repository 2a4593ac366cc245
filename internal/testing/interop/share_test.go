package interop

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestShareConsumer(t *testing.T) {
	t.Parallel()
	if !kafkatest.AtLeast(4, 2) {
		t.Skip("share groups need Kafka 4.2")
	}
	s, p := sharedSite(t), kafkatest.Prefix()
	group, topic := p+"workers", p+"jobs"
	busy, quiet := group+" "+topic+" 0", group+" "+topic+" 1"
	s.CreateTopic(t, topic, 0, 0)
	s.Produce(t, topic, 0, kafkatest.Records{Count: 100})
	s.ShareFromStart(t, group)

	kafkatest.StartJava(t, "-cp", s.classPath, "Acceptor", s.Addrs()[0], group, "pod", topic, "30")
	r := start(t, nil, s.as(describer), "group_match: ^"+p, every("1s"), "stall_after: 2s")
	// Kafka has no lag for a partition on which nothing was ever acknowledged.
	got := r.awaitSeries(t, scrape{
		"state " + group + " stable share": 1, "members " + group: 1,
		"lag " + busy: 70, "lag " + quiet: 0, "lag_sum " + group + " " + topic: 70,
		"status " + busy + " stalled": 1, "owner " + busy + " pod /127.0.0.1": 1,
	})
	require.Len(t, got.only("status"), 1)
	require.NotContains(t, got, "time_lag "+busy)
	s.requireAgreement(t, got, shareGroupsTool, group, "share", "LAG")

	s.Produce(t, topic, 1, kafkatest.Records{Count: 5})
	got = r.awaitSeries(t, scrape{"lag " + quiet: 5, "status " + quiet + " uncommitted": 1})
	require.NotContains(t, got, "time_lag "+quiet)
}

func TestShareGroupWhoseLastMemberLeftIsStopped(t *testing.T) {
	t.Parallel()
	s, p := sharedSite(t), kafkatest.Prefix()
	group, topic := p+"workers", p+"jobs"
	s.CreateTopic(t, topic, 0)
	s.Produce(t, topic, 0, kafkatest.Records{Count: 100})
	member := s.Join(t, kafkatest.Share, group, topic)
	member.Accept(t, 30)
	member.Leave(t)
	start(t, nil, s.as(describer), "group_match: ^"+p, every("1s"), "stall_after: 2s").awaitSeries(t, scrape{
		"state " + group + " empty share": 1, "members " + group: 0,
		"lag " + group + " " + topic + " 0": 70, "status " + group + " " + topic + " 0 stopped": 1,
	})
}

func TestBrokerThatGivesNoShareLagIsNamed(t *testing.T) {
	t.Parallel()
	broker := mockBroker(t, func(_ kmsg.Request, response kmsg.Response) {
		switch response := response.(type) {
		case *kmsg.ApiVersionsResponse: // as Kafka 4.1
			for i, api := range response.ApiKeys {
				if api.ApiKey == kmsg.DescribeShareGroupOffsets.Int16() {
					response.ApiKeys[i].MaxVersion = 0
				}
			}
		case *kmsg.ListGroupsResponse:
			response.Groups = []kmsg.ListGroupsResponseGroup{{Group: "workers", GroupType: "share"}}
		case *kmsg.ShareGroupDescribeResponse:
			response.Groups = []kmsg.ShareGroupDescribeResponseGroup{{GroupID: "workers", GroupState: "Empty"}}
		case *kmsg.DescribeShareGroupOffsetsResponse:
			response.Groups = []kmsg.DescribeShareGroupOffsetsResponseGroup{{GroupID: "workers", Topics: []kmsg.DescribeShareGroupOffsetsResponseGroupTopic{{
				Topic: "jobs", Partitions: []kmsg.DescribeShareGroupOffsetsResponseGroupTopicPartition{{StartOffset: 30}},
			}}}}
		}
	})
	r := start(t, nil, brokers(broker), once)
	require.Equal(t, []string{"other"}, r.next(t).errors())
	require.Contains(t, r.said(), `group "workers": the broker gives no lag for this share group`)
	require.Contains(t, r.said(), "Kafka 4.2")
}
