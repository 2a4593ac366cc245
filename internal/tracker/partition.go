package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Partition is a group's record of one partition. Scrapes that could not read it leave no trace in its history.
// There is one for each commit, so its small fields stand together, where they take no padding.
type Partition struct {
	Reading
	LastingPartition

	NewlyLost, RewoundBy int64 // in this scrape
	Pace                 Pace
	Load                 *Load // only in a group that scales on rates

	Index   int32
	Moved   bool  // its commit changed in this scrape
	Ahead   bool  // its commit was beyond the end in this scrape and the one before
	Rewound bool  // its commit went back within the last stall_after
	Waiting bool  // for its turn, since its commit last moved
	Doubt   Doubt // why standing still may be its usual rest

	seen, missed bool // in any scrape; not in the last one
	startMoved   bool // in the last scrape
	unowned      bool // then, or earlier in this stall
	restored     bool // from storage, and not yet read since
	everRewound  bool

	generation  int // of the log
	backlog     lag.Backlog
	seenAt      time.Duration
	movedAt     time.Duration // the scrape in which the commit last changed, or else the first
	rewoundAt   time.Duration
	sincePrompt lag.Maybe[time.Duration] // since it was caught up, or committed all that the scrape before had seen
	age         time.Duration            // its time lag in the last scrape
	endAtCommit int64
	lastMember  *Member
	changes     packedSamples
}

// A Reading is what one scrape found of a group on a partition.
type Reading struct {
	Commit  lag.Maybe[int64]
	Backlog lag.Maybe[lag.Backlog]

	TimeLag, TimeSpan lag.Maybe[time.Duration]

	Unowned bool // it is known that no member owns the partition
	expired bool // Kafka no longer has the commit
	ignored bool // it has no commit, and so is not this group's
	owner   *Member
}

// A tick is the time from one observation to the next.
type tick struct {
	interval time.Duration // between scrapes, as configured
	watched  time.Duration // what counts of the time that has passed
}

// tickOver counts only one interval of an outage. The consumers may have been cut off as we were, and need time to return.
func tickOver(elapsed, interval time.Duration, outage bool) tick {
	if outage {
		elapsed = min(elapsed, interval)
	}
	return tick{interval, elapsed}
}

func (r Row) observe(at lag.Moment, interval time.Duration) {
	now := at.Monotonic
	backlog, known := r.Backlog.Get()
	if r.NewlyLost, r.RewoundBy = 0, 0; !known {
		r.Moved, r.missed, r.Pace = false, true, Pace{}
		return
	}
	if !r.seen {
		r.seenAt, r.movedAt = now, now
	}
	if r.restored {
		r.resume(interval)
	}
	tick := tickOver(now-r.seenAt, interval, r.missed)
	r.Moved = r.seen && r.Commit != r.LastCommit
	if r.Group.Protocol == lag.Share {
		// One unacknowledged record holds the start offset back while the rest is being worked off.
		r.Moved = r.Moved || backlog.Unread < r.backlog.Unread
	}

	lostBefore := r.Loss.Total()
	jumped := r.accountLoss(now, tick, backlog)
	backlog.Lost, r.NewlyLost = r.Loss.Total(), max(r.Loss.Total()-lostBefore, 0)
	r.Backlog = lag.Known(backlog)
	if r.Moved && !jumped {
		r.learnFromCommit(now, tick, backlog)
	}
	r.timeRest(tick, backlog)
	r.sample(now, backlog, jumped)
	r.observeLateness(tick, backlog, jumped)
	r.observeStall(at.Wall, tick, backlog)

	r.Ahead, r.Rewound = backlog.Ahead && r.backlog.Ahead, r.everRewound && now-r.rewoundAt < r.Group.Policy.StallAfter
	r.startMoved = r.seen && backlog.Start > r.backlog.Start
	r.seen, r.missed, r.seenAt, r.LastCommit, r.backlog = true, false, now, r.Commit, backlog
	r.age, r.unowned, r.HasMoved = r.TimeLag.Or(0), r.Unowned || r.unowned && r.Stalled > 0, r.HasMoved || r.Moved
	r.observeRest(tick, backlog)
	r.Pace = r.pace(now, interval)
}

// learnFromCommit adds a commit that has just moved to the group's habit. Rewinds and outages say nothing of that.
func (r Row) learnFromCommit(now time.Duration, tick tick, backlog lag.Backlog) {
	previous, wasCommitted := r.LastCommit.Get()
	advance := r.Commit.Or(0) - previous
	if advance < 0 {
		return
	}
	r.Group.progressed = true
	switch {
	case !wasCommitted: // its records may be older than the group
		r.Group.cycle.seen = true
	case advance > 0 && r.learnRest(backlog, advance):
	case !r.missed:
		r.addToCycle(now, tick)
	}
	r.endAtCommit = backlog.End
}

