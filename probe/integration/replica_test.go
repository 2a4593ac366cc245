package integration

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe"
)

// A place is a point in a handler's life at which it can be made to hang.
type place struct {
	name      string
	partition int32
}

var inSetup, inCleanup = place{name: "setup"}, place{name: "cleanup"}

// onRecord hangs before a record is marked, whatever becomes of the session.
func onRecord(partition int32) place { return place{"record", partition} }

// retrying hangs before a record is marked, until the session ends.
func retrying(partition int32) place { return place{"retrying", partition} }

// onExit hangs after the claim's channel has closed.
func onExit(partition int32) place { return place{"exit", partition} }

// A replica is a sarama consumer that marks every record.
type replica struct {
	stage *stage
	stop  func()

	mu      sync.Mutex
	traps   map[place]chan struct{}
	hanging map[place]bool
	claims  map[int32]bool
	marks   map[int32]int64             // kept after a claim ends
	session sarama.ConsumerGroupSession // the latest
	endNow  context.CancelFunc          // ends the present session
}

// join starts a replica under a probe, set to hang at these places.
func (s *stage) join(p *probe.Probe, traps ...place) *replica {
	s.Helper()
	consumers, err := sarama.NewConsumerGroup(s.brokers, s.group, s.config)
	require.NoError(s, err)
	r := &replica{stage: s, traps: map[place]chan struct{}{}, hanging: map[place]bool{}, claims: map[int32]bool{}, marks: map[int32]int64{}}
	r.trap(traps...)
	ctx, cancel := context.WithCancel(context.Background())
	var consuming sync.WaitGroup
	consuming.Go(func() {
		for ctx.Err() == nil {
			session, end := context.WithCancel(ctx)
			r.locked(func() { r.endNow = end })
			if err := consumers.Consume(session, []string{s.topic}, p.Wrap(r)); err != nil && session.Err() == nil {
				s.Log("Consume:", err)
			}
			end()
		}
	})
	r.stop = sync.OnceFunc(func() {
		cancel()
		r.release()
		consuming.Wait()
		assert.NoError(s, consumers.Close())
	})
	context.AfterFunc(s.Context(), r.release) // or a replica that stops first would wait for this one to rejoin
	s.Cleanup(r.stop)
	return r
}

func (r *replica) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *replica) trap(places ...place) {
	r.locked(func() {
		for _, at := range places {
			r.traps[at] = make(chan struct{})
		}
	})
}

func (r *replica) release() {
	r.locked(func() {
		for _, trap := range r.traps {
			close(trap)
		}
		clear(r.traps)
	})
}

// step lets the handler past a place once.
func (r *replica) step(at place) {
	var trap chan struct{}
	r.locked(func() { trap = r.traps[at] })
	trap <- struct{}{}
}

// reach reports whether the handler got past a place before it gave up.
func (r *replica) reach(at place, giveUp <-chan struct{}) bool {
	var trap chan struct{}
	r.locked(func() { trap, r.hanging[at] = r.traps[at], r.traps[at] != nil })
	if trap == nil {
		return true
	}
	defer r.locked(func() { r.hanging[at] = false })
	select {
	case <-trap:
		return true
	case <-giveUp:
		return false
	}
}

func (r *replica) hangs(at place) (hangs bool) {
	r.locked(func() { hangs = r.hanging[at] })
	return hangs
}

func (r *replica) awaitHang(at place) {
	r.stage.Helper()
	r.stage.await("the handler hangs at "+at.name, func() bool { return r.hangs(at) })
}

func (r *replica) owned() (partitions []int32) {
	r.locked(func() { partitions = slices.Sorted(maps.Keys(r.claims)) })
	return partitions
}

func (r *replica) awaitClaims(count int) {
	r.stage.Helper()
	r.stage.await("the replica has its claims", func() bool { return len(r.owned()) == count })
}

func (r *replica) awaitSessionEnd() {
	r.stage.Helper()
	r.stage.await("the session ends", func() (ended bool) {
		r.locked(func() { ended = r.session.Context().Err() != nil })
		return ended
	})
}

// rejoin ends the session, and waits for the next one's Setup.
func (r *replica) rejoin() {
	var before sarama.ConsumerGroupSession
	r.locked(func() {
		before = r.session
		r.endNow()
	})
	r.stage.await("a new session begins", func() (began bool) {
		r.locked(func() { began = r.session != before })
		return began
	})
}

func (r *replica) Setup(session sarama.ConsumerGroupSession) error {
	r.locked(func() { r.session = session })
	r.reach(inSetup, nil)
	return nil
}

func (r *replica) Cleanup(sarama.ConsumerGroupSession) error {
	r.reach(inCleanup, nil)
	return nil
}

func (r *replica) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	partition := claim.Partition()
	r.locked(func() { r.claims[partition] = true })
	defer r.locked(func() { delete(r.claims, partition) })
	for record := range claim.Messages() {
		r.reach(onRecord(partition), nil)
		if !r.reach(retrying(partition), session.Context().Done()) {
			return nil
		}
		session.MarkMessage(record, "")
		r.locked(func() { r.marks[partition] = record.Offset + 1 })
	}
	r.reach(onExit(partition), nil)
	return nil
}
