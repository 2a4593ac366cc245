package receiver_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestTheOldestOpenTransactionIsNamedAndThenTheNext(t *testing.T) {
	s := newStage(t)
	var report *lag.Report
	s.settings.Publish = func(r *lag.Report) { report = r }
	s.topic("orders", 1)
	first, second := s.begin("orders", 0, 5), s.begin("orders", 0, 5)
	consumer := s.join("billing", "orders")
	consumer.commit(0)
	blockedBy := func(x *kafkatest.Transaction) {
		t.Helper()
		s.everyInterval(2*stallAfter, func() { s.scrape() })
		if !kafkatest.AtLeast(3, 0) {
			assert.Contains(t, report.Groups[0].Incident.Summary, "behind a producer's open transaction")
			return
		}
		named := report.Groups[0].Topics[0].Partitions.Slice()[0].Trouble.Transaction
		require.NotNil(t, named)
		assert.Equal(t, x.ID, named.ID)
		assert.Equal(t, 10*time.Minute, named.Timeout)
		assert.WithinDuration(t, time.Now(), named.Start.Or(time.Time{}), kafkatest.Patience)
		assert.Contains(t, report.Groups[0].Incident.Summary, fmt.Sprintf("the transaction of producer %q, open since ", x.ID))
	}
	blockedBy(first)
	require.NoError(t, first.End(t.Context()))
	kafkatest.Await(t, s.stableOffsetIs("orders", 5))
	consumer.commit(5)
	blockedBy(second)
}

func TestTransactionsAreAskedAboutOnlyWhileTheyBlock(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]struct {
		hidden   bool
		listings int64
	}{"once if it is named": {false, 1}, "seldom if Kafka hides it": {true, 3}} {
		t.Run(name, func(t *testing.T) {
			s := newFakeStage(t, "it counts requests")
			var listings, all atomic.Int64
			s.fake.Intercept(func(x kafkatest.Exchange) {
				switch response := x.Response.(type) {
				case *kmsg.ListTransactionsResponse:
					if all.Add(1); x.Broker == 0 {
						listings.Add(1)
					}
					if want.hidden {
						response.TransactionStates = nil
					}
				case *kmsg.DescribeProducersResponse, *kmsg.DescribeTransactionsResponse:
					all.Add(1)
				}
			})
			s.topic("orders", 0)
			s.begin("orders", 0, 5)
			s.join("billing", "orders").commit(0)
			s.everyInterval(stallAfter-interval, func() { s.scrape() })
			assert.Zero(t, all.Load())
			s.everyInterval(time.Hour, func() { s.scrape() })
			s.last.hasStatus("billing/orders/0", "blocked")
			assert.Equal(t, want.listings, listings.Load())
		})
	}
}

func (s *stage) stableOffsetIs(topic string, want int64) func(context.Context) error {
	return func(ctx context.Context) error {
		offsets, err := s.cluster.Admin().ListCommittedOffsets(ctx, s.prefix+topic)
		if stable := offsets[s.prefix+topic][0].Offset; err == nil && stable != want {
			return fmt.Errorf("the last stable offset is %d", stable)
		}
		return err
	}
}
