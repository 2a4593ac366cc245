package tracker

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A cluster is the answers that the next scrape will get.
type cluster struct {
	tracker  *Tracker
	now      time.Duration
	down     bool
	partial  bool // some broker did not answer ListGroups
	unlisted map[string]bool
	ids      map[string]lag.TopicID
	topics   map[string][]lag.Maybe[lag.Offsets]
	groups   map[string]lag.Group
	asked    [][]string // the batches of the last scrape
}

func newCluster(s lag.Selection) *cluster {
	if s.MaxPartitions == 0 {
		s.MaxPartitions = 1000
	}
	return &cluster{
		tracker: New(Settings{Selection: s, Interval: interval}), unlisted: map[string]bool{},
		ids: map[string]lag.TopicID{}, topics: map[string][]lag.Maybe[lag.Offsets]{}, groups: map[string]lag.Group{},
	}
}

// A result is what one scrape leaves to be reported.
type result struct {
	Groups     []*Group
	Topics     []*Topic
	Faults     []lag.Fault
	GroupsSeen lag.Maybe[int64]
}

const interval = 15 * time.Second

func (c *cluster) scrape() result {
	topics := map[string]lag.Topic{}
	c.asked = nil
	for name, partitions := range c.topics {
		topics[name] = lag.Topic{ID: c.ids[name], Partitions: len(partitions)}
	}
	var listing lag.Listing
	if !c.down {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.groups)), func(name string) bool { return c.unlisted[name] })
		listing = lag.Listing{Groups: names, Answered: true, Complete: !c.partial}
	}
	now := lag.Moment{Wall: time.Unix(1_800_000_000, 0)}.Add(c.now)
	admission := c.tracker.Admit(lag.KnownIf(topics, !c.down), listing, now)
	for names := admission.Next(); len(names) > 0; names = admission.Next() {
		admission.Take(c.answer(names))
	}
	seen, faults := admission.End()
	offsets := map[string][]lag.Maybe[lag.Offsets]{}
	if !c.down {
		offsets = c.topics
	}
	c.tracker.Measure(offsets, lag.Unreachable)
	c.tracker.Observe(now)
	c.now += c.tracker.settings.Interval
	return result{c.tracker.Groups(), c.tracker.Topics(), faults, seen}
}

func (c *cluster) answer(names []string) map[string]lag.Group {
	c.asked = append(c.asked, names)
	answers := map[string]lag.Group{}
	for _, name := range names {
		answer, exists := c.groups[name]
		if !exists {
			answer = lag.Group{Missing: true, Commits: lag.Known(lag.Commits{})}
		}
		if !c.down {
			answers[name] = answer
		}
	}
	return answers
}

// unknown stands for a lag that is not known, in what lags returns.
const unknown = int64(-1)

type (
	byTopic = map[string][]int64
	byGroup = map[string]byTopic
)

// lags scrapes, and returns every partition's lag.
func (c *cluster) lags() byGroup {
	lags, report := byGroup{}, c.scrape()
	for _, g := range report.Groups {
		lags[g.Name] = byTopic{}
	}
	for row := range c.tracker.rows() {
		unread := unknown
		if b, known := row.Backlog().Get(); known {
			unread = b.Unread
		}
		lags[row.Group.Name][row.Topic.Name] = append(lags[row.Group.Name][row.Topic.Name], unread)
	}
	return lags
}

// first scrapes, and returns the first partition of the first group.
func (c *cluster) first(t *testing.T) Row {
	t.Helper()
	c.scrape()
	rows := slices.Collect(c.tracker.rows())
	require.NotEmpty(t, rows)
	return rows[0]
}

func ends(offsets ...int64) (partitions []lag.Maybe[lag.Offsets]) {
	for _, end := range offsets {
		partitions = append(partitions, lag.Known(lag.Offsets{End: end}))
	}
	return partitions
}

func span(start, end int64) []lag.Maybe[lag.Offsets] {
	return []lag.Maybe[lag.Offsets]{lag.Known(lag.Offsets{Start: start, End: end})}
}

// group returns a stable group, or an empty one if there are no members.
func group(commits byTopic, members ...lag.Member) lag.Group {
	all := lag.Commits{}
	for topic, offsets := range commits {
		for i, offset := range offsets {
			all.Set(topic, int32(i), lag.Commit{Offset: lag.KnownNatural(offset)})
		}
	}
	state := lag.Stable
	if len(members) == 0 {
		state = lag.Empty
	}
	return lag.Group{Protocol: lag.Classic, Description: lag.Known(lag.Description{State: state, Members: members}), Commits: lag.Known(all)}
}

func rebalancing(commits byTopic) lag.Group {
	g := group(commits)
	g.Description = lag.Known(lag.Description{State: "preparing_rebalance", Members: []lag.Member{{}}})
	return g
}

func member(clientID, topic string, partitions ...int32) lag.Member {
	return lag.Member{ID: clientID, Owner: lag.Owner{ClientID: clientID}, Assigned: lag.Known(map[string][]int32{topic: partitions}), Subscribed: lag.Known([]string{topic})}
}
