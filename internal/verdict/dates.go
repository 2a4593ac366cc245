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
	incident.Began, incident.BeganEarlier = time.Unix(began, 0).UTC(), h.mayBeOlder(began)
}

// mayBeOlder reports whether trouble that showed then, in Unix seconds, was there when we began to watch, or came back.
// Some trouble takes two scrapes to show.
func (h *hearing) mayBeOlder(began int64) bool {
	near := func(start time.Time) bool { return time.Unix(began, 0).Sub(start).Abs() <= 2*h.Interval+time.Second }
	return began <= h.FirstSeen || near(time.Unix(h.FirstSeen, 0)) || near(h.wall.Add(h.AwayAt-h.Watched))
}

// since words the start of some trouble.
func (h *hearing) since(began int64) string {
	if h.mayBeOlder(began) {
		return "at least since we began to watch, at " + h.clock(began)
	}
	return "since " + h.clock(began)
}

// unused returns the group's last sign of life, if that is over a week ago. Time for which we were away does not count.
func (h *hearing) unused() lag.Maybe[time.Time] {
	since := time.Unix(max(h.AliveAt, h.FirstSeen), 0).UTC()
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
