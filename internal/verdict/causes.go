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
	kept     bool // from an earlier scrape
}

// diagnose returns the first cause that fits. The table in docs/incidents.md follows this order.
func (h *hearing) diagnose(f finding) diagnosis {
	d := diagnosis{cause: lag.CauseUnknown}
	if len(f.rows) > 0 {
		d.row = slices.MaxFunc(f.rows, func(a, b tracker.Row) int {
			return cmp.Or(cmp.Compare(a.Loss.Total(), b.Loss.Total()), cmp.Compare(a.Stalled, b.Stalled), cmp.Compare(a.TimeLag.Or(0), b.TimeLag.Or(0)))
		})
	}
	switch row := d.row; {
	case h.ReplacedBy != "":
		d.cause = lag.CauseReplaced
	case row.Partition == nil || f.kind == lag.KindAhead || row.Doubt != tracker.NoDoubt || row.Loss.Skipped > 0:
	case row.Overdue() && (f.kind != lag.KindLate || row.Stalled >= row.Topic.StallAfter/2), f.instead == lag.KindStuck:
		d.cause, d.evidence = h.whyStill(row)
	default:
		d.cause, d.evidence = h.whySlow(row)
	}
	return d
}

// reconsider keeps the cause of an open incident, unless the new one is better evidence of the same trouble. What
// follows from the trouble, such as an eviction, or from its repair, is none.
func (h *hearing) reconsider(open *lag.Incident, f finding, d diagnosis) diagnosis {
	was := open.Cause
	switch {
	case was == d.cause, was == lag.CauseUnknown, was == lag.CauseReplaced, d.cause == lag.CauseReplaced:
		return d
	case d.cause == lag.CauseUnknown:
	case isSlowness(was) != isSlowness(d.cause): // it has stopped, or moves again and does not catch up
		if f.kind != lag.KindStuck || !isSlowness(d.cause) {
			return d
		}
	case slices.Contains(betterThan[was], d.cause) && (f.Present || f.instead != ""):
		return d
	}
	d.cause, d.evidence, d.kept = was, "", true
	return d
}

// betterThan lists the causes that each may give way to.
var betterThan = map[lag.Cause][]lag.Cause{
	lag.CauseAllHung:         {lag.CausePoisonRecord, lag.CauseRewindLoop, lag.CauseOpenTransaction},
	lag.CauseMemberHung:      {lag.CausePoisonRecord, lag.CauseRewindLoop, lag.CauseOpenTransaction},
	lag.CauseRebalanceLoop:   {lag.CausePoisonRecord, lag.CauseRewindLoop},
	lag.CauseMembersGone:     {lag.CauseRebalanceLoop, lag.CauseNotSubscribed, lag.CauseAllHung, lag.CauseOpenTransaction},
	lag.CauseNotSubscribed:   {lag.CauseAllHung},
	lag.CauseOpenTransaction: {lag.CauseMembersGone, lag.CauseAllHung, lag.CauseMemberHung},
	lag.CauseTrafficSurge:    {lag.CauseHotPartition},
}

func isSlowness(cause lag.Cause) bool {
	return cause == lag.CauseTrafficSurge || cause == lag.CauseConsumerSlowed || cause == lag.CauseHotPartition
}

