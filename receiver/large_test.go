package receiver_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// 28,000 commits with 4 kB of metadata each are more than the 100 MiB that one answer may have.
func TestBulkyCommitMetadataIsReadInParts(t *testing.T) {
	const groups, partitions = 140, 200
	var s *stage
	if kafkatest.Real() {
		s = stageOn(t, kafkatest.NewReal(t, kafkatest.Config{JVMFlags: []string{"-Xmx1g"}}))
	} else {
		s = newSoloStage(t)
	}
	s.topic("orders", make([]int32, partitions)...)
	s.fill("orders", 10)
	for i := range groups {
		group := s.cluster.GroupOn(t, fmt.Sprint(s.prefix, i, "-"), 0)
		s.cluster.CommitWithMetadata(t, group, s.prefix+"orders", strings.Repeat("m", 4000), make([]int64, partitions)...)
	}
	for range 2 {
		r := s.after(interval)
		require.Len(t, r.live["lag"], groups*partitions)
		require.Len(t, r.live["lag_sum"], groups)
		for group, sum := range r.live["lag_sum"] {
			require.EqualValues(t, 10, sum, group)
		}
	}
}

func TestOneGroupTooLargeForAnAnswerIsReadByPartition(t *testing.T) {
	const partitions = 3400
	s := newFakeStage(t, "the metadata is added in the broker")
	s.topic("orders", make([]int32, partitions)...)
	s.fill("orders", 10)
	huge := s.groupOn(0)
	small := s.cluster.GroupOn(t, s.prefix+"small", 0)[len(s.prefix):]
	s.commit(huge, "orders", slices.Repeat([]int64{0}, partitions)...)
	s.commit(small, "orders", 4)
	metadata := strings.Repeat("m", 32_000)
	var whole atomic.Int64
	s.fake.Intercept(func(x kafkatest.Exchange) {
		response, ok := x.Response.(*kmsg.OffsetFetchResponse)
		if !ok {
			return
		}
		for _, group := range response.Groups {
			if group.Group == s.prefix+huge {
				whole.Add(1)
				for i := range group.Topics[0].Partitions {
					group.Topics[0].Partitions[i].Metadata = &metadata
				}
			}
		}
		for _, topic := range response.Topics {
			for i := range topic.Partitions {
				topic.Partitions[i].Metadata = &metadata
			}
		}
	})
	s.scrape().has("lag_sum", values{huge + "/orders": 10, small + "/orders": 6})
	whole.Store(0)
	s.after(interval).has("lag_sum", values{huge + "/orders": 10, small + "/orders": 6})
	require.Zero(t, whole.Load(), "its size is remembered")
}

func TestAGroupWhoseCommitsCannotBeReadIsUnknown(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the answer is spoilt in the broker")
	var report *lag.Report
	s.settings.Publish = func(r *lag.Report) { report = r }
	s.topic("orders", 0)
	s.commit("billing", "orders", 0)
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if response, ok := x.Response.(*kmsg.OffsetFetchResponse); ok {
			response.Groups[0].ErrorCode = kerr.UnknownServerError.Code
		}
	})
	s.attempt().failsWith("other")
	require.Empty(t, report.Groups[0].Topics)
	require.True(t, report.Groups[0].CommitsUnknown)
}

func TestALongClientIDIsCut(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	id := "kafkatest" + strings.Repeat("é", 15_000)
	s.cluster.JoinAs(t, id, s.prefix+"billing", s.prefix+"orders")
	var report *lag.Report
	s.settings.Publish = func(r *lag.Report) { report = r }
	s.scrape()
	owner, _ := report.Groups[0].Topics[0].Partitions.Slice()[0].Owner.Get()
	require.LessOrEqual(t, len(owner.ClientID), 512)
	require.Equal(t, id[:401], owner.ClientID[:401])
	s.after(stallAfter).has("owner", values{"billing/orders/0/" + owner.ClientID: 1})
}

func TestAGroupTooLargeToDescribeCostsOnlyItsOwnMembers(t *testing.T) {
	s := newFakeStage(t, "the member is added in the broker")
	s.topic("orders", 0)
	s.fill("orders", 10)
	huge, small := s.groupOn(0), s.cluster.GroupOn(t, s.prefix+"small", 0)[len(s.prefix):]
	s.commit(huge, "orders", 1)
	s.commit(small, "orders", 4)
	subscription := make([]byte, 101<<20)
	watch(s, func(_ *kmsg.DescribeGroupsRequest, response kmsg.Response) {
		groups := response.(*kmsg.DescribeGroupsResponse).Groups
		for i := range groups {
			if groups[i].Group == s.prefix+huge {
				groups[i].Members = []kmsg.DescribeGroupsResponseGroupMember{{ProtocolMetadata: subscription}}
			}
		}
	})
	r := s.attempt()
	r.has("lag_sum", values{huge + "/orders": 9, small + "/orders": 6})
	r.has("members", values{small: 0})
	require.ErrorContains(t, r.err, "too large")
	require.Contains(t, s.logs.All()[0].ContextMap()["remedy"], "group_exclude")
}
