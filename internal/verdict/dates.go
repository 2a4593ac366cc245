package verdict

import (
	"cmp"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// date says of an incident when its trouble began, and when it paged.
func (h *hearing) date(incident *lag.Incident, f finding) {
	now, open := h.wall.UTC().Truncate(time.Second), cmp.Or(h.Incident, &lag.Incident{})
	if incident.Severity == lag.Page {
		if incident.Paged = now; open.Severity == lag.Page {
			incident.Paged = cmp.Or(open.Paged, open.Since)
		}
	}
	if open.Kind == incident.Kind && !open.Began.IsZero() {
		incident.Began, incident.BeganEarlier = open.Began, open.BeganEarlier
		return
	}
	began := now.Unix()
	switch cmp.Or(f.instead, f.kind) {
	case lag.KindStuck, lag.KindBlocked, lag.KindLate, lag.KindFallingBehind:
		for _, row := range f.rows {
			began = min(began, cmp.Or(Since(row), began))
		}
	default:
		began -= int64(f.OpenAfter / time.Second)
	}
	incident.Began = time.Unix(began, 0).UTC()
	// Some trouble takes two scrapes to show.
	fromStart := func(start time.Time) bool { return incident.Began.Sub(start).Abs() <= 2*h.Interval+time.Second }
	incident.BeganEarlier = began <= h.FirstSeen || fromStart(time.Unix(h.FirstSeen, 0)) || fromStart(now.Add(h.AwayAt-h.Watched))
}

// unused returns the group's last sign of life, if that is over a week ago. Time for which we were away does not count.
func (h *hearing) unused() lag.Maybe[time.Time] {
	since := time.Unix(max(h.Group.AliveAt, h.FirstSeen), 0).UTC()
	idle := h.wall.Sub(since) - max(h.Away-(h.Watched-h.AwayAt), 0)
	if !h.Readable || h.Urgent || h.State == lag.Missing || idle < retiredAfter {
		return lag.Maybe[time.Time]{}
	}
	for _, t := range h.Topics {
		if idle < t.Stall.Allowed() { // a job that runs once a week, or more rarely
			return lag.Maybe[time.Time]{}
		}
	}
	return lag.Known(since)
}
