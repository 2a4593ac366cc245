package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// A diagnosis is a cause, with the partition that shows it best and the evidence in words.
type diagnosis struct {
	cause    lag.Cause
	row      tracker.Row // has no Partition if the finding has none
	evidence string
}

// diagnose returns the first cause that fits. The table in docs/incidents.md follows this order.
func (j *judge) diagnose(f finding) diagnosis {
	if len(f.rows) == 0 {
		return diagnosis{cause: lag.CauseUnknown}
	}
	row := slices.MaxFunc(f.rows, func(a, b tracker.Row) int {
		return cmp.Or(cmp.Compare(a.Loss.Total(), b.Loss.Total()), cmp.Compare(a.Stalled, b.Stalled), cmp.Compare(a.TimeLag.Or(0), b.TimeLag.Or(0)))
	})
	explain := j.whySlow
	switch {
	case f.kind == lag.KindAhead || row.Doubt != tracker.NoDoubt || row.Loss.Skipped > 0:
		return diagnosis{cause: lag.CauseUnknown, row: row}
	case isStalling(row), f.kind == lag.KindDataLost && row.Overdue(j.interval): // a loss can come before half of the window
		explain = j.whyStill
	}
	cause, evidence := explain(row)
	return diagnosis{cause, row, evidence}
}

// whyStill explains a commit that does not move.
func (j *judge) whyStill(row tracker.Row) (lag.Cause, string) {
	// What moved early in the stall may only have been finishing.
	movedSince := func(m *tracker.Member) bool {
		return m != nil && m.MovedAt.IsKnown() && m.MovedAt.Or(0) > j.Watched-row.Stalled*2/3
	}
	owner, members := row.Reader(), j.StableMembers()
	othersMove := slices.ContainsFunc(members, func(m *tracker.Member) bool { return m != owner && movedSince(m) })
	alone := true // no other partition stands still with it
	for other := range j.Rows() {
		alone = alone && (other.Partition == row.Partition || other.Stalled < row.Stalled/2 || other.Doubt != tracker.NoDoubt || other.Topic.Abandoned)
	}
	changes, looping := j.rebalanceLoop(row.Stalled)

	switch {
	case isBlocked(row):
		return lag.CauseOpenTransaction, "all that is unread lies behind " + j.describeTransaction(row)
	case (row.PassedOver || movedSince(owner)) && (!row.Unowned || !j.HadMembers && row.Commit.IsKnown()):
		return lag.CausePoisonRecord, describeOwner(row, "its owner") + " moves on with its other partitions"
	case looping && row.Commit.IsKnown() && row.OwnerChanged && alone && othersMove:
		return lag.CausePoisonRecord, describeOwner(row, "each owner, now") + " stops at the same offset while the other members move on"
	case looping:
		return lag.CauseRebalanceLoop, changes
	case row.Unowned && row.LastOwner != nil:
		return lag.CauseMembersGone, "no member is left to read it, and " + describeOwner(row, "the last was")
	case row.Unowned || owner == nil || j.State != lag.Stable,
		!owner.Recalled && j.Watched-owner.JoinedAt < max(j.Entry.Policy.StallAfter/3, j.CommitDue(j.interval)): // it has not had its chance yet
		return lag.CauseUnknown, ""
	case row.Commit.IsKnown() && row.OwnerChanged && alone:
		return lag.CausePoisonRecord, "it stayed at that offset when " + describeOwner(row, "a new owner") + " took over"
	case othersMove:
		return lag.CauseMemberHung, describeOwner(row, "its owner") + " moves on none of its partitions, while other members do"
	case len(members) == 1:
		return lag.CauseAllHung, describeOwner(row, "its only member") + " is alive and moves on nothing"
	default:
		return lag.CauseAllHung, fmt.Sprintf("all %d members are alive and none moves; %s", len(members), describeOwner(row, "its owner is"))
	}
}

func (j *judge) describeTransaction(row tracker.Row) string {
	t, named := j.Transactions[row.ID()]
	if start, open := t.Start.Get(); open {
		return fmt.Sprintf("the transaction of producer %q, open since %s with a timeout of %s", t.ID, j.clock(start.Unix()), span(t.Timeout))
	} else if named {
		return fmt.Sprintf("a transaction of producer %q that its coordinator takes for ended, so that no timeout will end it", t.ID)
	}
	return "a producer's open transaction"
}

// rebalanceLoop reports whether the members have kept changing during the trouble, and still do. A deploy comes to an end.
func (j *judge) rebalanceLoop(trouble time.Duration) (evidence string, looping bool) {
	changes := j.Changes()
	for len(changes) > 0 && changes[0] < j.Watched-trouble-j.interval {
		changes = changes[1:]
	}
	if len(changes) < 3 {
		return "", false
	}
	first, last := changes[0], changes[len(changes)-1]
	var longestGap time.Duration
	for i := range changes[1:] {
		longestGap = max(longestGap, changes[i+1]-changes[i])
	}
	looping = j.Watched-last <= 2*longestGap+j.interval && last-first >= min(time.Minute, j.Entry.Policy.StallAfter/3)
	return fmt.Sprintf("its members keep changing, at least %d times in the last %s", len(changes), span(j.Watched-first)), looping
}

// whySlow explains a commit that moves too slowly.
func (j *judge) whySlow(row tracker.Row) (lag.Cause, string) {
	const settled = time.Minute
	topic := row.Topic
	consumed, measured := topic.ConsumeRate.Get()
	produced, usual := topic.Produced.ProduceRate.Or(0), topic.Usual.Rate
	measured = measured && topic.Produced.ProduceRate.IsKnown()
	compared := measured && usual > 0 && topic.Usual.Over >= min(settled, j.Entry.Policy.StallAfter/3)

	var others, count float64
	for other := range j.RowsOf(topic) {
		if other.Partition != row.Partition {
			others, count = others+other.ProduceRate(), count+1
		}
	}
	changes, looping := j.rebalanceLoop(max(row.Delay, j.next.Late.For))

	switch own := row.ProduceRate(); {
	case looping:
		return lag.CauseRebalanceLoop, changes
	case compared && consumed < 0.8*min(usual, produced) && produced < 1.25*usual:
		return lag.CauseConsumerSlowed, fmt.Sprintf("it reads %s, down from %s, while %s arrive", rate(consumed), rate(usual), rate(produced))
	case count > 0 && own > 3*others/count && own > 0:
		return lag.CauseHotPartition, fmt.Sprintf("that partition gets %s and the others %s each; %s", rate(own), rate(others/count), describeOwner(row, "its owner is"))
	case compared && produced >= 1.25*usual && produced > consumed && consumed >= 0.9*usual:
		return lag.CauseTrafficSurge, fmt.Sprintf("%s arrive, up from %s, and it reads %s", rate(produced), rate(usual), rate(consumed))
	case measured:
		return lag.CauseUnknown, fmt.Sprintf("it reads %s while %s arrive", rate(consumed), rate(produced))
	default:
		return lag.CauseUnknown, ""
	}
}
