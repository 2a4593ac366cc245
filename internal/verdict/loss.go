package verdict

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

func (j *judge) dataLost() finding {
	if j.newLoss {
		j.next.LostAt = lag.Known(j.Watched)
	}
	if at, ever := j.next.LostAt.Get(); ever && j.Watched-at < lossStaysFor {
		return finding{kind: lag.KindDataLost, urgent: true, rows: j.lost}
	}
	j.next.LostAt = lag.Maybe[time.Duration]{}
	return finding{}
}

// dataAtRisk asks whether retention gains on the commit. A backfill from the start of a log has no headroom at first,
// and is safe if it reads faster than the log expires.
func (j *judge) dataAtRisk() finding {
	var (
		topic   *tracker.GroupTopic
		nearest lag.Expiry
	)
	for _, t := range j.Topics {
		expiry, known := t.ExpiryOfOwed.Get()
		drainsInTime := t.CatchUpTime.IsKnown() && t.CatchUpTime.Or(0) < expiry.In
		if known && !t.Abandoned && expiry.In < riskWithin && expiry.Used > 0.5 && !drainsInTime && (topic == nil || expiry.In < nearest.In) {
			topic, nearest = t, expiry
		}
	}
	rows := j.rowsOf(topic, func(row tracker.Row) bool {
		// Records that were old when they came are at no risk from a consumer that keeps up.
		return (row.Doubt == tracker.NoDoubt || row.Doubt == tracker.Collecting) && (row.Late || row.Stalled > j.CommitDue(j.interval) || row.Waiting)
	})
	if len(rows) == 0 || j.commitsBefore(nearest.In, rows) {
		j.next.Risk = tracker.Risk{}
		return finding{}
	}

	risk := &j.next.Risk
	since, running := risk.Since.Get()
	if span := j.Watched - since; !running || span >= min(j.Entry.Policy.StallAfter, 3*time.Minute) {
		gained := risk.Headroom - nearest.In
		// Once it is found to close in, only a gain on retention ends the incident.
		closing := running && gained >= 0 && (risk.Closing || nearest.In.Seconds()*span.Seconds() <= riskWithin.Seconds()*gained.Seconds())
		*risk = tracker.Risk{Since: lag.Known(j.Watched), Headroom: nearest.In, Closing: closing}
	}
	if !risk.Closing {
		return finding{}
	}
	return finding{kind: lag.KindDataAtRisk, urgent: true, rows: rows}
}

// commitsBefore reports whether the group is between two runs, and the next is due in time.
func (j *judge) commitsBefore(expiry time.Duration, rows []tracker.Row) bool {
	period := j.Habit.Period.Or(j.Suspected())
	return period > time.Minute && !slices.ContainsFunc(rows, func(row tracker.Row) bool {
		return row.Late && row.Delay > period || row.Stalled > period*5/4 || period-row.Stalled > expiry
	})
}
