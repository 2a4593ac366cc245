package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Partition is a group's record of one partition. Scrapes that could not read it leave no trace in its history.
// There is one for each commit, so it holds only what a healthy one needs, and its pointers and its small
// fields stand together: that saves the garbage collector time, and padding.
type Partition struct {
	Reading
	*Trouble
	LastingPartition

	Index      int32
	generation int32  // of the log
	changesAt  uint32 // where its list begins in the changes of its topic, from 1; 0 if it has none

	Moved bool  // its commit changed in this scrape
	Owes  bool  // records that it should commit without waiting for more
	Doubt Doubt // why its unread records are not owed
	Trend Trend

	seen       bool // in any scrape
	unowned    bool // in the last scrape, or earlier in this stall
	asleep     bool // it had no owner even before the records came that it owes
	hadOwner   bool // since the receiver started, so LastOwner points into that Member
	unattended bool // its commit last moved while the group had no members

	last        lastBacklog
	seenAt      time.Duration
	movedAt     time.Duration              // the scrape in which the commit last changed, or else the first
	sincePrompt lag.Natural[time.Duration] // since it was caught up, or committed all that the scrape before had seen
	age         time.Duration              // its time lag in the last scrape
	endAtCommit int64
	workRate    float64 // records a second that the consumer reads when it has work, or 0 if that is not known
}

// A lastBacklog is a partition's backlog when it was last observed.
type lastBacklog struct{ Start, End, Unread int64 }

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

// observe takes the samples of the commit's last changes, and returns those to keep.
func (r Row) observe(at lag.Moment, changes samples) samples {
	now, interval := at.Monotonic, r.Group.Interval
	backlog, known := r.Backlog().Get()
	if r.NewlyLost, r.ResetBy = 0, 0; !known {
		r.Moved, r.missed = false, true
		return changes
	}
	if !r.seen {
		r.seenAt, r.movedAt = now, now
	}
	if r.restored {
		r.resume()
	}
	tick := tickOver(now-r.seenAt, interval, r.missed)
	r.Moved = r.seen && r.Commit != r.LastCommit
	if r.Group.Protocol == lag.Share {
		// One unacknowledged record holds the start offset back while the rest is being worked off.
		r.Moved = r.Moved || backlog.Unread < r.last.Unread
	}
	lostBefore := r.Loss.Total()
	jumped := r.accountLoss(now, tick, backlog)
	backlog.Lost, r.NewlyLost = r.Loss.Total(), max(r.Loss.Total()-lostBefore, 0)
	if r.Moved {
		jumped = r.observeMove(now, tick, backlog, jumped)
	}

	rose, owed := r.observeHeight(backlog), r.Owes
	r.Owes, r.Doubt = r.owed(backlog)
	r.observeRest(tick.watched, backlog)
	changes = r.sample(changes, now, backlog, jumped)
	r.observeLateness(at.Wall, tick, backlog, jumped)
	r.observeStall(at.Wall, tick, backlog, rose, owed)

	if now-r.rewoundAt >= r.Topic.StallAfter {
		r.Rewound, r.rewoundAt = false, 0
	}
	r.Ahead, r.wasAhead, r.wasBlocked = backlog.Ahead && r.wasAhead, backlog.Ahead, backlog.Blocked
	r.startMoved = r.seen && backlog.Start > r.last.Start
	r.seen, r.missed, r.seenAt, r.LastCommit, r.last = true, false, now, r.Commit, lastBacklog{backlog.Start, backlog.End, backlog.Unread}
	r.age, r.HasMoved = r.Group.Discount(r.TimeLag.Or(0)), r.HasMoved || r.Moved
	r.unowned, r.asleep = r.Unowned || r.unowned && r.Stalled > 0, r.Unowned && !r.Owes && r.Quiet > promptWait || r.asleep && !r.Moved && (r.Owes || r.Unowned)
	return changes
}

