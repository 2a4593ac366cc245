package verdict

import (
	"cmp"
	"fmt"
	"slices"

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
	case f.byKafka && h.hindered[h.Group].Shortfall == nil: // it is over, and the group has yet to move
	case f.byKafka:
		by := h.hindered[h.Group]
		d.cause, d.evidence = lag.CauseKafka, fmt.Sprintf("partition %d of %q has %s", by.Index, by.Topic, by.what)
		if by.Topic == lag.OffsetsTopic {
			d.evidence += ", and that is where it commits"
		}
	case row.Partition == nil || f.kind == lag.KindAhead || row.Doubt != tracker.NoDoubt || row.Loss.Skipped > 0:
	case f.instead == lag.KindStuck && row.Standing() < row.Stalled && !row.Overdue(): // it has only just come to owe them
	case row.Overdue() && (f.kind != lag.KindLate || row.Stalled >= row.Topic.StallAfter/2), f.instead == lag.KindStuck:
		d.cause, d.evidence = h.whyStill(row, f.rows)
	default:
		d.cause, d.evidence = h.whySlow(row)
	}
	return d
}

// reconsider keeps the cause of an open incident, unless the new one is better evidence of the same trouble. What
// follows from the trouble, such as an eviction, or from its repair, is none.
func (h *hearing) reconsider(open *lag.Incident, f finding, d diagnosis) diagnosis {
	was, recovering := open.Cause, len(f.rows) < h.Most && f.kind == lag.KindStuck
	switch {
	case was == d.cause, was == lag.CauseReplaced, d.cause == lag.CauseReplaced, d.cause == lag.CauseKafka, was == lag.CauseKafka && f.urgent:
		return d
	case recovering, d.cause == lag.CauseUnknown:
	case was == lag.CauseUnknown:
		return d
	case h.Outage != (Outage{}):
	case isSlowness(was) != isSlowness(d.cause) && was != lag.CauseKafka: // it has stopped, or moves again and does not catch up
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
	lag.CauseConsumerSlowed:  {lag.CauseMemberSlowed},
	lag.CauseTrafficSurge:    {lag.CauseHotPartition},
}

func isSlowness(cause lag.Cause) bool {
	return cause == lag.CauseTrafficSurge || cause == lag.CauseConsumerSlowed || cause == lag.CauseMemberSlowed || cause == lag.CauseHotPartition
}
