package verdict

import (
	"math"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// The rule for pages: a group pages when the oldest record that it owes has waited longer than is usual for it at that
// hour, and it is not catching up. It is stuck if that record waits for the commit to move, and late if the commit
// moves and leaves it.

const (
	never time.Duration = math.MaxInt64 / 2
	// shortRun is for how long prompt commits may still be one run of a frequent job.
	shortRun = 6 * time.Minute
	// nightly is how long a job may pause that we have seen run only once, when its backlog may not have been a whole one.
	nightly = 26 * time.Hour
	// leastDelay is how many times the default delay_target a delay must be, before it is worth a page.
	leastDelay = 3
)

const holdsRecords = "a Kafka Connect sink may hold records for days, and we have not yet seen how often this one commits"

// mayHoldRecords is true of a sink whose tasks are there: one that fails leaves its group.
func (h *hearing) mayHoldRecords(t *tracker.GroupTopic) bool {
	return h.Policy.LearnWindow && h.Members.Or(0) > 0 && h.IsConnectSink() && !t.Habit.Known(h.wall)
}

// allowedStall is how long a commit may stand still with records owed, before the page is pending.
func (h *hearing) allowedStall(t *tracker.GroupTopic) time.Duration {
	allowed := max(h.Policy.StallAfter, t.Stall.Allowed())
	switch {
	case !h.Policy.LearnWindow:
		return h.Policy.StallAfter
	case h.mayHoldRecords(t):
		return never
	case t.Stall.Guessed && h.Members.Or(1) == 0 && 10*h.Worked() < t.Stall.Period:
		return max(allowed, nightly)
	case !t.Habit.Known(h.wall):
		return max(allowed, tracker.NoHistory-h.confirm())
	case h.wall.Sub(time.Unix(t.Habit.Since, 0)) < shortRun:
		return max(allowed, h.Policy.StallAfter+h.confirm()/2)
	}
	return allowed
}

// isNew reports whether the partition has yet to be given to a member. Clients notice a new one within 5 minutes.
func isNew(row tracker.Row) bool {
	return row.Unowned && row.LastOwner == nil && !row.Commit.IsKnown() && row.Group.Members.Or(0) > 0
}

func (h *hearing) stuck() finding {
	waiting := false
	f := h.find(h.confirm(), func(row tracker.Row) bool {
		allowed := h.allowedStall(row.Topic)
		if isNew(row) && h.Policy.LearnWindow {
			allowed = max(allowed, tracker.NoHistory-h.confirm())
		}
		overdue := (row.Standing() >= allowed && row.Ripe() || row.Neglected() && allowed < never) && !row.CatchingUp()
		waiting = waiting || overdue && h.justBack(allowed)
		return overdue && !h.justBack(allowed)
	})
	// A page outlasts the fits and starts of its consumer, and whatever is learned while a partition stands.
	if h.Alarms[lag.KindStuck].IsOpen() {
		held := h.find(0, func(row tracker.Row) bool {
			return row.Overdue() || h.Urgent && row.Owes && row.Standing() > h.Watched-h.UrgentAt
		})
		f.rows, f.Holds = held.rows, held.Present
		for _, t := range h.Topics {
			f.CloseAfter = max(f.CloseAfter, min(t.OverdueAfter+2*h.Interval, h.Policy.StallAfter))
		}
	}
	if own := where(f.rows, func(row tracker.Row) bool { return !isBlocked(row) }); len(own) > 0 {
		f.rows = own
	} else if len(f.rows) > 0 || h.Incident != nil && h.Incident.Kind == lag.KindBlocked {
		f.kind = lag.KindBlocked
	}
	f.Unknown = f.Unknown || waiting
	return f
}

func isBlocked(row tracker.Row) bool { return !row.Unowned && row.Blocked() }

// late holds a partition to a written target at every moment. Otherwise it goes by the records that a commit leaves.
func (h *hearing) late() finding {
	if !h.Policy.LearnTarget {
		return h.find(overTargetFor, func(row tracker.Row) bool {
			return row.AtStake() && h.Discount(row.TimeLag.Or(0)) > h.Policy.DelayTarget && !row.Topic.Draining
		})
	}
	open, least := h.Alarms[lag.KindLate].IsOpen(), leastDelay*h.Policy.DelayTarget
	f := h.find(lateFor, func(row tracker.Row) bool {
		delay := row.ExtraDelay()
		if delay <= least || !row.Owes || row.Topic.Draining || row.Topic.Habit.Commits == 0 {
			return false
		}
		return open || delay > row.Topic.DelayAllowance(h.wall, delay).Allowed() // a page lasts until the backlog shrinks
	})
	if f.Present { // it takes two commits to tell that a group is catching up
		f.OpenAfter += max(f.rows[0].Topic.Habit.Beat, f.rows[0].Topic.Stall.Period)
	}
	return f
}
