package receiver_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// watch returns a function that gives the requests of one type since its last call. It may bend their answers.
func watch[R kmsg.Request](s *stage, bend func(R, kmsg.Response)) func() []R {
	var (
		mu   sync.Mutex
		seen []R
	)
	s.fake.Intercept(func(x kafkatest.Exchange) {
		if request, ok := x.Request.(R); ok {
			mu.Lock()
			defer mu.Unlock()
			if seen = append(seen, request); bend != nil {
				bend(request, x.Response)
			}
		}
	})
	return func() (taken []R) {
		mu.Lock()
		defer mu.Unlock()
		taken, seen = seen, nil
		return taken
	}
}

func TestAPromptConsumersTimeLagDoesNotDependOnOtherGroups(t *testing.T) {
	for _, readsEnds := range []bool{true, false} {
		t.Run(fmt.Sprint("ends between scrapes: ", readsEnds), func(t *testing.T) {
			const perSecond, wait = 20, 200 * time.Millisecond
			s := newStage(t)
			_, err := s.cluster.Admin().CreateTopic(t.Context(), 600, 1, nil, s.prefix+"wide")
			require.NoError(t, err)
			s.cluster.End(t, s.prefix+"wide", 599)
			s.commit("archive", "wide", 0)
			s.topic("orders", 0)
			s.commit("billing", "orders", 0)
			kafkatest.Await(t, func(context.Context) error { return s.attempt().err })
			for range 4 {
				for half := range 2 {
					s.clock.pass(interval / 2)
					if s.flow("orders", 0, perSecond, interval/2); half == 0 && readsEnds {
						s.scraper.ReadEnds(t.Context(), time.Minute)
					}
				}
				s.commit("billing", "orders", int64((s.elapsed()-wait)*perSecond/time.Second))
				require.InDelta(t, wait.Seconds(), s.scrape().value("time_lag", "billing/orders/0"), 0.1)
			}
		})
	}
}

func TestTimestampsThatCannotBeTrueAreNone(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0, 0)
	for partition, stamp := range []int64{0, s.now().Unix()} {
		s.produce("orders", int32(partition), kafkatest.Records{Count: 10, At: time.UnixMilli(stamp)})
	}
	s.commit("billing", "orders", 0, 5)
	s.scrape().lacks("time_lag", "kafka.topic.idle_time")
	s.after(2*time.Minute).has("time_lag", values{"billing/orders/0": 120, "billing/orders/1": 120})
}

func TestAnswersFromInsideCompressedBatchesAreUsed(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "it answers as Redpanda does")
	const batch = 5 // records, a second apart
	s.topic("orders", 0)
	s.flow("orders", 0, 1, time.Hour)
	s.commit("billing", "orders", 3002)
	watch(s, func(request *kmsg.ListOffsetsRequest, response kmsg.Response) {
		answer := &response.(*kmsg.ListOffsetsResponse).Topics[0].Partitions[0]
		if request.Topics[0].Partitions[0].Timestamp >= 0 && answer.Offset >= 0 {
			answer.Offset, answer.Timestamp = answer.Offset-answer.Offset%batch, answer.Timestamp-answer.Offset%batch*1000
		}
	})
	r := s.scrape()
	r.hasTimeLag("billing/orders/0", 597*time.Second)
	r.has("kafka.lag.scrape.unsettled", values{"": 0})
}

func TestATopicThatShowsNoTransactionsIsNotFetchedFromAgain(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the requests are counted in the broker")
	fetches := watch[*kmsg.FetchRequest](s, nil)
	s.topic("orders", 0)
	for range 20 {
		s.produce("orders", 0, kafkatest.Records{Count: 10, At: s.ago(time.Hour), Value: make([]byte, 1000)})
	}
	s.commit("billing", "orders", 0)
	s.scrape()
	first := fetches()
	require.Len(t, first, 1)
	require.Positive(t, first[0].MaxWaitMillis, "or Kafka 3.6 gives up on the remote tier at once")
	require.Zero(t, first[0].MinBytes)

	s.everyInterval(10*time.Minute, func() {
		s.commit("billing", "orders", s.seconds()/35*10)
		s.scrape()
	})
	require.Empty(t, fetches())

	// A producer takes to transactions.
	s.begin("orders", 0, 10).Commit(t)
	s.commit("billing", "orders", 210)
	s.after(interval)
	s.after(interval).has("lag", values{"billing/orders/0": 0})
}

