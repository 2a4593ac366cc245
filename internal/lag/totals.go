package lag

import (
	"cmp"
	"time"
)

// Totals sum up a group's partitions of one topic.
type Totals struct {
	// LagSum is unknown when any partition is, because a partial sum reads as recovery.
	LagSum Maybe[int64]
	// The maxima are over the known partitions, because one dead broker must not hide a dead consumer.
	LagMax                   Maybe[int64]
	TimeLagMax, DrainTimeMax Maybe[time.Duration]
}

// Totals adds the partitions up.
func (t *GroupTopic) Totals() Totals {
	totals := Totals{LagSum: Known[int64](0)}
	for i := range t.Partitions {
		p := &t.Partitions[i]
		unread := Maybe[int64]{p.Backlog.value.Unread, p.Backlog.known}
		totals.LagSum = Maybe[int64]{totals.LagSum.value + unread.value, totals.LagSum.known && unread.known}
		totals.LagMax = larger(totals.LagMax, unread)
		totals.TimeLagMax = larger(totals.TimeLagMax, p.TimeLag)
		totals.DrainTimeMax = larger(totals.DrainTimeMax, p.DrainTime)
	}
	return totals
}

func larger[T cmp.Ordered](a, b Maybe[T]) Maybe[T] {
	if b.known && (!a.known || b.value > a.value) {
		return b
	}
	return a
}

// SetRetention works out each group's headroom on the topics that delete by time alone.
func (r *Report) SetRetention(retention map[string]time.Duration) {
	for _, group := range r.Groups {
		for t := range group.Topics {
			topic := &group.Topics[t]
			keep, timed := retention[topic.Name]
			if worst, ok := topic.Totals().TimeLagMax.Get(); ok && timed {
				topic.RetentionHeadroom = Known(keep - worst)
			}
		}
	}
}
