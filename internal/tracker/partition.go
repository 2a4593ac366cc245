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
	Late    bool // its time lag was too long in the scrape in which its commit last moved, and it has not caught up since
	Pace    Pace
	Load    *Load // only in a group that scales on rates

	seen, missed bool // in any scrape; not in the last one
	waiting      bool // for its turn, since its commit last moved
	startMoved   bool // in the last scrape
	generation   int  // of the log
	backlog      lag.Backlog
	seenAt       time.Duration
	movedAt      time.Duration // the scrape in which the commit last changed, or else the first
	rewoundAt    lag.Maybe[time.Duration]
	sincePrompt  lag.Maybe[time.Duration] // since it was caught up, or committed all that the scrape before had seen
	changes      samples
}

// A Reading is what one scrape found of a group on a partition.
type Reading struct {
	Commit  lag.Maybe[int64]
	Backlog lag.Maybe[lag.Backlog]
	Owner   lag.Maybe[lag.Owner]
	Unowned bool // it is known that no member owns the partition

	TimeLag, TimeSpan lag.Maybe[time.Duration]

	ignored bool // it has no commit, and so is not this group's
	owner   *Member
}

// A step is the time from one observation to the next.
type step struct {
	interval time.Duration // between scrapes, as configured
	watched  time.Duration // what counts of the time that has passed
}

// stepOver counts only one interval of an outage. The consumers may have been cut off as we were, and need time to return.
func stepOver(elapsed, interval time.Duration, outage bool) step {
	if outage {
		elapsed = min(elapsed, interval)
	}
	return step{interval, elapsed}
}

func (r Row) observe(now, interval time.Duration) {
	backlog, known := r.Backlog.Get()
	if !known {
		r.Moved, r.missed, r.Pace = false, true, Pace{}
		return
	}
	if !r.seen {
		r.seenAt, r.movedAt = now, now
	}
	step, policy := stepOver(now-r.seenAt, interval, r.missed), r.Group.Policy
	r.Moved = r.seen && r.Commit != r.LastCommit
	if r.Group.Protocol == lag.Share {
		// One unacknowledged record holds the start offset back while the rest is being worked off.
		r.Moved = r.Moved || backlog.Unread < r.backlog.Unread
	}

	jumped := r.accountLoss(now, step, backlog)
	backlog.Lost = r.Loss.Total()
	r.Backlog = lag.Known(backlog)
	r.sample(now, backlog, jumped)

	caughtUp := policy.CaughtUp(backlog)
	if since, ever := r.sincePrompt.Get(); caughtUp && backlog.Lost == 0 && r.Commit.Or(0) >= backlog.Start || r.Moved && !jumped && r.Commit.Or(0) >= r.backlog.End {
		r.sincePrompt = lag.Known[time.Duration](0)
	} else if ever {
		r.sincePrompt = lag.Known(since + step.watched)
	}
	if r.Moved || caughtUp {
		// Judged just after a commit, the time lag is free of the sawtooth that periodic commits draw.
		timeLag, target := r.TimeLag.Or(0), r.Group.Entry.Policy.DelayTarget
		r.Late = timeLag > max(target/3, interval+lag.Tolerance(target, timeLag)/2)
	}

	r.Stalled = r.stalledAfter(step)
	// What was unread last time may only now have been inspected, and have held no record.
	onlyMarkers := backlog.Oldest > backlog.From && backlog.Oldest >= r.backlog.End
	if r.Moved || onlyMarkers || caughtUp {
		r.Stalled, r.PassedOver, r.waiting = 0, false, false
	}
	rewoundAt, everRewound := r.rewoundAt.Get()
	r.Ahead, r.Rewound = backlog.Ahead && r.backlog.Ahead, everRewound && now-rewoundAt < policy.StallAfter
	r.startMoved = r.seen && backlog.Start > r.backlog.Start
	r.seen, r.missed, r.seenAt, r.LastCommit, r.backlog = true, false, now, r.Commit, backlog
	r.Pace = r.pace(now, interval)
}

// sample keeps a commit that has changed for the rates, here and in the topic's sums.
func (r Row) sample(now time.Duration, backlog lag.Backlog, jumped bool) {
	commit, committed := r.Commit.Get()
	previous, wasCommitted := r.LastCommit.Get()
	rewound := r.Moved && committed && commit < previous
	if rewound {
		r.rewoundAt = lag.Known(now)
	}
	// None of these jumps is consumption, nor can a rate be measured across them.
	switch {
	case rewound || jumped || backlog.End < r.backlog.End || r.Moved && !committed:
		r.changes, r.Topic.progress = nil, nil
	case r.seen:
		r.Topic.sums.end += backlog.End - r.backlog.End
		if wasCommitted {
			r.Topic.sums.commit += commit - previous
		} else if committed {
			r.Topic.sums.commit += max(commit-r.backlog.From, 0)
		}
	}
	if committed && (r.Moved || !r.seen) {
		r.changes = r.changes.add(sample{
			at: now, commit: commit, end: backlog.End,
			first: !r.seen, afterPause: r.waiting || now-r.movedAt >= r.Group.Policy.StallAfter,
		}, r.Group.Entry.Policy.StallAfter)
	}
	if r.Moved {
		r.movedAt = now
	}
}

// stalledAfter returns what the stall clock will read if nothing has changed since the partition was last observed.
func (r Row) stalledAfter(step step) time.Duration {
	if !r.seen || r.Group.Policy.CaughtUp(r.backlog) {
		return 0
	}
	return r.Stalled + step.watched
}

// Stuck reports whether there have been unread records, and no commit, for the whole window.
func (r Row) Stuck() bool { return r.Stalled >= r.Group.Policy.StallAfter }
