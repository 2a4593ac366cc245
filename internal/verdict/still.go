package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
)

// whyStill explains a commit that does not move. rows are all that stand still with it.
func (h *hearing) whyStill(row tracker.Row, rows []tracker.Row) (lag.Cause, string) {
	// What moved early in the stall may only have been finishing.
	lately := func(at lag.Maybe[time.Duration]) bool { return at.IsKnown() && at.Or(0) > h.Watched-row.Stalled*2/3 }
	owner, members := cmp.Or(row.Reader(), &tracker.Member{}), h.StableMembers()
	othersMove := slices.ContainsFunc(members, func(m *tracker.Member) bool { return m != owner && lately(m.MovedAt) })
	keepsUp := lately(owner.KeptUpAt) && (!row.Unowned || !h.HadMembers && row.Commit.IsKnown())
	alone := !row.Accompanied && !h.kafkaWasTroubled(row.Stalled)
	// An outage stops each new owner too, but it does not explain an owner that keeps up on all else.
	byOwners := alone && row.Commit.IsKnown() && h.Outage == (Outage{})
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
	case keepsUp && h.sharesLeader(row, rows):
		return lag.CauseOneBroker, fmt.Sprintf("the partitions that stand still are those that broker %d leads, and %s keeps up on the others", row.Leader(), describeOwner(row, "its owner"))
	case keepsUp && alone:
		return lag.CausePoisonRecord, "it alone stands still at or after that offset, and " + describeOwner(row, "its owner") + " keeps up on its other partitions"
	case byOwners && row.OwnerChanged && othersMove:
		return lag.CausePoisonRecord, describeOwner(row, "each owner, now") + " stops at or after that offset while the other members move on"
	case looping:
		return lag.CauseRebalanceLoop, changes
	case h.hungBeforeLeaving(row):
		return lag.CauseAllHung, describeOwner(row, "its owner") + " was alive and moved on nothing, until it left the group or was evicted"
	case row.Unowned && row.LastOwner != nil:
		return lag.CauseMembersGone, "no member is left to read it, and " + describeOwner(row, "the last was")
	case row.Unowned && h.HadMembers && h.Members == lag.Known[int64](0):
		return lag.CauseMembersGone, "no member is left to read it"
	case lately(owner.MovedAt) && !keepsUp:
		return h.whySlow(row)
	case row.Unowned || row.Reader() == nil || h.State != lag.Stable || keepsUp,
		!owner.Recalled && h.Watched-owner.JoinedAt < max(h.confirm(), row.CommitDue()): // it has not had its chance yet
		return lag.CauseUnknown, ""
	case byOwners && row.NewOwner:
		return lag.CausePoisonRecord, "it stops at or after that offset, as it did before " + describeOwner(row, "a new owner") + " took over"
	case othersMove:
		return lag.CauseMemberHung, describeOwner(row, "its owner") + " moves on none of its partitions, while other members do"
	case h.wall.Sub(time.Unix(h.ActiveAt, 0)) < row.Stalled/3: // something moved before a restart, and we have yet to see what
		return lag.CauseUnknown, ""
	case len(members) == 1:
		return lag.CauseAllHung, describeOwner(row, "its only member") + " is alive and moves on nothing"
	default:
		return lag.CauseAllHung, fmt.Sprintf("all %d members are alive and none moves; %s", len(members), describeOwner(row, "its owner is"))
	}
}

// hungBeforeLeaving reports whether the group's last members were there for a whole window of the stall. One that blocks
// is evicted after 5 minutes, which may be before the page.
func (h *hearing) hungBeforeLeaving(row tracker.Row) bool {
	changes := h.Changes()
	last := len(changes) - 1
	if last < 0 || row.LastOwner == nil || h.Members != lag.Known[int64](0) {
		return false
	}
	from := h.Watched - row.Standing()
	if last > 0 {
		from = max(from, changes[last-1])
	}
	return changes[last]-from >= row.Topic.StallAfter
}

// kafkaWasTroubled reports whether Kafka has held something back for a good part of a stall. A consumer that writes
// to such a partition stalls on one of its own, just as on a bad record.
func (h *hearing) kafkaWasTroubled(stall time.Duration) bool {
	at, ever := h.judge.troubledAt.Get()
	return ever && h.Now.Monotonic-at < min(stall/2, h.Policy.StallAfter)
}

// sharesLeader reports whether several partitions stand still, and they are just those of their owners that one broker leads.
func (h *hearing) sharesLeader(row tracker.Row, rows []tracker.Row) bool {
	leader, owners := row.Leader(), map[*tracker.Member]bool{}
	for _, other := range rows {
		owners[other.Reader()] = true
	}
	standing := 0
	for other := range h.Rows() {
		switch led := other.Leader() == leader; {
		case other.Overdue() && !other.Topic.Abandoned:
			if standing++; !led {
				return false
			}
		case led && owners[other.Reader()] && other.MovedWithin(row.Stalled/2):
			return false
		}
	}
	return leader != lag.NoBroker && standing > 1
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
	// One long gap is a group that was down, and is being started.
	looping = h.Watched-last <= 2*longestGap+h.Interval && 4*longestGap <= 3*(last-first) && last-first >= min(time.Minute, h.Policy.StallAfter/3)
	return fmt.Sprintf("its members keep changing, at least %d times in the last %s", len(changes), span(h.Watched-first)), looping
}
