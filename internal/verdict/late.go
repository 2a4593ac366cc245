package verdict

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

func (j *judge) lateness() finding {
	late := &j.next.Late
	switch {
	case len(j.late) == 0:
		*late = tracker.Lateness{}
		return finding{}
	case j.draining:
		late.For = max(late.For-j.Elapsed, 0)
	default:
		late.For = min(late.For+j.Elapsed, lateFor)
	}
	if late.FromAge == 0 || j.Habit.Age < late.FromAge {
		late.FromAge = j.Habit.Age
	}
	if j.isLate() && (late.For >= lateFor || j.wasPaged && j.movesSteadily()) {
		return finding{kind: lag.KindLate, urgent: true, rows: where(j.late, func(row tracker.Row) bool { return !row.Topic.Draining })}
	}
	return finding{}
}

// isLate reports whether the group is over its target and not draining. A target that nobody wrote is no reason to
// page, so then its delay must also be far above its usual one, or keep growing.
func (j *judge) isLate() bool {
	if len(j.late) == 0 || j.draining {
		return false
	}
	target, age := j.Policy.DelayTarget, j.Habit.Age
	return !j.Policy.LearnTarget || slices.ContainsFunc(j.late, func(row tracker.Row) bool {
		far := j.Habit.Delay.IsKnown() && row.Delay > target+max(target, 2*time.Minute)
		grown := age-j.next.Late.FromAge > time.Minute+2*lag.Tolerance(j.Entry.Policy.DelayTarget, age)
		return far || grown && (row.Topic.Trend == tracker.Growing || j.wasPaged)
	})
}

// hotPartitions returns those that hold most of their topic's lag, and have waited measurably longer than is usual.
func (j *judge) hotPartitions() (hot []tracker.Row) {
	const fewest, share = 1000, 0.8
	usual := j.Policy.DelayTarget - j.Entry.Policy.DelayTarget*5/6
	for _, topic := range j.Topics {
		var (
			worst           tracker.Row
			most, sum, rows int64
		)
		for row := range j.RowsOf(topic) {
			unread := row.Backlog.Or(lag.Backlog{}).Unread
			if sum, rows = sum+unread, rows+1; unread > most {
				worst, most = row, unread
			}
		}
		if rows > 1 && most > fewest && float64(most) > share*float64(sum) && !topic.Abandoned &&
			worst.Doubt == tracker.NoDoubt && !worst.Stuck() && worst.TimeLag.Or(usual+1) > usual {
			hot = append(hot, worst)
		}
	}
	return hot
}
