package receiver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestTheStoreKeepsTheWeekAndTheIncidents(t *testing.T) {
	s, _ := pagedStage(t)
	restart := func() *history.History {
		s.shutDown()
		s = s.anotherReceiver()
		s.settings.History = history.New(interval)
		s.stored()
		return s.settings.History
	}
	before, name := restart(), s.prefix+"billing"
	s.stored()
	require.Len(t, before.Incidents(), 1, "a page that is older than the history is taken up")
	points := before.Points(name, s.clock.read(), time.Hour)

	s.clock.pass(2 * time.Hour)
	after := restart()

	require.Equal(t, before.Incidents(), after.Incidents())
	require.True(t, after.Incidents()[0].IsPaging())
	week := after.Points(name, s.clock.read(), 7*24*time.Hour)
	require.WithinDuration(t, points[0].At, week[0].At, time.Millisecond)
	require.Equal(t, points[0].Values[history.Lag], week[0].Values[history.Lag])
	require.NotEqual(t, lag.Known(0.0), week[0].Values[history.Lag])
	require.Len(t, after.Coverage().Gaps, 1)
}
