package sim

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestAnotherClusterClosesTheIncidentsOfTheOld(t *testing.T) {
	c, receiver, p := NewCluster(), NewReceiver(Defaults(), Interval), lag.Partition{Topic: "events"}
	c.Log(p).Append(10, c.Now)
	c.Group("app").Commit(p, 5)
	c.Group("app").Assign("pod-1", p)
	for ; c.Now.Monotonic < 2*StallAfter; c.Now = c.Now.Add(Interval) {
		receiver.Scrape(c)
	}
	require.NotNil(t, receiver.Scrape(c).Groups[0].Incident)

	c.ID = "another"
	report := receiver.Scrape(c)
	require.Nil(t, report.Groups[0].Incident)
	require.Len(t, report.Told, 1)
	require.Equal(t, lag.IncidentClosed, report.Told[0].Name)
}
