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

// A Ledger follows the partitions of one replica. It is safe for concurrent use.
type Ledger struct {
	rules Rules

	mu       sync.Mutex
	tracks   map[Partition]*track
	looks    int // that had anything to read
	lastLook time.Time
}

// NewLedger returns the ledger of a replica that owns nothing.
func NewLedger(rules Rules) *Ledger { return &Ledger{rules: rules, tracks: map[Partition]*track{}} }

func (l *Ledger) with(p Partition, use func(*track)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t := l.tracks[p]; t != nil {
		use(t)
	}
}

// Assign notes that the replica owns a partition, and reports whether that is news.
func (l *Ledger) Assign(p Partition, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tracks[p] == nil {
		l.tracks[p] = &track{}
	}
	t := l.tracks[p]
	if t.held {
		return false
	}
	t.begin(now)
	t.assignment = assignment{}
	return true
}

// Revoke notes that the replica no longer owns a partition.
func (l *Ledger) Revoke(p Partition, now time.Time) {
	l.with(p, func(t *track) {
		if t.held {
			t.tenure.end(now)
		}
	})
}

// SkipsTo notes that the consumer of a partition just assigned ignores all below an offset, whatever the commit.
// It replaces the guess that the first reading would give.
func (l *Ledger) SkipsTo(p Partition, offset int64) {
	l.with(p, func(t *track) { t.origin, t.hasOrigin = offset, true })
}

// Begin starts a look, and returns the partitions to read: all that were owned at any time since the last one, so that
// short assignments cannot slip between looks.
func (l *Ledger) Begin(now time.Time) map[Partition]Stamp {
	l.mu.Lock()
	defer l.mu.Unlock()
	stamps := map[Partition]Stamp{}
	for p, t := range l.tracks {
		switch {
		case t.held || t.changed.After(l.lastLook):
			stamps[p] = Stamp{look: l.looks + 1, assignment: t.assignments, held: t.held, owned: t.owned(now)}
		case now.Sub(t.changed) > memory:
			delete(l.tracks, p)
		}
	}
	l.lastLook = now
	if len(stamps) > 0 {
		l.looks++
	}
	return stamps
}

// Waits reports whether any of these commits prolongs a wait. Only then does the state of the group matter.
func (l *Ledger) Waits(commits map[Partition]Commit) (waits bool) {
	for p, commit := range commits {
		l.with(p, func(t *track) { waits = waits || t.wait != nil && commit == t.commit })
	}
	return waits
}

// Record takes in what a look read.
func (l *Ledger) Record(p Partition, s Stamp, r Reading, now time.Time) {
	l.with(p, func(t *track) { t.record(s, r, l.rules, now) })
}

// Doubt returns the offset to fetch from, if a verdict may come to depend on whether the unread offsets are records.
func (l *Ledger) Doubt(p Partition) (from int64, doubtful bool) {
	l.with(p, func(t *track) { from, doubtful = t.next, t.doubtful() })
	return from, doubtful
}

// Learn takes in what a fetch from that offset found.
func (l *Ledger) Learn(p Partition, from int64, f Finding, now time.Time) {
	l.with(p, func(t *track) { t.learn(from, f, now) })
}

// Blind reports whether a read has failed, for a partition that is owned or was among the last to be.
func (l *Ledger) Blind() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range l.tracks {
		if t.blind && (t.held || t.latest.look == l.looks) {
			return true
		}
	}
	return false
}

// Offsets describes a partition's offsets as they were last read.
func (l *Ledger) Offsets(p Partition) (text string) {
	l.with(p, func(t *track) { text = t.offsets() })
	return text
}

// Failures returns the reason for each partition that fails.
func (l *Ledger) Failures() map[Partition]error {
	l.mu.Lock()
	defer l.mu.Unlock()
	failures := map[Partition]error{}
	for p, t := range l.tracks {
		if err := t.verdict(l.rules); err != nil {
			failures[p] = err
		}
	}
	return failures
}
