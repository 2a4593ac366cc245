package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// loopRewinds is the count of [LastingPartition.Rewinds] from which a commit goes round in a loop.
const loopRewinds = 4

// observeHeight follows the highest commit, and reports whether that has just risen.
func (r Row) observeHeight(backlog lag.Backlog) (rose bool) {
	commit, committed := r.Commit.Get()
	previous := r.LastCommit.Or(commit)
	if r.High > backlog.End { // the log was truncated
		r.High, r.Escape = min(commit, backlog.End), 0
	}
	switch {
	case !committed || r.Group.Protocol == lag.Share:
		r.High = 0
		return r.Moved
	case commit < previous:
		// Scrapes catch a loop at chance points, so a height is new only well above those that it has reached.
		r.Escape = max(r.Escape, min(2*r.High-commit, backlog.End))
		if r.Rewinds++; 2*previous > commit+r.High {
			r.Rewinds++
		}
		r.Rewinds = min(r.Rewinds, loopRewinds)
	case !backlog.Ahead && commit >= r.Escape && commit >= r.High:
		r.High, r.Escape, r.Rewinds = commit, 0, 0
		return r.Moved
	case !backlog.Ahead:
		r.High = max(r.High, commit)
	}
	return false
}

// Looping reports whether the commit keeps going back, and reaches no new height.
func (r Row) Looping() bool { return r.Rewinds >= loopRewinds && r.Owes }

// observeStall runs the two stall clocks.
func (r Row) observeStall(wall time.Time, tick tick, backlog lag.Backlog, rose, owed bool) {
	if r.Group.Resting {
		tick.watched = 0
	}
	if r.Stalled = r.stalledAfter(tick); owed {
		if r.Owing += tick.watched; (r.Group.Members.Or(0) > 0 || r.LeftBehind) && !r.CatchingUp() && r.Group.Unwatched == 0 {
			r.Attended += tick.watched
		}
	}
	// What was unread last time may only now have been inspected, and have held no record.
	onlyMarkers := r.seen && backlog.Oldest > backlog.From && backlog.Oldest >= r.last.End
	unblocked := r.wasBlocked && !backlog.Blocked
	firstOwner := r.seen && r.owner != nil && r.LastOwner == nil && r.unowned && !r.Commit.IsKnown()
	afresh := onlyMarkers || unblocked || firstOwner // only now could it move
	if afresh || rose || !r.Owes {
		r.Owing, r.Attended, r.LeftBehind = 0, 0, false
	}
	switch {
	case r.Looping():
		r.Stalled = max(r.Stalled, r.Owing)
	case afresh || r.Moved || r.CaughtUp(backlog.Unread) || r.Doubt == StaleCommit:
		r.Stalled, r.OwnerChanged, r.NewOwner, r.Accompanied, r.Waiting = 0, false, false, false, false
	}
	if r.unwatched = r.unwatched || 2*r.Group.Unwatched > r.Stalled; r.Stalled == 0 {
		r.Since, r.unwatched = uint32(wall.Unix()), false
	}
	if r.owner != nil {
		r.owner.Recalled = r.owner.Recalled || !r.seen && r.LastOwner != nil && *r.LastOwner == r.owner.Owner
		if r.hadOwner && r.LastOwner != &r.owner.Owner && r.Stalled > r.CommitDue() {
			r.OwnerChanged, r.NewOwner = true, r.NewOwner || r.owner.Owner != *r.LastOwner
		}
		r.hadOwner, r.LastOwner = true, &r.owner.Owner
	}
}

// stalledAfter returns what the stall clock will read if nothing has changed since the partition was last observed.
func (r Row) stalledAfter(tick tick) time.Duration {
	if !r.seen {
		return r.Stalled // which is 0 unless it was restored
	}
	if r.CaughtUp(r.last.Unread) || r.Doubt == StaleCommit {
		return 0
	}
	return r.Stalled + tick.watched
}

// Standing is how long the commit has stood still with records owed. One that works its way back up after a single
// rewind is not standing. What looks like a step may be a period on steady traffic, so the time to fill one counts in part.
func (r Row) Standing() time.Duration {
	if r.Owing > 0 && r.Group.Step.known() {
		return min(r.Stalled, r.Owing+min(r.Owing, max(r.Topic.Stall.Period, time.Minute)))
	}
	return min(r.Stalled, r.Owing)
}

// Stuck reports whether there have been unread records, and no commit, for the whole window.
func (r Row) Stuck() bool {
	if r.Stalled == 0 || r.Stalled < r.Topic.StallAfter {
		return r.Neglected()
	}
	return r.Ripe() && (!r.Group.Step.known() || !r.Group.Policy.LearnWindow || r.Standing() >= r.Topic.StallAfter)
}

// Overdue reports whether its commit has stood still for longer than that of a working group would.
func (r Row) Overdue() bool { return r.Standing() > r.Topic.OverdueAfter && r.Ripe() || r.Neglected() }

// Neglected reports whether the partition stands still while a group that is usually away for its pauses is at work. A
// job that hangs, or runs and leaves a partition behind, is not between two runs.
func (r Row) Neglected() bool {
	if r.Attended <= NoHistory {
		return false
	}
	usual, known := r.Topic.Habit.Attended.Get()
	return known && r.Group.Policy.LearnWindow && min(r.Attended, r.Stalled) > NoHistory+3*usual && r.Ripe()
}

// Reader returns the member that would read the partition, or nil. The consumers of a group with no members count as one.
func (r Row) Reader() *Member {
	if r.Group.ownership.empty {
		return &r.Group.unjoined
	}
	return r.owner
}

// CatchingUp reports whether the partition's reader has lately been working off a backlog, here or elsewhere.
func (r Row) CatchingUp() bool {
	m := r.Reader()
	return m != nil && m.drainedAt.IsKnown() && r.Group.Watched-m.drainedAt.Or(0) < r.Group.Policy.StallAfter && !r.wasBlocked && !r.Looping()
}

// observeReaders notes which members move and which gain on a backlog. Many clients read one partition at a time, so
// the others of a member that gains are queued, and not stalling. That takes nothing off a stall that is long already.
func (g *Group) observeReaders(now time.Duration) {
	standing, drains := 0, false
	for row := range g.Rows() {
		if m := row.Reader(); m != nil && row.Moved && !row.Looping() {
			backlogAge := row.Topic.Held()*5/4 + min(row.Topic.DelayTarget, g.Policy.StallAfter/3)
			if m.MovedAt = lag.Known(g.Watched); !row.Late {
				m.KeptUpAt = m.MovedAt
			}
			if row.Delay > backlogAge && row.changes(&g.scratch.changes).recentTrend(g.Interval) == Shrinking {
				m.drainedAt, drains = m.MovedAt, true
			}
		}
		if row.Owing > 0 && row.Overdue() && !row.Topic.Abandoned {
			standing++
		}
	}
	if standing < 2 && !drains {
		return
	}
	for row := range g.Rows() {
		if m := row.Reader(); m != nil && m.drainedAt == lag.Known(g.Watched) && row.Stalled > 0 && !row.missed && !row.wasBlocked && row.Stalled < g.Policy.StallAfter {
			row.Stalled, row.Owing, row.Attended, row.Waiting, row.Topic.queuedUntil = 0, 0, 0, true, now+g.Policy.StallAfter
		}
		row.Accompanied = row.Accompanied || standing > 1 && row.Overdue()
	}
}

// MovedWithin reports whether the commit has changed in that time before this scrape.
func (r Row) MovedWithin(d time.Duration) bool { return r.HasMoved && r.seenAt-r.movedAt < d }
