package verdict

import (
	"fmt"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// outlook says where the group stands: what is usual, and how soon it would page if it made no more progress.
func (h *hearing) outlook() lag.Outlook {
	o := lag.Outlook{LastActive: lag.KnownIf(time.Unix(h.ActiveAt, 0).UTC(), h.ActiveAt != 0), Because: h.excuse(true)}
	soonest, learning := never, false
	for _, t := range h.Topics {
		if t.Abandoned {
			continue
		}
		var standing, unripe time.Duration
		for row := range h.RowsOf(t) {
			if row.Standing() >= standing {
				standing, unripe = row.Standing(), row.Unripe()
			}
		}
		known := t.Habit.Known(h.wall)
		if o.UsualWait = lag.Larger(o.UsualWait, lag.KnownIf(h.usualWait(t), known)); h.allowedStall(t) == never {
			continue
		}
		if left := max(h.stallLeft(t, standing, unripe), 0); left < soonest {
			soonest, o.Standing, learning = left, standing, !known && h.Policy.LearnWindow
		}
	}
	switch {
	case h.Policy.NoPage:
		o.Because = "its entry says page: false"
	case h.Urgent && o.Because == "":
		o.PagesAfter = lag.Known[time.Duration](0)
	case o.Because == resting:
		rest := h.restLeft()
		o.PagesAfter = lag.KnownIf(rest+soonest, rest < never && soonest < never)
	case o.Because != "":
	case len(h.Topics) == 0:
		o.Because = "it has no commits, and subscribes to no topic"
	case soonest == never:
		o.Because = holdsRecords
	default:
		if o.PagesAfter = lag.Known(soonest); learning {
			o.Because = "we have not yet seen how it commits"
		}
	}
	o.Unused = h.unused()
	h.drawLine(&o)
	return o
}

// restLeft is how long the group's off_hours go on, to a few minutes.
func (h *hearing) restLeft() time.Duration {
	for left := time.Duration(0); left < 8*24*time.Hour; left += time.Minute + min(left/20, 14*time.Minute) {
		if !h.Entry.OffHours(h.wall.Add(left)) {
			return left
		}
	}
	return never
}

// Outlook says in one sentence why a group does not page now, and when it will.
func Outlook(g *lag.GroupReport) string {
	o := g.Outlook
	after, pages := o.PagesAfter.Get()
	usual := o.UsualWait.Or(0)
	switch {
	case g.Severity == lag.Known(lag.Page):
		return "It pages now, and will until its records move again."
	case g.CommitsUnknown:
		return "Its commits cannot be read, so it will not page until they can."
	case g.Incident == nil && o.Standing == 0 && len(g.SilentTopics()) > 0:
		return silenceOutlook(g.SilentTopics())
	case o.Because == neverSeen:
		return fmt.Sprintf("It does not page, because %s; it can once it has committed, or has an entry.", o.Because)
	case !pages:
		return fmt.Sprintf("It would not page if it stopped now, because %s.", o.Because)
	case o.Because != "":
		return fmt.Sprintf("It does not page yet, because %s; with records unread and no commit, it pages in %s.", o.Because, span(after))
	case o.Standing >= time.Minute && o.Standing <= usual:
		return fmt.Sprintf("It has not committed for %s, and up to %s is usual at this hour; it pages in %s unless it does.", span(o.Standing), span(usual), span(after))
	case o.Standing >= time.Minute:
		return fmt.Sprintf("It has not committed for %s, which is longer than usual; it pages in %s unless it commits or is catching up.", span(o.Standing), span(after))
	case g.Status == lag.CatchingUp:
		return fmt.Sprintf("It is catching up; if it stopped now, it would page after %s.", span(after))
	case g.Status == lag.Behind || g.Status == lag.FallingBehind:
		return fmt.Sprintf("It is behind, but not yet by much more than usual for long; if it stopped now, it would page after %s.", span(after))
	}
	return fmt.Sprintf("It commits as usual; if it stopped now, it would page after %s with records unread.", span(after))
}
