package stall

import (
	"sync"
	"time"
)

// memory is how long a revoked partition's clock is kept for its return.
const memory = 24 * time.Hour

// Rules say how partitions are judged.
type Rules struct {
	Window           time.Duration
	FromEnd          bool // a consumer with no usable commit begins at the end of the log, not at its start
	IgnoreReadErrors bool
}

// A Tracker follows the partitions of one replica. It is safe for concurrent use.
type Tracker struct {
	rules Rules

	mu         sync.Mutex
	partitions map[Partition]*progress
	polls      int // that had anything to read
	lastPoll   time.Time
}

// NewTracker returns the tracker of a replica that owns nothing.
func NewTracker(rules Rules) *Tracker {
	return &Tracker{rules: rules, partitions: map[Partition]*progress{}}
}

func (tr *Tracker) with(p Partition, use func(*progress)) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if t := tr.partitions[p]; t != nil {
		use(t)
	}
}

// Assign notes that the replica owns a partition, and reports whether that is news.
func (tr *Tracker) Assign(p Partition, now time.Time) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.partitions[p] == nil {
		tr.partitions[p] = &progress{}
	}
	t := tr.partitions[p]
	if t.held {
		return false
	}
	t.begin(now)
	t.assignment = assignment{}
	return true
}

// Revoke notes that the replica no longer owns a partition.
func (tr *Tracker) Revoke(p Partition, now time.Time) {
	tr.with(p, func(t *progress) {
		if t.held {
			t.ownership.end(now)
		}
	})
}

// SkipsTo notes that the consumer of a partition just assigned ignores all below an offset, whatever the commit.
// It replaces the guess that the first reading would give.
func (tr *Tracker) SkipsTo(p Partition, offset int64) {
	tr.with(p, func(t *progress) { t.origin, t.hasOrigin = offset, true })
}

// Begin starts a poll, and returns the partitions to read: all that were owned at any time since the last one, so that
// short assignments cannot slip between polls.
func (tr *Tracker) Begin(now time.Time) map[Partition]PollStart {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	starts := map[Partition]PollStart{}
	for p, t := range tr.partitions {
		switch {
		case t.held || t.changed.After(tr.lastPoll):
			starts[p] = PollStart{poll: tr.polls + 1, assignment: t.assignments, held: t.held, owned: t.owned(now)}
		case now.Sub(t.changed) > memory:
			delete(tr.partitions, p)
		}
	}
	tr.lastPoll = now
	if len(starts) > 0 {
		tr.polls++
	}
	return starts
}

// Waits reports whether any of these commits prolongs a wait. Only then does the state of the group matter.
func (tr *Tracker) Waits(commits map[Partition]Commit) (waits bool) {
	for p, commit := range commits {
		tr.with(p, func(t *progress) { waits = waits || t.wait != nil && commit == t.commit })
	}
	return waits
}

// Record takes in what a poll read.
func (tr *Tracker) Record(p Partition, s PollStart, r Reading, now time.Time) {
	tr.with(p, func(t *progress) { t.record(s, r, tr.rules, now) })
}

// NeedsFetch returns the offset to fetch from, if a verdict may come to depend on whether the unread offsets are records.
func (tr *Tracker) NeedsFetch(p Partition) (from int64, needed bool) {
	tr.with(p, func(t *progress) { from, needed = t.next, t.needsFetch() })
	return from, needed
}

// RecordFetch takes in what a fetch from that offset found.
func (tr *Tracker) RecordFetch(p Partition, from int64, f FetchResult, now time.Time) {
	tr.with(p, func(t *progress) { t.recordFetch(from, f, now) })
}

// ReadFailed reports whether a read has failed, for a partition that is owned or was among the last to be.
func (tr *Tracker) ReadFailed() bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	for _, t := range tr.partitions {
		if t.readFailed && (t.held || t.latest.poll == tr.polls) {
			return true
		}
	}
	return false
}

// Offsets describes a partition's offsets as they were last read.
func (tr *Tracker) Offsets(p Partition) (text string) {
	tr.with(p, func(t *progress) { text = t.offsets() })
	return text
}

// Failures returns the reason for each partition that fails.
func (tr *Tracker) Failures() map[Partition]error {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	failures := map[Partition]error{}
	for p, t := range tr.partitions {
		if err := t.verdict(tr.rules); err != nil {
			failures[p] = err
		}
	}
	return failures
}
