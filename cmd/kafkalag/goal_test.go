package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/api"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const noCommit = -1

// at is a look at a group with one partition.
func at(start, commit, end, unread, lost int64) api.Group {
	p := api.Partition{Start: &start, End: &end, Lag: &unread, Lost: &lost}
	if commit != noCommit {
		p.Offset = &commit
	}
	return api.Group{State: lag.Stable, Topics: []api.GroupTopic{{Partitions: []api.Partition{p}}}}
}

func TestAGoalIsReachedOnlyByReading(t *testing.T) {
	unreadable := api.Group{State: lag.Stable, Topics: []api.GroupTopic{{Partitions: []api.Partition{{}}}}}
	undescribed := at(0, 100, 100, 0, 0)
	undescribed.State = lag.UnknownState
	share := func(g api.Group) api.Group {
		g.Protocol = lag.Share
		return g
	}
	withID := func(id string, g api.Group) api.Group {
		g.Topics[0].ID = id
		return g
	}
	const reached = "reached"
	for name, c := range map[string]struct {
		looks []api.Group
		last  string // no look before the last one may decide
	}{
		"later records do not count":       {[]api.Group{at(0, 10, 100, 90, 0), at(0, 99, 200, 101, 0), at(0, 100, 300, 200, 0)}, reached},
		"a marker before the end":          {[]api.Group{at(0, 99, 100, 1, 0), at(0, 99, 120, 20, 0)}, reached},
		"a marker at the first commit":     {[]api.Group{at(0, 5, 10, 4, 0), at(0, 9, 10, 1, 0)}, "is at 9 of 10"},
		"an empty partition":               {[]api.Group{at(7, noCommit, 7, 0, 0)}, reached},
		"unreadable at first":              {[]api.Group{unreadable, at(0, 50, 100, 50, 0), unreadable, at(0, 100, 100, 0, 0)}, reached},
		"unreadable at last":               {[]api.Group{at(0, 50, 100, 50, 0), unreadable}, "cannot be read"},
		"unknown members":                  {[]api.Group{undescribed}, "may have more partitions"},
		"no partitions":                    {[]api.Group{{State: lag.Stable}}, "has no commits"},
		"its commits are deleted":          {[]api.Group{at(0, 50, 100, 50, 0), {State: lag.Empty}}, "no longer the group's"},
		"a commit beyond the end":          {[]api.Group{at(0, 170, 100, 0, 0)}, "beyond the end"},
		"the topic is made anew":           {[]api.Group{at(0, 50, 100, 50, 0), at(0, noCommit, 0, 0, 0)}, "went back from 100 to 0"},
		"made anew, and refilled":          {[]api.Group{withID("a", at(0, 50, 100, 50, 0)), withID("b", at(0, 120, 120, 0, 0))}, "made anew"},
		"made anew, with no topic ids":     {[]api.Group{at(0, 50, 100, 50, 0), at(0, noCommit, 120, 120, 0)}, "was deleted"},
		"out of sight for a look":          {[]api.Group{at(0, 50, 100, 50, 0), {State: lag.UnknownState}, at(0, 100, 100, 0, 0)}, reached},
		"unassigned for a look":            {[]api.Group{at(0, noCommit, 100, 100, 0), {State: lag.Stable}, at(0, 100, 100, 0, 0)}, reached},
		"an old loss, told late":           {[]api.Group{at(50, 10, 100, 50, 0), at(50, 10, 100, 50, 40), at(50, 100, 100, 0, 40)}, reached},
		"retention, told late":             {[]api.Group{at(0, 10, 100, 90, 0), at(100, 10, 100, 0, 0), at(100, 10, 100, 0, 0), at(100, 10, 100, 0, 90)}, "lost 90 records"},
		"retention before a first commit":  {[]api.Group{at(0, noCommit, 100, 100, 0), at(100, noCommit, 100, 0, 0)}, "lost 100 records"},
		"a jump over deleted records":      {[]api.Group{at(0, 10, 100, 90, 0), at(60, 100, 100, 0, 0), at(60, 100, 100, 0, 50)}, "lost 50 records"},
		"a purge behind the commit":        {[]api.Group{at(0, 10, 100, 90, 0), at(100, 100, 100, 0, 0), at(100, 100, 100, 0, 0)}, reached},
		"a share group with an old record": {[]api.Group{share(at(0, 10, 100, 90, 0)), share(at(0, 10, 500, 1, 0)), share(at(0, 100, 500, 1, 0))}, reached},
	} {
		t.Run(name, func(t *testing.T) {
			var g goal
			var err error
			for _, look := range c.looks {
				require.NoError(t, err)
				require.False(t, g.reached())
				err = g.see(look, look.State != lag.UnknownState)
			}
			switch {
			case err != nil:
				assert.ErrorContains(t, err, c.last)
			case g.reached():
				assert.Equal(t, c.last, reached)
			default:
				assert.Contains(t, g.shortfall(), c.last)
			}
		})
	}
}

func TestTheEstimateCountsDownBetweenCommits(t *testing.T) {
	began := time.Now()
	w := waiter{name: "sink", readAt: began}
	require.NoError(t, w.goal.see(at(0, 0, 100, 100, 0), true))
	assert.Equal(t, "sink [--------------------] 0%, 100 records left, no commit in 30s", w.progress(began.Add(30*time.Second)))

	require.NoError(t, w.goal.see(at(0, 25, 100, 75, 0), true))
	w.movedAt = began.Add(time.Minute)
	assert.Equal(t, "sink [#####---------------] 25%, 75 records left, about 3m to go", w.progress(w.movedAt))
	assert.Contains(t, w.progress(w.movedAt.Add(40*time.Second)), "about 2m20s to go")
	assert.Contains(t, w.progress(w.movedAt.Add(150*time.Second)), "no commit in 2m30s")
}
