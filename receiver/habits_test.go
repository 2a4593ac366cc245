package receiver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/saved"
)

// learnHabits replays the days up to now, in which billing was prompt, and archiver ran on each hour, as it just has.
func (s *stage) learnHabits(days int64) {
	s.settings.Selection.Default.LearnTarget, s.settings.Selection.Default.LearnWindow = true, true
	row := func(group string, commit, end int64) replay.Row {
		return replay.Row{
			Group: s.prefix + group, Partition: lag.Partition{Topic: s.prefix + "orders"},
			Committed: lag.Known(commit), End: lag.Known(end), Members: lag.Known[int64](1),
		}
	}
	minutes := days * 24 * 60
	result, err := replay.Play(s.Context(), func(yield func(replay.Scrape, error) bool) {
		for m := range minutes + 1 {
			rows := []replay.Row{row("billing", 10*m, 10*m), row("archiver", 10*(m-m%60), 10*m)}
			if !yield(replay.Scrape{At: s.ago(time.Duration(minutes-m) * time.Minute), Rows: rows}, nil) {
				return
			}
		}
	}, replay.Options{Selection: func(time.Duration) (lag.Selection, error) { return s.settings.Selection, nil }})
	require.NoError(s, err)
	s.settings.Habits, err = saved.HabitsOf(result.Learned)
	require.NoError(s, err)
}

func TestHabitsSpareAJobThatWasNeverSeenToRunAndPageForADeadService(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	s.join("archiver", "orders").commit(10)
	s.commit("billing", "orders", 10)
	unprepared := s.anotherReceiver()
	s.learnHabits(4)
	unprepared.settings.Selection = s.settings.Selection

	severity := func(r reading, group string) float64 { return r.live["severity"][group] }
	for minute := range 25 {
		s.fill("orders", 10)
		s.everyInterval(time.Minute, func() {
			require.Less(t, severity(s.scrape(), "archiver"), 2.0)
			unprepared.scrape()
		})
		if minute >= 8 {
			require.EqualValues(t, 2, severity(s.last, "billing"))
		}
	}
	require.EqualValues(t, 2, severity(unprepared.last, "archiver"), "without habits, it is the other way round")
	require.Less(t, severity(unprepared.last, "billing"), 2.0)
}

func TestHabitsDoNotEndAStoredIncident(t *testing.T) {
	s, _ := pagedStage(t)
	restarted := s.anotherReceiver()
	restarted.learnHabits(1)
	restarted.after(interval).has("incident", values{"billing/stuck/2/members_gone": 1})
}
