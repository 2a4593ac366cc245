package tracker

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// The rules themselves are tested by the timelines in testdata, which internal/testing/sim runs.

var defaults = lag.Selection{Default: lag.Policy{DelayTarget: time.Minute, StallAfter: 3 * time.Minute}}

func (c *cluster) stuck() (all []bool) {
	c.scrape()
	for row := range c.tracker.rows() {
		all = append(all, row.Stuck())
	}
	return all
}

func TestHistoryIsSmallAtAnyInterval(t *testing.T) {
	for _, interval := range []time.Duration{100 * time.Millisecond, time.Second, 15 * time.Second, 90 * time.Second} {
		c := newCluster(defaults)
		c.tracker.settings.Interval = interval
		var row Row
		for i := range int64(4000) {
			c.topics["t"], c.groups["g"] = ends(2*i), group(byTopic{"t": {i}})
			row = c.first(t)
			require.LessOrEqual(t, len(row.changes(new(sampleBuffer))), 20)
			require.LessOrEqual(t, len(c.tracker.topics["t"].ends), 20)
		}
		assert.InEpsilon(t, 1/interval.Seconds(), row.Topic.ConsumeRate.Or(0), 1e-9)
		assert.InEpsilon(t, 2/interval.Seconds(), c.tracker.topics["t"].ProduceRate.Or(0), 1e-9)

		delete(c.groups, "g")
		c.scrape()
		assert.Empty(t, c.tracker.groups)
		assert.Empty(t, c.tracker.topics)
	}
}

func TestAddedPartitionHasItsOwnStallClock(t *testing.T) {
	c := newCluster(defaults)
	c.topics["t"], c.groups["g"] = ends(10), group(byTopic{"t": {5, 5}})
	c.scrape()
	c.topics["t"], c.now = ends(10, 10), 3*time.Minute
	assert.Equal(t, []bool{true, false}, c.stuck())
}

func TestRecreationIsSeenPastABrokerThatTellsNoIDs(t *testing.T) {
	c := newCluster(defaults)
	c.ids["t"], c.topics["t"], c.groups["g"] = lag.TopicID{1}, ends(10), group(byTopic{"t": {5}})
	c.scrape()
	c.ids["t"], c.topics["t"], c.now = lag.TopicID{}, ends(11), 3*time.Minute
	assert.Equal(t, []bool{true}, c.stuck())
	assert.True(t, c.tracker.topics["t"].movedAt.IsKnown())

	c.ids["t"] = lag.TopicID{2}
	assert.Equal(t, []bool{false}, c.stuck())
	assert.False(t, c.tracker.topics["t"].movedAt.IsKnown())
}

func TestAnUnknownBacklogCarriesItsReason(t *testing.T) {
	c := newCluster(defaults)
	c.topics["t"], c.groups["g"] = []lag.Maybe[lag.Offsets]{lag.UnknownFor[lag.Offsets](lag.NoLeader)}, group(byTopic{"t": {5}})
	assert.Equal(t, lag.NoLeader, c.first(t).Backlog().Reason())

	c.groups["g"] = lag.Group{Commits: lag.UnknownFor[lag.Commits](lag.NoCoordinator)}
	assert.Equal(t, lag.NoCoordinator, c.first(t).Backlog().Reason())
}
