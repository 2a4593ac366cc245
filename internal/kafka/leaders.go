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
type failures map[lag.Partition]error

func (f failures) all(partitions []lag.Partition, err error) failures {
	for _, p := range partitions {
		f[p] = err
	}
	return f
}

// A leaderWork asks one leader about its partitions. It runs beside the other leaders' work.
type leaderWork func(ctx context.Context, address string, partitions []lag.Partition) failures

// onLeaders does the work, and once more for partitions whose leader may have moved. What still fails is a fault.
func (s *Session) onLeaders(ctx context.Context, fraction float64, partitions []lag.Partition, work leaderWork) {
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
	for p, err := range failed {
		s.record(faultOf(err, s.leaderOf(p), topicSubject(p.Topic)))
	}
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
		var own failures
		if address == "" {
			own = failures{}.all(partitions, sarama.ErrLeaderNotAvailable)
		} else {
			own = work(ctx, address, partitions)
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
