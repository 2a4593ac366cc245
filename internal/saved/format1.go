package saved

import (
	"encoding/json"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/engine"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/tracker"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/verdict"
)

// A group1 is what format 1 had of a group under names that format 2 lacks. Its times are on the group's clock.
type group1 struct {
	FirstAlive lag.Maybe[time.Duration] `json:"first_alive"`
	LastAlive  lag.Maybe[time.Duration] `json:"last_alive"`
	Habit      struct {
		Period, Delay lag.Maybe[time.Duration]
		Commits       int32
		Long          struct{ Max time.Duration } // the longest wait, until there was a period
	}
	Judgment struct {
		Since  map[lag.Kind]time.Duration
		LostAt lag.Maybe[time.Duration] `json:"lost_at"`
	}
}

// from1 completes a state that was read from the text of format 1. That kept one period and one delay for each group,
// which become the history of each of its topics.
func from1(text []byte, state *engine.State) error {
	var old struct{ Groups []group1 }
	if err := json.Unmarshal(text, &old); err != nil {
		return err
	}
	for i, was := range old.Groups {
		g := &state.Groups[i]
		unix := func(at lag.Maybe[time.Duration]) int64 {
			return lag.KnownIf(state.SavedAt.Add(at.Or(0)-g.Watched).Unix(), at.IsKnown()).Or(0)
		}
		g.FirstSeen, g.AliveFrom, g.AliveAt = unix(lag.Known[time.Duration](0)), unix(was.FirstAlive), unix(was.LastAlive)
		committed := state.SavedAt
		for _, topic := range g.Topics {
			for i := range topic.Partitions {
				p := &topic.Partitions[i]
				p.Owing, p.High = p.Stalled, p.LastCommit.Or(0)
				if stood := state.SavedAt.Add(-p.Stalled); stood.Before(committed) {
					committed = stood
				}
			}
		}
		if was.Habit.Period.IsKnown() || was.Habit.Commits > 0 {
			g.ActiveAt = min(committed.Unix(), g.AliveAt)
			for i := range g.Topics {
				g.Topics[i].Habit = was.habit(g.AliveFrom, committed)
			}
		}
		// Format 1's release took a group for retired after a day. It does not begin to page because of an upgrade.
		if g.Judgment != nil && g.Judgment.Incident != nil && g.Judgment.Incident.Kind == lag.KindAbandoned {
			g.AliveFrom, g.AliveAt = 0, 0
		}
		was.judge(g)
	}
	return nil
}

func (g group1) habit(since int64, committed time.Time) tracker.Habit {
	const enough = 3
	h := tracker.Habit{Commits: g.Habit.Commits, Since: since}
	period, known := g.Habit.Period.Get()
	if !known {
		h.Stalls.Add(committed, g.Habit.Long.Max, 0)
		return h
	}
	h.Commits, h.Regular = 100, enough
	for ago := enough - 1; ago >= 0; ago-- {
		h.Stalls.Add(committed.Add(-time.Duration(ago)*period), period, 0)
	}
	if period <= tracker.NoHistory {
		h.Beat = period
	}
	if delay := g.Habit.Delay.Or(0); delay > 0 {
		h.Hold = tracker.Hold{Age: lag.Known(period + delay), Steady: 24 * time.Hour, Leaves: true}
	}
	return h
}

// judge opens the alarm of the group's incident, and carries the clocks of the other kinds on.
func (g group1) judge(saved *engine.SavedGroup) {
	if saved.Judgment == nil {
		saved.Judgment = &verdict.Judgment{}
	}
	j := saved.Judgment
	j.Alarms, j.KnownAlive, j.UrgentAt, saved.Alarmed = map[lag.Kind]verdict.Alarm{}, saved.AliveAt, saved.Watched, j.Urgent
	for kind, since := range g.Judgment.Since {
		j.Alarms[kind] = verdict.Alarm{Phase: verdict.Pending, For: saved.Watched - since}
	}
	if j.Incident != nil {
		kind := j.Incident.Kind
		switch kind {
		case lag.KindBlocked:
			kind = lag.KindStuck
		case lag.KindAbandoned:
			j.Alarms[lag.KindUnconfirmed] = verdict.Alarm{Phase: verdict.Open}
		}
		j.Alarms[kind] = verdict.Alarm{Phase: verdict.Open}
	}
	if at, lost := g.Judgment.LostAt.Get(); lost {
		j.Alarms[lag.KindDataLost] = verdict.Alarm{Phase: verdict.Closing, For: saved.Watched - at}
	}
}