// observeMove tells work from a commit that was set by hand or over lost records, and reports whether it was no work.
func (r Row) observeMove(now time.Duration, tick tick, backlog lag.Backlog, overLost bool) (jumped bool) {
	g := r.Group
	previous, wasCommitted := r.LastCommit.Get()
	advance := r.Commit.Or(0) - previous
	// Kafka's tools reset offsets only in an empty group. A job that comes and goes between two scrapes does so again.
	unattended := g.HadMembers && r.unowned && g.Members == lag.Known[int64](0)
	byHand := unattended && !r.unattended && wasCommitted && r.Topic.Habit.Regular == enoughCommits && r.Stalled > r.CommitDue()+r.Topic.Stall.Usual
	switch r.unattended = unattended; {
	case advance < 0 && r.Commit.IsKnown():
		r.Rewound, r.rewoundAt, r.ResetBy = true, now, advance
		return true
	case byHand && advance > 0:
		r.ResetBy = max(r.Commit.Or(0)-max(previous, r.last.Start), 0)
		return true
	case overLost || advance < 0:
		return true
	case wasCommitted && advance > 0:
		r.learnRemainder(backlog, advance)
	}
	// The records of a first commit may be older than the group, and what was missed says nothing of a wait.
	if wasCommitted && !r.missed && !r.unwatched && g.Unwatched == 0 && !r.Looping() {
		r.addToCycle(now, tick, backlog.End)
	}
	g.progressed, r.endAtCommit = true, backlog.End
	return false
}

func (r Row) observeLateness(wall time.Time, tick tick, backlog lag.Backlog, jumped bool) {
	caughtUp, commit := r.CaughtUp(backlog.Unread), r.Commit.Or(0)
	if since, ever := r.sincePrompt.Get(); caughtUp && commit >= backlog.Start && !jumped || r.Moved && !jumped && commit >= r.last.End {
		r.sincePrompt = lag.KnownNatural[time.Duration](0)
	} else if ever {
		r.sincePrompt = lag.KnownNatural(since + tick.watched)
	}
	if r.Moved || caughtUp {
		// Judged just after a commit, the time lag is free of the sawtooth that periodic commits draw.
		policy, held := &r.Group.Policy, time.Duration(0)
		if policy.LearnTarget {
			held = r.Topic.Held()
		}
		if r.Delay = r.Group.Discount(r.TimeLag.Or(0)); r.Doubt >= StaleCommit {
			r.Delay = 0
		}
		r.Late = r.Delay > held*5/4+max(policy.DelayTarget/3, tick.interval+lag.Tolerance(policy.DelayTarget, r.Delay)/2)
	}
	if !r.Late || r.LateSince == 0 {
		r.LateSince = uint32(wall.Unix())
	}
}

// sample keeps a commit that has changed for the rates, here and in the topic's sums.
func (r Row) sample(changes samples, now time.Duration, backlog lag.Backlog, jumped bool) samples {
	commit, committed := r.Commit.Get()
	previous, wasCommitted := r.LastCommit.Get()
	// No jump is consumption, nor can a rate be measured across one.
	switch {
	case jumped || backlog.End < r.last.End:
		changes, r.Topic.progress = changes[:0], nil
	case r.seen:
		r.Topic.sums.end += backlog.End - r.last.End
		if wasCommitted {
			r.Topic.sums.commit += commit - previous
		} else if committed {
			r.Topic.sums.commit += max(commit-r.last.End+r.last.Unread, 0)
		}
	}
	if committed && (r.Moved || !r.seen) {
		changes = changes.add(sample{
			at: now, commit: commit, end: backlog.End,
			first: !r.seen, afterPause: r.Waiting || now-r.movedAt >= r.Topic.StallAfter,
		}, r.Group.Policy.StallAfter)
	}
	if r.Moved {
		r.movedAt = now
	}
	return changes
}

func (r Row) changes(buffer *sampleBuffer) samples {
	if r.changesAt == 0 {
		return buffer[:0]
	}
	return r.Topic.changes[r.changesAt-1:].unpack(buffer)
}

// ProduceRate is the rate at which the partition was produced to between its last commits, or 0.
func (r Row) ProduceRate() float64 {
	changes := r.changes(new(sampleBuffer))
	if len(changes) < 2 {
		return 0
	}
	_, produced, seconds := changes.since(0)
	return produced / seconds
}
