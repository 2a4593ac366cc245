package verdict

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// riskWithin is how soon retention must reach unread records for that to be worth a page.
const riskWithin = 4 * time.Hour

// A Risk follows a group whose oldest unread record is near the end of its retention.
type Risk struct {
	Since    lag.Maybe[time.Duration] `json:"since"`    // on the group's clock
	Headroom time.Duration            `json:"headroom"` // then
	Closing  bool                     `json:"closing"`  // retention was gaining on the commit, up to then
}

// dataAtRisk asks whether retention gains on the commit. A backfill from the start of a log has no headroom at first,
// and is safe if it reads faster than the log expires.
func (h *hearing) dataAtRisk() finding {
	nearest := riskWithin
	f := h.find(0, func(row tracker.Row) bool {
		t := row.Topic
		expiry, known := t.ExpiryOfOwed.Get()
		if !known || expiry.In >= riskWithin || expiry.Used <= 0.5 || t.CatchUpTime.Or(never) < expiry.In {
			return false
		}
		// Records that were old when they came are at no risk from a consumer that keeps up, or whose run is due in time.
		pause := t.Stall.Usual
		runsInTime := pause > time.Minute && row.Delay <= pause && row.Stalled <= pause*5/4 && pause-row.Stalled <= expiry.In
		if !row.AtStake() || runsInTime || !row.Late && !row.Waiting && row.Stalled <= t.Habit.Beat+h.confirm()/2 {
			return false
		}
		nearest = min(nearest, expiry.In)
		return true
	})
	since, running := h.Risk.Since.Get()
	switch span := h.Watched - since; {
	case !f.Present:
		h.Risk = Risk{}
	case !running || span >= min(h.Policy.StallAfter, 3*time.Minute):
		// Once it is found to close in, only a gain on retention ends the incident.
		gained := h.Risk.Headroom - nearest
		closing := running && gained >= 0 && (h.Risk.Closing || nearest.Seconds()*span.Seconds() <= riskWithin.Seconds()*gained.Seconds())
		h.Risk = Risk{Since: lag.Known(h.Watched), Headroom: nearest, Closing: closing}
	}
	f.Present = h.Risk.Closing
	return f
}
