package review

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// causesOf counts every page and warning that stood at some time in the span, and its length within it.
func causesOf(incidents []*history.Incident, from, to time.Time, team string) []api.CauseRow {
	type subject struct {
		of    history.Subject
		name  string
		kind  lag.Kind
		cause lag.Cause
	}
	rows, places := make([]api.CauseRow, 0, len(incidents)), make(map[subject]int, len(incidents))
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
			name := subject{i.Of, i.Group + i.Topic, i.Kind, i.Cause}
			if _, listed := places[name]; !listed {
				places[name], rows = len(rows), append(rows, api.CauseRow{Of: i.Of, Group: i.Group, Topic: i.Topic, Kind: i.Kind, Cause: i.Cause})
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
