package review

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
)

// causesOf counts every page and warning that stood at some time in the span, and its length within it.
func causesOf(incidents []*history.Incident, from, to time.Time, team string) (rows []api.CauseRow) {
	places := map[api.CauseRow]int{}
	for _, i := range incidents {
		if team != "" && i.Team != team {
			continue
		}
		spans := i.Pages
		if len(spans) == 0 {
			spans = []history.Page{{From: i.Since, To: i.Closed}}
		}
		for _, s := range spans {
			if s.To.Or(to).Before(from) {
				continue
			}
			name := api.CauseRow{Of: i.Of, Group: i.Group, Topic: i.Topic, Kind: i.Kind, Cause: i.Cause}
			if _, listed := places[name]; !listed {
				places[name], rows = len(rows), append(rows, name)
			}
			row, length := &rows[places[name]], api.SecondsOf(overlap(s.From, s.To.Or(to), from, to))
			if row.Team, row.Last, row.LastID = i.Team, i.Since, i.ID; len(i.Pages) > 0 {
				row.Pages, row.Paged = row.Pages+1, row.Paged+length
			} else {
				row.Warnings, row.Warned = row.Warnings+1, row.Warned+length
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b api.CauseRow) int {
		return cmp.Or(cmp.Compare(b.Pages, a.Pages), cmp.Compare(b.Paged, a.Paged), cmp.Compare(b.Warned, a.Warned))
	})
	return rows
}
