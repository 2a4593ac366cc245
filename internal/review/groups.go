package review

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/shell"
)

// groupRows are the lists that have a row for each group.
type groupRows struct {
	targets  []api.TargetRow
	headroom []api.HeadroomRow
	excuses  []api.ExcuseRow
	unused   []api.UnusedRow

	watched, late float64 // seconds, of all groups
}

// add lists an unused group only as that.
func (l *groupRows) add(g *lag.GroupReport, f history.Figures) {
	if since, unused := g.Outlook.Unused.Get(); unused {
		row := api.UnusedRow{Group: g.Name, IdleSince: since, Command: deleteCommand(g)}
		if at, active := g.Outlook.LastActive.Get(); active {
			row.LastActive = &at
		}
		l.unused = append(l.unused, row)
		return
	}
	if g.CommitsUnknown {
		l.excuses = append(l.excuses, api.ExcuseRow{Group: g.Name, Because: "its commits cannot be read"})
	} else if !g.Outlook.PagesAfter.IsKnown() && g.Severity != lag.Known(lag.Page) {
		l.excuses = append(l.excuses, api.ExcuseRow{Group: g.Name, Because: g.Outlook.Because})
	}
	if history.IsAbandoned(g) {
		return
	}
	if f.Watched > 0 {
		l.watched, l.late = l.watched+f.Watched.Seconds(), l.late+f.Late.Seconds()
		l.targets = append(l.targets, api.TargetRow{
			Group: g.Name, WithinTarget: 1 - f.Late.Seconds()/f.Watched.Seconds(), Late: api.SecondsOf(f.Late), Watched: api.SecondsOf(f.Watched),
		})
	}
	if len(g.Topics) > 0 {
		l.headroom = append(l.headroom, headroomOf(g.Name, f))
	}
}

func headroomOf(group string, f history.Figures) api.HeadroomRow {
	row := api.HeadroomRow{Group: group}
	if peak, known := f.Peak.Get(); known {
		row.Peak = &peak
	}
	if capacity, known := f.Capacity.Get(); known {
		if row.Capacity, row.MeasuredAt = &capacity.Rate, new(time.Unix(capacity.At, 0).UTC()); row.Peak != nil {
			row.Used = new(*row.Peak / capacity.Rate)
		}
	}
	return row
}

func (l *groupRows) sort() {
	orLeast := func(v *float64) float64 {
		if v == nil {
			return -1
		}
		return *v
	}
	slices.SortStableFunc(l.targets, func(a, b api.TargetRow) int { return cmp.Compare(a.WithinTarget, b.WithinTarget) })
	slices.SortFunc(l.headroom, func(a, b api.HeadroomRow) int {
		return cmp.Or(cmp.Compare(orLeast(b.Used), orLeast(a.Used)), cmp.Compare(orLeast(b.Peak), orLeast(a.Peak)), strings.Compare(a.Group, b.Group))
	})
	slices.SortFunc(l.excuses, func(a, b api.ExcuseRow) int { return strings.Compare(a.Group, b.Group) })
	slices.SortStableFunc(l.unused, func(a, b api.UnusedRow) int { return a.IdleSince.Compare(b.IdleSince) })
}

// deleteCommand has none for a name that a shell or Java would turn into another, whose group it would then delete.
func deleteCommand(g *lag.GroupReport) string {
	if !utf8.ValidString(g.Name) || strings.ContainsRune(g.Name, 0) {
		return ""
	}
	tool := "kafka-consumer-groups.sh"
	switch g.Protocol {
	case lag.Share:
		tool = "kafka-share-groups.sh"
	case lag.Streams:
		tool = "kafka-streams-groups.sh"
	}
	return tool + ` --bootstrap-server "$KAFKA_BROKERS" --delete ` + shell.Option("--group", g.Name)
}

// Percent writes a share of time, and 100% only for all of it.
func Percent(share float64) string {
	return strconv.FormatFloat(math.Floor(share*1e4+1e-9)/100, 'f', -1, 64) + "%"
}
