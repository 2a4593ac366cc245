package tracker

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestGroupHasTheTopicsItCommitsOnSubscribesToOrLists(t *testing.T) {
	c := newCluster(lag.Selection{Entries: []lag.Entry{{Name: "g", Topics: []string{"listed", "absent"}}}})
	c.topics = map[string][]lag.Maybe[lag.Offsets]{"committed": ends(100, 100), "assigned": ends(5, 6), "listed": ends(30), "subscribed": ends(2), "other": ends(1)}
	c.groups["g"] = group(byTopic{"committed": {40}, "deleted": {7}}, member("m", "assigned", 1), member("spare", "subscribed"))

	assert.Equal(t, byGroup{"g": {"committed": {60, 100}, "assigned": {5, 6}, "listed": {30}, "subscribed": {2}}}, c.lags())
	assert.Len(t, c.scrape().Topics, 4, "a topic that no group has is not read")
	assert.Equal(t, []string{"absent", "listed"}, c.tracker.ListedTopics())
}

func TestAssignedTopicIsKeptUntilTheGroupIsStableWithoutIt(t *testing.T) {
	c := newCluster(lag.Selection{})
	c.topics["a"], c.topics["b"] = ends(5), ends(7)
	for _, step := range []struct {
		name   string
		answer lag.Group
		want   byTopic
	}{
		{"assigned", group(nil, member("m", "a", 0)), byTopic{"a": {5}}},
		{"rebalancing", rebalancing(nil), byTopic{"a": {5}}},
		{"unreachable", lag.Group{}, byTopic{"a": {unknown}}},
		{"empty", group(nil), byTopic{"a": {5}}},
		{"undecodable assignment", group(nil, lag.Member{}), byTopic{"a": {5}}},
		{"stable elsewhere", group(nil, member("m", "b", 0)), byTopic{"b": {7}}},
	} {
		c.groups["g"] = step.answer
		assert.Equal(t, step.want, c.lags()["g"], step.name)
	}
}

func TestTopicGoesWithItsCommitsOrWhenDeleted(t *testing.T) {
	c := newCluster(lag.Selection{})
	c.topics["a"], c.topics["b"] = ends(5), ends(7)
	c.groups["g"] = group(byTopic{"a": {1}, "b": {1}})
	require.Equal(t, byTopic{"a": {4}, "b": {6}}, c.lags()["g"])

	c.groups["g"] = group(byTopic{"a": {1}})
	assert.Equal(t, byTopic{"a": {4}}, c.lags()["g"])

	c.topics["a"] = nil
	assert.Equal(t, byTopic{"a": {unknown}}, c.lags()["g"], "Metadata failed on the topic")

	delete(c.topics, "a")
	assert.Empty(t, c.lags()["g"])
	assert.Empty(t, c.tracker.topics)
}

func TestGroupIsForgottenOnlyOnACompleteListing(t *testing.T) {
	c := newCluster(lag.Selection{})
	c.topics["t"], c.groups["g"] = ends(10), group(byTopic{"t": {3}})
	require.Equal(t, byGroup{"g": {"t": {7}}}, c.lags())

	c.unlisted["g"] = true
	assert.Equal(t, byGroup{"g": {"t": {7}}}, c.lags(), "its coordinator still answers for it")

	c.down = true
	assert.Equal(t, byGroup{"g": {"t": {unknown}}}, c.lags())
	report := c.scrape()
	assert.False(t, report.GroupsSeen.IsKnown() || report.Groups[0].Members.IsKnown())
	assert.Equal(t, lag.UnknownState, report.Groups[0].State)

	delete(c.groups, "g")
	c.down, c.partial = false, true
	assert.Equal(t, byGroup{"g": {"t": {unknown}}}, c.lags())

	c.partial = false
	assert.Empty(t, c.lags())
	assert.Equal(t, lag.Known[int64](0), c.scrape().GroupsSeen)
}

