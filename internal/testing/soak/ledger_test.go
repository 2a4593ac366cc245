package soak

import (
	"slices"
	"sync"
	"time"
)

// A ledger is what the test's clients sent and what was acknowledged, and when. It never asks a broker for an offset.
// Its contents are read only after the clients have stopped.
type ledger struct {
	mu      sync.Mutex
	lives   []*life
	outages []period // in which no broker ran
}

// A life is one partition from its creation to its deletion.
type life struct {
	topic     string
	partition int32
	// From before the creation was asked for until every broker knew of the deletion. Zero while it lives.
	created, deleted time.Time
	// One at a time, so they are in order of offset as well as of time.
	writes  []*write
	commits map[string][]*commit // by group, never going back

	retention time.Duration // zero if records are kept
	hung      time.Time     // when the group that retention overtakes stopped reading
}

// An attempt that is not acknowledged may still have taken effect.
type attempt struct{ sent, acked time.Time }

func (a attempt) ackedBy(t time.Time) bool { return !a.acked.IsZero() && !a.acked.After(t) }

// A write is a record or a transaction marker. Markers are never acknowledged, since no client learns their offsets.
type write struct {
	attempt
	offset int64 // once acknowledged
	fate   fate
}

// A fate says whether a read_committed consumer is given a write.
type fate int

const (
	undecided fate = iota
	delivered
	withheld
)

type commit struct {
	attempt
	offset int64
}

func (l *ledger) begin(topic string, partitions int, groups ...string) []*life {
	l.mu.Lock()
	defer l.mu.Unlock()
	var lives []*life
	for partition := range int32(partitions) {
		p := &life{topic: topic, partition: partition, created: time.Now(), commits: map[string][]*commit{}}
		for _, group := range groups {
			p.commits[group] = nil
		}
		lives = append(lives, p)
	}
	l.lives = append(l.lives, lives...)
	return lives
}

// send enters a write. A partition has one producer, which alone touches its writes.
func (p *life) send(f fate) *write {
	w := &write{attempt: attempt{sent: time.Now()}, fate: f}
	p.writes = append(p.writes, w)
	return w
}

// sendCommit enters a commit, or returns nil for one that would go back, as after a rebalance it could.
func (l *ledger) sendCommit(p *life, group string, offset int64) *commit {
	l.mu.Lock()
	defer l.mu.Unlock()
	if before := p.commits[group]; len(before) > 0 && before[len(before)-1].offset > offset {
		return nil
	}
	c := &commit{attempt{sent: time.Now()}, offset}
	p.commits[group] = append(p.commits[group], c)
	return c
}

func (l *ledger) ackCommit(c *commit) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.acked = time.Now()
}

func (l *ledger) hasCommit(p *life, group string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(p.commits[group], func(c *commit) bool { return !c.acked.IsZero() })
}

func (l *ledger) reads(p *life, group string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, reads := p.commits[group]
	return reads
}
