package tracker

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestLagIsMeasuredFromTheLaterOfCommitAndStart(t *testing.T) {
	for name, tc := range map[string]struct {
		start, end int64
		commits    []int64
		want       lag.Backlog
	}{
		"behind":                  {0, 100, []int64{10}, lag.Backlog{Unread: 90, From: 10, Oldest: 10, End: 100}},
		"overtaken by retention":  {60, 100, []int64{10}, lag.Backlog{Unread: 40, Lost: 50, Start: 60, From: 60, Oldest: 60, End: 100}},
		"beyond the end":          {0, 0, []int64{100}, lag.Backlog{Ahead: true, From: 100, Oldest: 100}},
		"never committed":         {20, 100, nil, lag.Backlog{Unread: 80, Start: 20, From: 20, Oldest: 20, End: 100}},
		"never committed, erased": {500, 500, nil, lag.Backlog{Start: 500, From: 500, Oldest: 500, End: 500}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(lag.Selection{})
			c.topics["t"], c.groups["g"] = span(tc.start, tc.end), group(byTopic{"t": tc.commits}, member("m", "t", 0))
			c.scrape()
			assert.Equal(t, lag.Known(tc.want), c.first(t).Backlog())
		})
	}
}

func TestLossNeedsTheCommitBelowThePreviousStartToo(t *testing.T) {
	c := newCluster(defaults)
	for _, step := range []struct{ commit, start, lost int64 }{{10, 20, 0}, {20, 30, 0}, {30, 40, 0}, {30, 45, 15}, {50, 45, 15}} {
		c.topics["t"], c.groups["g"] = span(step.start, 100), group(byTopic{"t": {step.commit}})
		assert.Equal(t, step.lost, c.first(t).Backlog().Or(lag.Backlog{}).Lost, "%+v", step)
	}
}

func TestOnePartitionsFailureCostsOnlyItsOwnLag(t *testing.T) {
	c := newCluster(lag.Selection{})
	c.topics["t"], c.groups["g"] = ends(10, 20, 40), group(byTopic{"t": {0, 0, 0}})
	require.Equal(t, []int64{10, 20, 40}, c.lags()["g"]["t"])

	c.topics["t"][2] = lag.Maybe[lag.Offsets]{}
	c.groups["g"].Commits.Or(nil).Set("t", 0, lag.Commit{})
	assert.Equal(t, []int64{unknown, 20, unknown}, c.lags()["g"]["t"])
}

func TestFromLatestMeasuresFromTheFirstEndOfEachLifeOfTheLog(t *testing.T) {
	c := newCluster(lag.Selection{Default: lag.Policy{Uncommitted: lag.FromLatest}})
	c.groups["g"] = group(nil, member("m", "t", 0))
	for _, step := range []struct {
		id              lag.TopicID
		start, end, lag int64
	}{
		{lag.TopicID{1}, 0, 500, 0},
		{lag.TopicID{1}, 0, 530, 30},
		{lag.TopicID{1}, 520, 530, 10},
		{lag.TopicID{}, 520, 531, 11}, // a broker that tells no ids answered
		{lag.TopicID{2}, 0, 900, 0},
		{lag.TopicID{2}, 0, 4, 0},
		{lag.TopicID{2}, 0, 6, 2},
	} {
		c.ids["t"], c.topics["t"] = step.id, span(step.start, step.end)
		assert.Equal(t, []int64{step.lag}, c.lags()["g"]["t"], "%+v", step)
	}
}

func TestShareLagIsTheBrokersOwn(t *testing.T) {
	c := newCluster(lag.Selection{})
	commits := lag.Commits{}
	commits.Set("t", 0, lag.Commit{Offset: lag.KnownNatural[int64](550), ShareLag: lag.KnownNatural[int64](3)})
	commits.Set("t", 1, lag.Commit{Offset: lag.KnownNatural[int64](550)})
	c.topics["t"], c.groups["g"] = ends(650, 650, 40), lag.Group{Protocol: lag.Share, Commits: lag.Known(commits)}
	assert.Equal(t, []int64{3, unknown, 40}, c.lags()["g"]["t"], "nothing was ever acknowledged on the third")

	c.groups["g"] = lag.Group{}
	assert.Equal(t, lag.Share, c.first(t).Group.Protocol, "a failed scrape does not change the kind of group")
}
