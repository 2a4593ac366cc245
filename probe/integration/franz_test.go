package integration

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
	"github.com/kafkalagreceiver/kafkalagreceiver/probe"
)

// callbacks is all that a franz-go service needs. docs/consumers.md shows the same.
func callbacks(p *probe.Probe) []kgo.Opt {
	return []kgo.Opt{
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, assigned map[string][]int32) { p.Assign(assigned) }),
		kgo.OnPartitionsLost(func(_ context.Context, _ *kgo.Client, lost map[string][]int32) { p.Revoke(lost) }),
		kgo.OnPartitionsRevoked(func(ctx context.Context, client *kgo.Client, revoked map[string][]int32) {
			_ = client.CommitMarkedOffsets(ctx) // this callback replaces the one that commits
			p.Revoke(revoked)
		}),
	}
}

// A franzReplica handles a record only while nobody else holds its mutex.
type franzReplica struct {
	sync.Mutex
	handled [2]atomic.Bool // by partition
}

func (s *stage) joinWithFranz(p *probe.Probe, protocol ...kgo.Opt) *franzReplica {
	options := append(s.cluster.ClientOptions(), kgo.ConsumerGroup(s.group), kgo.ConsumeTopics(s.topic), kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(100*time.Millisecond), kgo.HeartbeatInterval(100*time.Millisecond), kgo.FetchMaxWait(100*time.Millisecond))
	client, err := kgo.NewClient(append(append(options, protocol...), callbacks(p)...)...)
	require.NoError(s, err)
	s.Cleanup(client.Close)
	r := &franzReplica{}
	go func() {
		for s.Context().Err() == nil {
			client.PollFetches(s.Context()).EachRecord(func(record *kgo.Record) {
				r.Lock()
				defer r.Unlock()
				client.MarkCommitRecords(record)
				r.handled[record.Partition].Store(true)
			})
		}
	}()
	return r
}

func TestFranzGoUsesTheSameProbe(t *testing.T) {
	t.Parallel()
	for name, protocol := range map[string]kgo.Opt{
		"eager": kgo.Balancers(kgo.RangeBalancer()), "cooperative": kgo.Balancers(kgo.CooperativeStickyBalancer()), "KIP-848": kgo.ServerSideBalancer(),
	} {
		t.Run(name, func(t *testing.T) {
			if name == "KIP-848" && !kafkatest.AtLeast(4, 0) {
				t.Skip("the consumer protocol needs Kafka 4.0")
			}
			t.Parallel()
			s := newStage(t, kafkatest.New(t), 0, 1)
			var end int64
			feedBoth := func() {
				end++
				for partition := range int32(2) {
					s.produce(partition, 1)
					s.awaitCommit(partition, end)
				}
			}
			formerOwner, owner := s.drive(), s.drive()
			s.joinWithFranz(formerOwner.Probe, protocol)
			feedBoth()
			formerOwner.liveFor(window)

			second := s.joinWithFranz(owner.Probe, protocol)
			s.await("the second replica handles a record", func() bool {
				feedBoth()
				return second.handled[0].Load() || second.handled[1].Load()
			})
			var moved int32
			if second.handled[1].Load() {
				moved = 1
			}
			second.Lock()
			unblock := sync.OnceFunc(second.Unlock)
			defer unblock()
			s.produce(moved, 1)
			owner.failsAfterWindow(moved, stalled(fmt.Sprint(end), int(end)+1))
			formerOwner.liveFor(2 * window)

			unblock()
			s.awaitCommit(moved, end+1)
			owner.liveFor(window)
		})
	}
}
