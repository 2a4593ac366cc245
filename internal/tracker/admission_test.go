package tracker

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// crowd has groups of two partitions each.
func crowd(selection lag.Selection, names ...string) *cluster {
	c := newCluster(selection)
	c.topics["t"] = ends(1, 1)
	for _, name := range names {
		c.groups[name] = group(byTopic{"t": {0}})
	}
	return c
}

func (c *cluster) reported() []string { return slices.Sorted(maps.Keys(c.lags())) }

func TestGroupsPastMaxPartitionsAreLeftOutWhole(t *testing.T) {
	c := crowd(lag.Selection{MaxPartitions: 5, Entries: []lag.Entry{{Name: "z"}}}, "a", "b", "z")
	for range 2 * resizeScrapes {
		assert.Equal(t, byGroup{"a": {"t": {1, 1}}, "z": {"t": {1, 1}}}, c.lags())
	}
	report := c.scrape()
	require.Len(t, report.Faults, 1)
	assert.Equal(t, lag.Limit, report.Faults[0].Reason)
	assert.Equal(t, `1 groups, such as "b", do not fit in max_partitions (5); all groups together take 6`, report.Faults[0].Cause)
	assert.Equal(t, lag.Known[int64](3), report.GroupsSeen)
}

func TestGroupsThatAreAliveGetTheirPlacesFirst(t *testing.T) {
	c := newCluster(lag.Selection{MaxPartitions: 40})
	c.topics["t"] = ends(slices.Repeat([]int64{9}, 10)...)
	for i := range unsizedPerBatch + 50 {
		c.groups[fmt.Sprintf("junk-%04d", i)] = group(byTopic{"t": {1}})
	}
	c.groups["service"] = group(nil, member("m", "t", 0))
	c.groups["without-members"] = group(byTopic{"t": make([]int64, 10)})
	require.Equal(t, []string{"junk-0000", "junk-0001", "service", "without-members"}, c.reported(), "in the first scrape")

	c.groups["junk-0999"] = group(byTopic{"t": {2}})
	for range resizeScrapes {
		c.scrape()
	}
	assert.Equal(t, []string{"junk-0000", "junk-0999", "service", "without-members"}, c.reported(), "one has made progress")
}

func TestANamedGroupIsNeverLeftOut(t *testing.T) {
	c := crowd(lag.Selection{MaxPartitions: 1, Entries: []lag.Entry{{Name: "y"}, {Name: "z"}}}, "a", "y", "z")
	assert.Equal(t, []string{"y", "z"}, c.reported())
}

func TestAGroupThatIsLeftOutIsSeldomAskedAboutAndNothingOfItIsKept(t *testing.T) {
	c := crowd(lag.Selection{MaxPartitions: 2}, "a", "b")
	c.scrape()
	var asked []string
	for range resizeScrapes {
		c.scrape()
		require.Len(t, c.asked, 1)
		asked = append(asked, c.asked[0][1:]...)
		assert.Zero(t, c.tracker.groups["b"].answer)
	}
	assert.Equal(t, []string{"b"}, asked)
}

func TestAGroupComesInWhenRoomIsMadeOrItHasShrunk(t *testing.T) {
	c := crowd(lag.Selection{MaxPartitions: 3}, "a", "b", "c")
	c.topics["small"] = ends(1)
	require.Equal(t, []string{"a"}, c.reported())

	delete(c.groups, "a")
	assert.Equal(t, []string{"b"}, c.reported())

	c.groups["c"] = group(byTopic{"small": {0}})
	for range resizeScrapes {
		c.scrape()
	}
	assert.Equal(t, []string{"b", "c"}, c.reported())
	assert.Empty(t, c.scrape().Faults)
}

func TestAnOutageLetsNoGroupIn(t *testing.T) {
	c := crowd(lag.Selection{MaxPartitions: 3}, "a", "b")
	c.scrape()
	c.down = true
	for range resizeScrapes {
		assert.Equal(t, byGroup{"a": {"t": {unknown, unknown}}}, c.lags())
	}
}

func TestADeletedGroupThatWasLeftOutEndsTheError(t *testing.T) {
	c := crowd(lag.Selection{MaxPartitions: 3}, "a", "b")
	require.NotEmpty(t, c.scrape().Faults)
	delete(c.groups, "b")
	assert.Empty(t, c.scrape().Faults)
}

func TestNewGroupsAreAskedAboutInBatchesAndKnownOnesAtOnce(t *testing.T) {
	var names []string
	for i := range 2*unsizedPerBatch + 1 {
		names = append(names, fmt.Sprintf("g%05d", i))
	}
	c := crowd(lag.Selection{MaxPartitions: 2 * len(names)}, names...)
	assert.Len(t, c.scrape().Groups, len(names))
	assert.Equal(t, slices.Collect(slices.Chunk(names, unsizedPerBatch)), c.asked)
	c.scrape()
	assert.Equal(t, [][]string{names}, c.asked)
}
