package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Partition is a group's record of one partition. Scrapes that could not read it leave no trace in its history.
type Partition struct {
	Index int32
	Reading
	LastingPartition

	Moved   bool // its commit changed in this scrape
	Ahead   bool // its commit was beyond the end in this scrape and the one before
	Rewound bool // its commit went back within the last stall_after
	Late    bool // its time lag was too long in the scrape in which its commit last moved
	Pace    Pace
	Load    *Load // only in a group that scales on rates

	seen       bool
	generation int // of the log
	backlog    lag.Backlog
	seenAt     time.Duration
	movedAt    time.Duration // the scrape in which the commit last changed, or else the first
	rewoundAt  lag.Maybe[time.Duration]
	changes    samples
}

// A Reading is what one scrape found of a group on a partition.
type Reading struct {
	Commit  lag.Maybe[int64]
	Backlog lag.Maybe[lag.Backlog]
	Owner   lag.Maybe[lag.Owner]
	Unowned bool // it is known that no member owns the partition

	TimeLag, TimeSpan lag.Maybe[time.Duration]
}

func (r Row) observe(now, interval time.Duration) {
	backlog, known := r.Backlog.Get()
	if !known {
		r.Moved, r.Pace = false, Pace{}
		return
	}
	policy := r.Group.Policy
	commit, committed := r.Commit.Get()
	previous, wasCommitted := r.LastCommit.Get()
	rewound := committed && wasCommitted && commit < previous
	r.Moved = r.seen && r.Commit != r.LastCommit
	if r.Group.Protocol == lag.Share {
		// One unacknowledged record holds the start offset back while the rest is being worked off.
		r.Moved = r.Moved || backlog.Unread < r.backlog.Unread
	}

	if rewound {
		r.rewoundAt = lag.Known(now)
	}
	// None of these jumps is consumption, nor can a rate be measured across them.
	if rewound || backlog.End < r.backlog.End || r.Moved && (r.backlog.Lost > 0 || !committed) {
		r.changes = nil
	}
	if committed && (r.Moved || !r.seen) {
		r.changes = r.changes.add(sample{
			at: now, commit: commit, end: backlog.End,
			first: !r.seen, afterPause: r.seen && now-r.movedAt >= policy.StallAfter,
		}, policy.StallAfter)
	}
	if r.Moved || !r.seen {
		r.movedAt = now
	}
	if r.Moved {
		// Judged just after a commit, the time lag is free of the sawtooth that periodic commits draw.
		timeLag, timed := r.TimeLag.Get()
		r.Late = timed && timeLag > max(policy.DelayTarget/3, interval+lag.Tolerance(policy.DelayTarget, timeLag)/2)
	}

	r.Stalled = r.stalledAt(now)
	// What was unread last time may only now have been inspected, and have held no record.
	onlyMarkers := backlog.Oldest > backlog.From && backlog.Oldest >= r.backlog.End
	if r.Moved || onlyMarkers || policy.CaughtUp(backlog) {
		r.Stalled = 0
	}
	rewoundAt, everRewound := r.rewoundAt.Get()
	r.Ahead, r.Rewound = backlog.Ahead && r.backlog.Ahead, everRewound && now-rewoundAt < policy.StallAfter
	r.seen, r.seenAt, r.LastCommit, r.backlog = true, now, r.Commit, backlog
	r.Pace = r.pace(now, interval)
}

// stalledAt returns what the stall clock will read if nothing has changed since the partition was last observed.
func (r Row) stalledAt(now time.Duration) time.Duration {
	if !r.seen || r.Group.Policy.CaughtUp(r.backlog) {
		return 0
	}
	return r.Stalled + now - r.seenAt
}

// Stuck reports whether there have been unread records, and no commit, for the whole window.
func (r Row) Stuck() bool { return r.Stalled >= r.Group.Policy.StallAfter }