// whyStill explains a commit that does not move.
func (h *hearing) whyStill(row tracker.Row) (lag.Cause, string) {
	// What moved early in the stall may only have been finishing.
	movedSince := func(m *tracker.Member) bool {
		return m != nil && m.MovedAt.IsKnown() && m.MovedAt.Or(0) > h.Watched-row.Stalled*2/3
	}
	owner, members := row.Reader(), h.StableMembers()
	othersMove := slices.ContainsFunc(members, func(m *tracker.Member) bool { return m != owner && movedSince(m) })
	alone := !row.Accompanied && row.Commit.IsKnown()
	changes, looping := h.rebalanceLoop(row.Stalled)
	switch {
	case isBlocked(row):
		return lag.CauseOpenTransaction, "all that is unread lies behind " + h.describeTransaction(row)
	case row.Looping():
		return lag.CauseRewindLoop, fmt.Sprintf("its commit keeps going back, and never gets past offset %d; %s", row.High, describeOwner(row, "its owner is"))
	case row.Topic.Strayed:
		return lag.CauseNotSubscribed, "it has members, and they read none of the topics that it used to"
	case row.Unowned && h.Subscribes(row.Topic) && h.State == lag.Stable && !looping:
		return lag.CauseUnassigned, "members subscribe to the topic, and none has been given that partition"
	case !row.Accompanied && movedSince(owner) && (!row.Unowned || !h.HadMembers && row.Commit.IsKnown()):
		return lag.CausePoisonRecord, "it alone stands still, and " + describeOwner(row, "its owner") + " keeps up on its other partitions"
	case alone && row.OwnerChanged && othersMove:
		return lag.CausePoisonRecord, describeOwner(row, "each owner, now") + " stops at the same offset while the other members move on"
	case looping:
		return lag.CauseRebalanceLoop, changes
	case row.Unowned && h.HadMembers && row.LastOwner == nil:
		return lag.CauseMembersGone, "no member is left to read it"
	case row.Unowned && row.LastOwner != nil:
		return lag.CauseMembersGone, "no member is left to read it, and " + describeOwner(row, "the last was")
	case row.Unowned || owner == nil || h.State != lag.Stable || movedSince(owner),
		!owner.Recalled && h.Watched-owner.JoinedAt < max(h.confirm(), row.CommitDue()): // it has not had its chance yet
		return lag.CauseUnknown, ""
	case alone && row.NewOwner:
		return lag.CausePoisonRecord, "it stayed at that offset when " + describeOwner(row, "a new owner") + " took over"
	case othersMove:
		return lag.CauseMemberHung, describeOwner(row, "its owner") + " moves on none of its partitions, while other members do"
	case len(members) == 1:
		return lag.CauseAllHung, describeOwner(row, "its only member") + " is alive and moves on nothing"
	default:
		return lag.CauseAllHung, fmt.Sprintf("all %d members are alive and none moves; %s", len(members), describeOwner(row, "its owner is"))
	}
}

func (h *hearing) describeTransaction(row tracker.Row) string {
	t, named := h.Transactions[row.ID()]
	if start, open := t.Start.Get(); open {
		return fmt.Sprintf("the transaction of producer %q, open since %s with a timeout of %s", t.ID, h.clock(start.Unix()), span(t.Timeout))
	} else if named {
		return fmt.Sprintf("a transaction of producer %q that its coordinator takes for ended, so that no timeout will end it", t.ID)
	}
	return "a producer's open transaction"
}

// rebalanceLoop reports whether the members have kept changing during the trouble, and still do. A deploy comes to an end.
func (h *hearing) rebalanceLoop(trouble time.Duration) (evidence string, looping bool) {
	changes := h.Changes()
	for len(changes) > 0 && changes[0] < h.Watched-trouble-h.Interval {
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
	looping = h.Watched-last <= 2*longestGap+h.Interval && last-first >= min(time.Minute, h.Policy.StallAfter/3)
	return fmt.Sprintf("its members keep changing, at least %d times in the last %s", len(changes), span(h.Watched-first)), looping
}

// whySlow explains a commit that moves too slowly.
func (h *hearing) whySlow(row tracker.Row) (lag.Cause, string) {
	const settled = time.Minute
	topic := row.Topic
	consumed, measured := topic.ConsumeRate.Get()
	produced, usual := topic.Produced.ProduceRate.Or(0), topic.Traffic.Rate
	measured = measured && topic.Produced.ProduceRate.IsKnown()
	compared := measured && usual > 0 && topic.Traffic.Over >= min(settled, h.Policy.StallAfter/3)

	var others, count float64
	for other := range h.RowsOf(topic) {
		if other.Partition != row.Partition {
			others, count = others+other.ProduceRate(), count+1
		}
	}
	changes, looping := h.rebalanceLoop(row.Delay)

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
