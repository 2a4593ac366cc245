package verdict

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// drawLine adds to an outlook the time lag at which the group pages: its present one, plus what is left of the nearest
// allowance. For a group that is behind and still commits, the usual wait takes in the delay that is usual at this hour.
func (h *hearing) drawLine(o *lag.Outlook) {
	left, pages := o.PagesAfter.Get()
	if !pages || h.Resting || !h.Readable {
		return
	}
	var longest time.Duration
	for _, row := range h.rows {
		t, waited := row.Topic, row.TimeLag.Or(0)
		switch longest = max(longest, waited); {
		case !row.Owes || t.Abandoned:
		case row.Overdue():
			left = min(left, h.stallLeft(t, row.Standing(), row.Unripe()))
		case row.Late && !h.Policy.LearnTarget && waited > h.Policy.DelayTarget:
			left = min(left, h.Policy.DelayTarget-waited)
		case row.Late && h.Policy.LearnTarget:
			usual := t.DelayAllowance(h.wall, row.ExtraDelay())
			allowed := usual.Allowed()
			if h.Alarms[lag.KindLate].IsOpen() {
				allowed = 0
			} else if o.UsualWait.IsKnown() {
				o.UsualWait = lag.Larger(o.UsualWait, lag.Known(t.Held()+min(usual.Usual, allowed)))
			}
			left = min(left, max(allowed, leastDelay*h.Policy.DelayTarget)-row.ExtraDelay())
		}
	}
	o.PagesAt = lag.Known(max(longest+left, 0))
}

// stallLeft is how much longer a commit may stand still before it pages. It is below zero once it has.
func (h *hearing) stallLeft(t *tracker.GroupTopic, standing, unripe time.Duration) time.Duration {
	left := h.allowedStall(t) - standing
	if unripe != 0 {
		left = max(left, unripe)
	}
	return left + h.confirm()
}

// usualWait leaves out a wait that was seen at this hour, but would not be allowed again.
func (h *hearing) usualWait(t *tracker.GroupTopic) time.Duration {
	return min(t.UsualWait(), t.Held()+max(h.Policy.StallAfter, t.Stall.Allowed(), t.Habit.Beat))
}
