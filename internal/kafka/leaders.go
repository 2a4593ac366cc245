package kafka

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// failures holds the partitions that a leader could not answer for.
type failures = map[lag.Partition]error

// A leaderWork asks one leader about its partitions. It runs beside the other leaders' work.
type leaderWork = func(ctx context.Context, leader string, partitions []lag.Partition) failures

// OnLeaders runs work for each leader of the partitions, side by side, and once more for the partitions that failed
// because their leader may have moved. What still fails is a fault.
func (s *Session) OnLeaders(ctx context.Context, partitions []lag.Partition, work leaderWork) {
	s.onLeaders(ctx, 0.75, partitions, work)
}

// onLeaders gives the work a fraction of the time that is left, and returns why partitions failed.
func (s *Session) onLeaders(ctx context.Context, fraction float64, partitions []lag.Partition, work leaderWork) map[lag.Partition]lag.Reason {
	before := s.layout()
	failed := s.tryLeaders(ctx, fraction, partitions, work)
	moved := slices.DeleteFunc(slices.Collect(maps.Keys(failed)), func(p lag.Partition) bool { return !mayHaveMoved(failed[p]) })
	if len(moved) > 0 && s.refreshLayout(ctx) {
		var again []lag.Partition
		for _, p := range moved {
			// The commits that we hold say nothing about a topic that has taken this one's name.
			if topic, exists := s.layout().topics[p.Topic]; !exists || topic.ID.Replaces(before.topics[p.Topic].ID) {
				failed[p] = sarama.ErrUnknownTopicOrPartition
			} else {
				delete(failed, p)
				again = append(again, p)
			}
		}
		maps.Copy(failed, s.tryLeaders(ctx, fraction, again, work))
	}
	reasons := make(map[lag.Partition]lag.Reason, len(failed))
	for p, err := range failed {
		reasons[p] = s.record(s.faultOf(err, s.leaderOf(p), lag.TopicSubject(p.Topic)))
	}
	return reasons
}

func (s *Session) refreshLayout(ctx context.Context) bool {
	s.pause(ctx)
	s.preferAnother()
	return s.readLayout(ctx, 1.0/3) == nil
}

func (s *Session) tryLeaders(ctx context.Context, fraction float64, partitions []lag.Partition, work leaderWork) failures {
	ctx, cancel := s.phase(ctx, fraction)
	defer cancel()
	var mu sync.Mutex
	failed := failures{}
	sideBySide(partitions, s.leaderOf, func(address string, partitions []lag.Partition) {
		own := failures{}
		if address != "" {
			own = work(ctx, address, partitions)
		} else {
			for _, p := range partitions {
				own[p] = sarama.ErrLeaderNotAvailable
			}
		}
		mu.Lock()
		defer mu.Unlock()
		maps.Copy(failed, own)
	})
	return failed
}

func (s *Session) leaderOf(p lag.Partition) string {
	if leaders := s.layout().topics[p.Topic].leaders; int(p.Index) < len(leaders) {
		return leaders[p.Index]
	}
	return ""
}