func TestAnAbortedTailIsSeenThroughOnATopicThatShowedNoTransactions(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.produce("orders", 0, kafkatest.Records{Count: 10, At: s.ago(time.Hour)})
	s.commit("billing", "orders", 0)
	s.scrape()
	s.commit("billing", "orders", 10)
	s.begin("orders", 0, 5).Abort(t)
	s.everyInterval(2*stallAfter, func() { require.NotContains(t, []string{"stopped", "stalled"}, s.scrape().status("billing/orders/0")) })
	s.last.has("lag", values{"billing/orders/0": 0})
}

// Redpanda logs a denial for each topic and missing right that Metadata asks about.
func TestRightsAreAskedForRarelyAndOnlyWhereTheyMatter(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the requests are counted in the broker")
	s.topic("orders", 0)
	s.topic("unread", 0)
	s.commit("billing", "orders", 0)
	granted := false
	requests := watch(s, func(_ *kmsg.MetadataRequest, response kmsg.Response) {
		for i := range response.(*kmsg.MetadataResponse).Topics {
			if !granted {
				response.(*kmsg.MetadataResponse).Topics[i].AuthorizedOperations = 1 << kmsg.ACLOperationDescribe
			}
		}
	})
	asked := func(scrapes int) (times int) {
		for range scrapes {
			s.after(interval)
		}
		for _, request := range requests() {
			if request.IncludeTopicAuthorizedOperations {
				require.Len(t, request.Topics, 1)
				require.Equal(t, s.prefix+"orders", *request.Topics[0].Topic)
				times++
			}
		}
		return times
	}
	require.Equal(t, 3, asked(60), "in scrapes 1, 21 and 41")
	s.last.lacks("retention_headroom")
	granted = true
	require.Equal(t, 1, asked(120))
	require.Len(t, s.last.live["retention_headroom"], 1)
}

func TestTieredPartitionsAreAskedAFewAtATimeAndLeftAloneAfterARejection(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the remote readers' queue is staged in the broker")
	const partitions = 40
	m := &s.settings.Metrics.Metrics // with these off, the configs are not read and do not tell
	m.KafkaConsumerGroupRetentionHeadroom.Enabled, m.KafkaConsumerGroupSeverity.Enabled, m.KafkaConsumerGroupIncident.Enabled = false, false, false
	m.KafkaTopicSeverity.Enabled, m.KafkaTopicIncident.Enabled = false, false
	s.topic("tiered", make([]int32, partitions)...)
	for partition := range int32(partitions) {
		s.produce("tiered", partition, kafkatest.Records{Count: 10, At: s.ago(time.Hour), Every: time.Minute})
	}
	s.commit("billing", "tiered", slices.Repeat([]int64{5}, partitions)...)
	full := true
	requests := watch(s, func(request *kmsg.ListOffsetsRequest, response kmsg.Response) {
		answers := response.(*kmsg.ListOffsetsResponse).Topics[0].Partitions
		for i := range answers {
			switch at := request.Topics[0].Partitions[i].Timestamp; {
			case at == -5 || at == -6: // the ends of the remote tier
				answers[i].Offset, answers[i].Timestamp, answers[i].ErrorCode = 3, -1, 0
			case at >= 0 && assert.LessOrEqual(t, len(answers), 8) && full:
				answers[i].ErrorCode = kerr.UnknownServerError.Code
			}
		}
	})
	lookups := func() int {
		return len(slices.DeleteFunc(requests(), func(r *kmsg.ListOffsetsRequest) bool { return r.Topics[0].Partitions[0].Timestamp < 0 }))
	}
	s.attempt().failsWith("other")
	require.Equal(t, 1, lookups())
	for range 3 {
		s.after(interval)
	}
	require.Zero(t, lookups())

	full = false
	r := s.after(interval)
	r.has("kafka.lag.scrape.unsettled", values{"": 0})
	r.hasTimeLag("billing/tiered/7", 56*time.Minute)
}

func TestALookupThatTimesOutAtOnceIsSentAgain(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "Kafka does so only now and then")
	s.topic("orders", 0)
	s.flow("orders", 0, 1, time.Hour)
	s.commit("billing", "orders", 2999)
	var once sync.Once
	watch(s, func(request *kmsg.ListOffsetsRequest, response kmsg.Response) {
		if request.Topics[0].Partitions[0].Timestamp >= 0 {
			once.Do(func() {
				response.(*kmsg.ListOffsetsResponse).Topics[0].Partitions[0].ErrorCode = kerr.RequestTimedOut.Code
			})
		}
	})
	s.scrape().hasTimeLag("billing/orders/0", 10*time.Minute)
}