func TestNamedGroupIsAlwaysAskedForAndBypassesTheFilters(t *testing.T) {
	nothing := lag.Filter{Match: regexp.MustCompile("^$")}
	c := newCluster(lag.Selection{Groups: nothing, Topics: nothing, Entries: []lag.Entry{{Name: "g", Topics: []string{"a"}}}})
	c.topics["a"], c.topics["b"] = ends(30), ends(9)

	row := c.first(t)
	assert.Equal(t, lag.Missing, row.Group.State)
	assert.Equal(t, lag.Known[int64](0), row.Group.Members)
	assert.True(t, row.Group.Expected)
	assert.Equal(t, int64(30), row.Unread())

	c.groups["g"], c.unlisted["g"] = group(byTopic{"b": {4}}), true
	assert.Equal(t, byGroup{"g": {"a": {30}, "b": {5}}}, c.lags())

	c.groups["g"] = lag.Group{Denied: true}
	assert.Equal(t, byGroup{"g": {"a": {unknown}, "b": {unknown}}}, c.lags())
}

func TestFiltersAreUnanchoredAndExcludeWins(t *testing.T) {
	filter := lag.Filter{Match: regexp.MustCompile("pay"), Exclude: regexp.MustCompile("test")}
	c := newCluster(lag.Selection{Groups: filter, Topics: filter, Entries: []lag.Entry{{Match: regexp.MustCompile("mail")}}})
	commits := byTopic{}
	for _, name := range []string{"repay", "pay-test", "mail"} {
		c.topics[name], commits[name] = ends(2), []int64{1}
	}
	for name := range c.topics {
		c.groups[name] = group(commits)
	}
	assert.Equal(t, byGroup{"repay": {"repay": {1}}}, c.lags())
}

func TestFirstEntryThatFitsWins(t *testing.T) {
	c := newCluster(lag.Selection{Default: lag.Policy{ToleratedLag: 9}, Entries: []lag.Entry{
		{Match: regexp.MustCompile("^flink-"), Policy: lag.Policy{ToleratedLag: 1}},
		{Name: "flink-a", Policy: lag.Policy{ToleratedLag: 2}},
	}})
	c.groups["flink-a"], c.groups["other"] = group(nil), group(nil)
	groups := c.scrape().Groups
	require.Len(t, groups, 2)
	assert.Equal(t, int64(1), groups[0].Policy.ToleratedLag)
	assert.Equal(t, int64(9), groups[1].Policy.ToleratedLag)
	assert.False(t, groups[1].Expected)
}

func TestOwnersAndSubscriptionsAreThoseOfTheLastStableDescription(t *testing.T) {
	c := newCluster(lag.Selection{})
	c.topics["a"], c.topics["b"] = ends(5), ends(5)
	commits := byTopic{"a": {1}}
	for _, step := range []struct {
		name               string
		answer             lag.Group
		owner              string
		unowned, abandoned bool
	}{
		{"never yet stable", rebalancing(commits), "", false, false},
		{"stable", group(commits, member("m", "a", 0)), "m", false, false},
		{"rebalancing", rebalancing(commits), "m", false, false},
		{"unreachable", lag.Group{}, "m", false, false},
		{"empty", group(commits), "", true, false},
		{"rebalancing after empty", rebalancing(commits), "", false, false},
		{"subscribed but not assigned", group(commits, member("m", "a")), "", true, false},
		{"moved", group(commits, member("m", "b", 0)), "", true, true},
		{"rebalancing after the move", rebalancing(commits), "", true, true},
		{"one member undecodable", group(commits, member("m", "b", 0), lag.Member{}), "", false, false},
		{"shared", group(commits, member("y", "a", 0), member("x", "a", 0), member("z", "a", 0)), "x", false, false},
	} {
		c.groups["g"] = step.answer
		row := c.first(t)
		assert.Equal(t, step.owner, row.Owner().Or(lag.Owner{}).ClientID, step.name)
		assert.Equal(t, step.unowned, row.Unowned, step.name)
		assert.Equal(t, step.abandoned, row.Topic.Left(), step.name)
	}
}
