package soak

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const brokers = 3

// The topics.
const (
	replicated    = "replicated"
	unreplicated  = "unreplicated"
	transactional = "transactional"
	recreated     = "recreated"
	expiring      = "expiring"
)

// The groups.
const (
	classic  = "classic"  // two members that keep up
	kip848   = "kip-848"  // likewise
	delayed  = "delayed"  // always 20 s behind, which takes probes in every scrape
	fixed    = "fixed"    // one commit and no members
	stuck    = "stuck"    // a member that never advances
	isolated = "isolated" // reads the transactions
	follower = "follower" // reads the topic that is recreated

	prompt    = "prompt"    // keeps up with a short retention
	overtaken = "overtaken" // hangs until that retention has passed it
)

var groups = []string{classic, kip848, delayed, fixed, stuck, isolated, follower}

// A stage is the cluster with its traffic.
type stage struct {
	*kafkatest.Cluster
	t      *testing.T
	ledger *ledger
	tap    *tap

	lasting, passing *clients // passing: those of the recreated topic
	passingLives     []*life
}

func newStage(t *testing.T) *stage {
	s := &stage{t: t, ledger: &ledger{}, Cluster: kafkatest.NewReal(t, kafkatest.Config{
		Brokers: brokers, Controllers: brokers, Listeners: []kafkatest.Listener{tapped},
		Properties: map[string]string{
			"auto.create.topics.enable":                "false",
			"log.retention.check.interval.ms":          "1000",
			"log.initial.task.delay.ms":                "1000",
			"transaction.state.log.replication.factor": "3",
			"transaction.state.log.min.isr":            "2",
		},
	})}
	s.tap = startTap(t, s.ListenerAddrs(tapped.Name))
	s.lasting = newClients(t, s.Cluster, s.ledger)

	safe := s.create(replicated, 3, 3, classic, kip848, delayed, fixed, stuck)
	both := slices.Concat(safe, s.create(unreplicated, 3, 1, classic, kip848, delayed, fixed))
	s.lasting.produce(both)
	for range 2 {
		s.lasting.consume(classic, kafkatest.Classic, 0, both)
		s.lasting.consume(kip848, kafkatest.Consumer, 0, both)
	}
	s.lasting.consume(delayed, kafkatest.Classic, 20*time.Second, both)
	for _, p := range both {
		s.commitOnce(p, fixed, func(offsets []int64) { s.Commit(t, fixed, p.topic, offsets...) })
	}
	member := s.Join(t, kafkatest.Classic, stuck, replicated)
	for _, p := range safe {
		s.commitOnce(p, stuck, func(offsets []int64) { member.Commit(t, p.topic, offsets...) })
	}

	transactions := s.create(transactional, 2, 3, isolated)
	s.lasting.transact(transactions[0], 0)
	s.lasting.transact(transactions[1], stallAfter*3/2)
	s.lasting.consume(isolated, kafkatest.Classic, 0, transactions)

	s.createPassing(3, kafkatest.Classic)
	s.awaitCommits(s.ledger.lives)
	return s
}

func (s *stage) create(topic string, partitions, replicas int, groups ...string) []*life {
	var layout [][]int32
	for p := range int32(partitions) {
		layout = append(layout, []int32{p % brokers, (p + 1) % brokers, (p + 2) % brokers}[:replicas])
	}
	lives := s.ledger.begin(topic, partitions, groups...)
	s.CreateTopicWith(s.t, topic, map[string]string{"min.insync.replicas": fmt.Sprint(min(replicas, 2))}, layout...)
	return lives
}

// commitOnce commits near the start of a partition. A consumer that keeps up shows when the log has got that far.
func (s *stage) commitOnce(p *life, group string, commit func(offsets []int64)) {
	reader := classic
	if p.topic == recreated {
		reader = follower
	}
	s.awaitCommit(p, reader)
	entry := s.ledger.sendCommit(p, group, 1)
	commit(append(slices.Repeat([]int64{kafkatest.Skip}, int(p.partition)), entry.offset))
	s.ledger.ackCommit(entry)
}

func (s *stage) awaitCommit(p *life, group string) {
	kafkatest.Await(s.t, func(context.Context) error {
		if !s.ledger.hasCommit(p, group) {
			return fmt.Errorf("%s has no commit on %s/%d", group, p.topic, p.partition)
		}
		return nil
	})
}

func (s *stage) awaitCommits(lives []*life) {
	for _, p := range lives {
		for _, group := range groups {
			if s.ledger.reads(p, group) {
				s.awaitCommit(p, group)
			}
		}
	}
}

func (s *stage) createPassing(partitions int, protocol kafkatest.Protocol) {
	s.passingLives = s.create(recreated, partitions, 3, follower, fixed)
	s.passing = newClients(s.t, s.Cluster, s.ledger)
	s.passing.produce(s.passingLives)
	s.passing.consume(follower, protocol, 0, s.passingLives)
	for _, p := range s.passingLives {
		s.commitOnce(p, fixed, func(offsets []int64) { s.Commit(s.t, fixed, p.topic, offsets...) })
	}
}

// deletePassing deletes the topic from under its clients.
func (s *stage) deletePassing() {
	s.DeleteTopic(s.t, recreated)
	for _, p := range s.passingLives {
		p.deleted = time.Now()
	}
	s.passing.stop()
}

func (s *stage) stopTraffic() {
	s.passing.stop()
	s.lasting.stop()
}
