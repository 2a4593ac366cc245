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

// totals are the same, as a report holds them.
type totals struct {
	lagSum, lagMax           Natural[int64]
	timeLagMax, drainTimeMax Natural[time.Duration]
}

func totalsOf(partitions []PartitionLag) totals {
	t := Totals{LagSum: Known[int64](0)}
	for i := range partitions {
		p := &partitions[i]
		unread := KnownIf(p.Backlog.value.Unread, p.Backlog.known)
		t.LagSum = KnownIf(t.LagSum.value+unread.value, t.LagSum.known && unread.known)
		t.LagMax, t.TimeLagMax, t.DrainTimeMax = Larger(t.LagMax, unread), Larger(t.TimeLagMax, p.TimeLag), Larger(t.DrainTimeMax, p.DrainTime)
	}
	return totals{NaturalOf(t.LagSum), NaturalOf(t.LagMax), NaturalOf(t.TimeLagMax), NaturalOf(t.DrainTimeMax)}
}

// Totals returns the partitions' sums.
func (t *GroupTopic) Totals() Totals {
	held := &t.Partitions.totals
	return Totals{held.lagSum.Maybe(), held.lagMax.Maybe(), held.timeLagMax.Maybe(), held.drainTimeMax.Maybe()}
}
