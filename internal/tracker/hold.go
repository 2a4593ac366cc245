package tracker

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

// A Hold is the least age at which a group commits a record. A retry consumer holds each one for minutes, by design.
type Hold struct {
	Age     lag.Maybe[time.Duration] `json:"age"`
	Steady  time.Duration            `json:"steady,omitzero"`  // for how long commits have come at about that age
	Younger time.Duration            `json:"younger,omitzero"` // for how long they have come sooner since
	Leaves  bool                     `json:"leaves,omitzero"`  // one of them left old records, which a checkpoint does not
	Backlog bool                     `json:"backlog,omitzero"` // the age is only that of a backlog which is being worked off
}

// learn only ever lowers the age: a group that gets later is late. Once it is steady, that takes an hour.
func (h *Hold) learn(age, left, elapsed, interval time.Duration, draining bool) {
	least := h.Age.Or(age)
	switch margin := interval + 2*lag.Tolerance(time.Minute, least); {
	case !h.isSteady() && (draining || age < least-margin || !h.Age.IsKnown()):
		*h = Hold{Age: lag.Known(min(age, least)), Backlog: draining}
	case age < least-margin:
		if h.Younger += elapsed; h.Younger > time.Hour+elapsed {
			*h = Hold{Age: lag.Known(age)}
		}
	case age <= least+margin:
		*h = Hold{Age: lag.Known(min(age, least)), Steady: min(h.Steady+elapsed, usual.Kept), Leaves: h.Leaves || left > promptWait}
	}
}

func (h *Hold) isSteady() bool { return h.Steady >= max(3*time.Minute, h.Age.Or(0)/5) }

// Held is how long the group holds records by design, before it commits them.
func (t *GroupTopic) Held() time.Duration {
	if h := &t.Habit; h.Hold.Leaves && h.Hold.Age.Or(0) > promptWait && h.Hold.isSteady() {
		return h.Hold.Age.Or(0) - min(h.Beat, promptWait)
	}
	return 0
}

// Ripe reports whether the oldest unread record is well past the age at which the group takes it up.
func (r Row) Ripe() bool { return r.Unripe() <= 0 }

// Unripe is how long it has yet to wait for that.
func (r Row) Unripe() time.Duration {
	if hold := &r.Topic.Habit.Hold; hold.Age.Or(0) > promptWait && !hold.Backlog && r.Group.Policy.LearnWindow && r.TimeLag.IsKnown() {
		return hold.Age.Or(0) + min(hold.Age.Or(0)/4, time.Hour) + time.Minute - r.TimeLag.Or(0)
	}
	return 0
}
