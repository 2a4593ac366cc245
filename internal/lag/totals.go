package lag

import "time"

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
	for p := range t.Partitions.All() {
		unread := KnownIf(p.Backlog.value.Unread, p.Backlog.known)
		totals.LagSum = KnownIf(totals.LagSum.value+unread.value, totals.LagSum.known && unread.known)
		totals.LagMax = Larger(totals.LagMax, unread)
		totals.TimeLagMax = Larger(totals.TimeLagMax, p.TimeLag)
		totals.DrainTimeMax = Larger(totals.DrainTimeMax, p.DrainTime)
	}
	return totals
}
