// Package review sums up a history for the owner of a cluster: what paged, who is near the limit, who would not page,
// and what can be deleted. A receiver and a replay both use it.
package review

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Question says what to review.
type Question struct {
	From, To time.Time
	Team     string // empty for all
	Page     int    // from 1; one that is out of range means the nearest
	PageRows int    // of each list; 0 for all
}

// Of reviews the incidents of a history, and the groups of its last report.
func Of(h *history.History, last *lag.Report, q Question) api.Review {
	r := api.Review{To: q.To.UTC().Truncate(time.Second), Team: q.Team}
	r.From, r.Notes = covered(h.Coverage(), q.From.UTC().Truncate(time.Second), r.To)
	r.Complete, r.DaysFrom = len(r.Notes) == 0, r.From.Truncate(24*time.Hour)

	causes := causesOf(h.Incidents(), r.From, r.To, q.Team)
	for _, c := range causes {
		r.Pages, r.Warnings = r.Pages+c.Pages, r.Warnings+c.Warnings
	}
	groups := groupRows{targets: make([]api.TargetRow, 0, len(last.Groups)), headroom: make([]api.HeadroomRow, 0, len(last.Groups))}
	for i := range last.Groups {
		if g := &last.Groups[i]; q.Team == "" || g.Team == q.Team {
			r.Groups++
			groups.add(g, h.Figures(g.Name, r.From))
		}
	}
	if groups.sort(); groups.watched > 0 {
		r.WithinTarget = new(1 - groups.late/groups.watched)
	}

	longest := max(len(causes), len(groups.targets), len(groups.headroom), len(groups.excuses), len(groups.unused), 1)
	size := cmp.Or(q.PageRows, longest)
	r.LastPage = (longest + size - 1) / size
	r.Page = min(max(q.Page, 1), r.LastPage)
	from := (r.Page - 1) * size
	r.ByCause, r.Targets, r.Headroom = part(causes, from, size), part(groups.targets, from, size), part(groups.headroom, from, size)
	r.WouldNotPage, r.Unused = part(groups.excuses, from, size), part(groups.unused, from, size)
	return r
}

func part[R api.Row](rows []R, from, size int) api.Rows[R] {
	return api.Rows[R]{Total: len(rows), Rows: append([]R{}, rows[min(from, len(rows)):min(from+size, len(rows))]...)}
}

// covered returns where a review can begin, and says what it lacks.
func covered(c history.Coverage, asked, to time.Time) (from time.Time, notes []string) {
	const minutes = "2 Jan 2006 15:04 UTC"
	from, notes = asked, []string{}
	if first := cmp.Or(c.From, to); first.After(asked) {
		from, notes = first, append(notes, fmt.Sprintf("This covers less time than was asked for: nothing is on record before %s.", first.Format(minutes)))
	}
	if !c.To.IsZero() && to.Sub(c.To) > 10*time.Minute {
		c.Gaps = append(c.Gaps, history.Gap{From: c.To, To: to})
	}
	length := func(g history.Gap) time.Duration { return overlap(g.From, g.To, from, to) }
	if c.Gaps = slices.DeleteFunc(c.Gaps, func(g history.Gap) bool { return length(g) == 0 }); len(c.Gaps) > 0 {
		longest, times := slices.MaxFunc(c.Gaps, func(a, b history.Gap) int { return cmp.Compare(length(a), length(b)) }), ""
		if len(c.Gaps) > 1 {
			times = fmt.Sprintf(" %d times, the longest", len(c.Gaps))
		}
		notes = append(notes, fmt.Sprintf("Kafka went unwatched%s from %s to %s.", times, longest.From.Format(minutes), longest.To.Format(minutes)))
	}
	if !c.Dropped.Before(from) {
		notes = append(notes, fmt.Sprintf("There were too many incidents to keep, so some that ended up to %s are missing.", c.Dropped.Format(minutes)))
	}
	return from, notes
}

// overlap is the time that two spans share.
func overlap(start, end, from, to time.Time) time.Duration {
	return max(min(end.Sub(start), end.Sub(from), to.Sub(start), to.Sub(from)), 0)
}
