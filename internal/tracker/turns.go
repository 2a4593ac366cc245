package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Reader returns the member that would read the partition, or nil. The consumers of a group with no members count as one.
func (r Row) Reader() *Member {
	if r.Group.ownership.empty {
		return &r.Group.unjoined
	}
	return r.owner
}

// awaitTurns holds the stall clocks of the partitions whose owner is working off a backlog elsewhere: many clients
// read one partition at a time. A partition that its owner has already passed over has no such excuse.
func (g *Group) awaitTurns(now, interval time.Duration) {
	g.unjoined = Member{MovedAt: g.unjoined.MovedAt}
	for _, m := range g.ownership.stable {
		m.moved, m.late, m.draining = false, false, false
	}
	backlogAge := g.Habit.Delay.Or(0) + min(g.Policy.DelayTarget, g.Policy.StallAfter/3)
	for row := range g.Rows() {
		if m := row.Reader(); m != nil && row.Moved {
			m.moved, m.late, m.MovedAt = true, m.late || row.Late, lag.Known(g.Watched)
			m.draining = m.draining || row.Delay > backlogAge && row.changes.unpack(new(sampleBuffer)).recentTrend(interval) == Shrinking
		}
	}
	for row := range g.Rows() {
		switch m := row.Reader(); {
		case m == nil || row.Stalled == 0 || row.missed:
		case m.draining && !row.PassedOver && !row.backlog.Blocked:
			row.Stalled, row.Waiting, row.Topic.inTurnsUntil = 0, true, now+g.Entry.Policy.StallAfter
		case m.moved && !m.late && row.Stuck():
			row.PassedOver = true
		}
	}
}
