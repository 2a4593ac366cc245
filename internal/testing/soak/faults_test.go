package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// A fault returns when the cluster has recovered from it: every replica is in sync, every partition has its first
// replica as leader, and no coordinator is loading.
type fault struct {
	kind string
	run  func(*stage, *rand.Rand)
}

var faults = []fault{
	{"kill and restart the broker asked for Metadata", func(s *stage, r *rand.Rand) { s.kill(s.tap.asked.Load(), downtime(r)) }},
	{"kill and restart another broker", func(s *stage, r *rand.Rand) { s.kill(other(s.tap.asked.Load(), r), downtime(r)) }},
	{"pause the broker asked for Metadata", func(s *stage, r *rand.Rand) { s.pause(s.tap.asked.Load(), downtime(r)) }},
	{"pause another broker", func(s *stage, r *rand.Rand) { s.pause(other(s.tap.asked.Load(), r), downtime(r)) }},
	{"move the leader of a replicated partition", func(s *stage, r *rand.Rand) { s.moveLeader(replicated, r) }},
	{"move an unreplicated partition", func(s *stage, r *rand.Rand) { s.moveLeader(unreplicated, r) }},
	{"move a coordinator", func(s *stage, r *rand.Rand) { s.MoveCoordinator(s.t, groups[r.IntN(len(groups))]) }},
	{"delete and recreate a topic", (*stage).recreate},
	{"kill all brokers for longer than stall_after", (*stage).outage},
	{"let retention overtake a consumer", (*stage).overtake},
}

// downtime falls on both sides of the 9 s after which the cluster gives a broker up.
func downtime(r *rand.Rand) time.Duration { return time.Duration(3+r.IntN(18)) * time.Second }

func other(id int32, r *rand.Rand) int32 { return (id + 1 + r.Int32N(brokers-1)) % brokers }

func (s *stage) kill(id int32, d time.Duration) {
	s.t.Logf("broker %d is dead for %s", id, d)
	s.tap.refuse(s.t, id)
	restart := s.Kill(s.t, id)
	time.Sleep(d)
	s.tap.open(s.t, id)
	restart()
}

func (s *stage) outage(r *rand.Rand) {
	for id := range int32(brokers) {
		s.tap.refuse(s.t, id)
	}
	restart := s.Kill(s.t, 0, 1, 2)
	began := time.Now()
	time.Sleep(stallAfter + downtime(r))
	s.ledger.outages = append(s.ledger.outages, period{began, time.Now()})
	for id := range int32(brokers) {
		s.tap.open(s.t, id)
	}
	restart()
}

// overtake has two groups read a topic whose segments the brokers delete after 10 s. One hangs until it has lost records,
// and then resets itself. The topic lasts only for this fault, since in any other the prompt group could lose records too.
func (s *stage) overtake(r *rand.Rand) {
	lives := s.ledger.begin(expiring, 1, prompt, overtaken)
	p, leader := lives[0], r.Int32N(brokers)
	p.retention = 10 * time.Second
	s.CreateTopicWith(s.t, expiring, map[string]string{"retention.ms": fmt.Sprint(p.retention.Milliseconds()), "segment.ms": "1000"}, []int32{leader})
	healthy, hanging := newClients(s.t, s.Cluster, s.ledger), newClients(s.t, s.Cluster, s.ledger)
	healthy.produce(lives)
	healthy.consume(prompt, kafkatest.Classic, 0, lives)
	hanging.consume(overtaken, kafkatest.Classic, 0, lives)
	s.awaitCommit(p, overtaken)
	time.Sleep(2 * interval)

	p.hung = time.Now()
	hanging.hung.Store(true)
	unfetched := s.End(s.t, expiring, 0) + 20 // beyond the one fetch that the client may hold
	kafkatest.Await(s.t, func(ctx context.Context) error {
		starts, err := s.Admin().ListStartOffsets(ctx, expiring)
		if start := starts[expiring][0].Offset; err == nil && start <= unfetched {
			return fmt.Errorf("the log still starts at %d", start)
		}
		return err
	})
	time.Sleep(time.Duration(r.IntN(3)) * interval) // with no wait, it may be back before a scrape sees it below the start
	hanging.hung.Store(false)
	time.Sleep(4 * interval)

	s.DeleteTopic(s.t, expiring)
	p.deleted = time.Now()
	healthy.stop()
	hanging.stop()
}

func (s *stage) pause(id int32, d time.Duration) {
	s.t.Logf("broker %d is paused for %s", id, d)
	resume := s.Pause(s.t, id)
	time.Sleep(d)
	resume()
}

func (s *stage) moveLeader(topic string, r *rand.Rand) {
	partition, leader := r.Int32N(3), int32(-1)
	kafkatest.Await(s.t, func(ctx context.Context) error {
		metadata, err := s.Admin().Metadata(ctx, topic)
		if replicas := metadata.Topics[topic].Partitions[partition].Replicas; len(replicas) > 0 {
			leader = replicas[0]
			return nil
		}
		return fmt.Errorf("%s/%d has no replicas: %w", topic, partition, err)
	})
	s.MoveLeader(s.t, topic, partition, other(leader, r))
}

// recreate brings the topic back either at once, so that no scrape may see it gone, or two scrapes later.
func (s *stage) recreate(r *rand.Rand) {
	s.deletePassing()
	time.Sleep(time.Duration(r.IntN(2)) * 2 * interval)
	s.createPassing(2+r.IntN(2), []kafkatest.Protocol{kafkatest.Classic, kafkatest.Consumer}[r.IntN(2)])
}