func (r Row) observeLateness(tick tick, backlog lag.Backlog, jumped bool) {
	caughtUp, commit := r.CaughtUp(backlog), r.Commit.Or(0)
	if since, ever := r.sincePrompt.Get(); caughtUp && commit >= backlog.Start && !jumped || r.Moved && !jumped && commit >= r.backlog.End {
		r.sincePrompt = lag.Known[time.Duration](0)
	} else if ever {
		r.sincePrompt = lag.Known(since + tick.watched)
	}
	if r.Moved || caughtUp {
		// Judged just after a commit, the time lag is free of the sawtooth that periodic commits draw.
		policy, usual := r.Group.Entry.Policy, r.Group.Habit.Delay.Or(0)
		if !policy.LearnTarget {
			usual = 0
		}
		if r.Delay = r.TimeLag.Or(0); r.doubt(backlog.Unread, backlog.End) == Collecting {
			r.Delay = 0
		}
		r.Late = r.Delay > usual*5/4+max(policy.DelayTarget/3, tick.interval+lag.Tolerance(policy.DelayTarget, r.Delay)/2)
	}
}

func (r Row) observeStall(wall time.Time, tick tick, backlog lag.Backlog) {
	r.Stalled = r.stalledAfter(tick)
	// What was unread last time may only now have been inspected, and have held no record.
	onlyMarkers := r.seen && backlog.Oldest > backlog.From && backlog.Oldest >= r.backlog.End
	unblocked := r.backlog.Blocked && !backlog.Blocked // only now could it move
	if r.Moved || onlyMarkers || unblocked || r.CaughtUp(backlog) {
		r.Stalled, r.PassedOver, r.OwnerChanged, r.Waiting = 0, false, false, false
	}
	if r.Stalled == 0 {
		r.Since = wall.Unix()
	}
	if !r.Late || r.LateSince == 0 {
		r.LateSince = wall.Unix()
	}
	if r.owner != nil {
		r.owner.Recalled = r.owner.Recalled || !r.seen && r.LastOwner != nil && *r.LastOwner == r.owner.Owner
		r.OwnerChanged = r.OwnerChanged || r.lastMember != nil && r.owner != r.lastMember && r.Stalled > r.Group.CommitDue(tick.interval)
		r.lastMember, r.LastOwner = r.owner, &r.owner.Owner
	}
}

// sample keeps a commit that has changed for the rates, here and in the topic's sums.
func (r Row) sample(now time.Duration, backlog lag.Backlog, jumped bool) {
	commit, committed := r.Commit.Get()
	previous, wasCommitted := r.LastCommit.Get()
	rewound := r.Moved && committed && commit < previous
	if rewound {
		r.everRewound, r.rewoundAt, r.RewoundBy = true, now, previous-commit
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
			first: !r.seen, afterPause: r.Waiting || now-r.movedAt >= r.Group.Policy.StallAfter,
		}, r.Group.Entry.Policy.StallAfter)
	}
	if r.Moved {
		r.movedAt = now
	}
}

// stalledAfter returns what the stall clock will read if nothing has changed since the partition was last observed.
func (r Row) stalledAfter(tick tick) time.Duration {
	if !r.seen {
		return r.Stalled // which is 0 unless it was restored
	}
	if r.CaughtUp(r.backlog) {
		return 0
	}
	return r.Stalled + tick.watched
}

// Stuck reports whether there have been unread records, and no commit, for the whole window.
func (r Row) Stuck() bool { return r.Stalled >= r.Group.Policy.StallAfter && !r.Excused }

// Overdue reports whether its commit has stood still for longer than that of a working group would.
func (r Row) Overdue(interval time.Duration) bool {
	g := r.Group
	due := g.CommitDue(interval) + g.Habit.Delay.Or(0)
	if !g.Habit.Period.IsKnown() {
		due = max(due, g.Policy.StallAfter/4)
	}
	return r.Doubt == NoDoubt && r.Stalled > min(g.Policy.StallAfter, due)
}

// ProduceRate is the rate at which the partition was produced to between its last commits, or 0.
func (r Row) ProduceRate() float64 {
	changes := r.changes.unpack(new(sampleBuffer))
	if len(changes) < 2 {
		return 0
	}
	_, produced, seconds := changes.since(0)
	return produced / seconds
}
