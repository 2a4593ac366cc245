package lag

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// A cluster is the answers that the next scrape will get.
type cluster struct {
	roster   *Roster
	logs     Logs
	down     bool
	partial  bool // some broker did not answer ListGroups
	unlisted map[string]bool
	ids      map[string]TopicID
	topics   map[string][]Maybe[Offsets]
	groups   map[string]Group
	asked    [][]string // the batches of the last scrape
}

func newCluster(s Selection) *cluster {
	if s.MaxPartitions == 0 {
		s.MaxPartitions = 1000
	}
	return &cluster{
		roster: NewRoster(s), logs: Logs{}, unlisted: map[string]bool{},
		ids: map[string]TopicID{}, topics: map[string][]Maybe[Offsets]{}, groups: map[string]Group{},
	}
}

func (c *cluster) scrape() *Report {
	topics := map[string]Topic{}
	c.asked = nil
	for name, partitions := range c.topics {
		topics[name] = Topic{ID: c.ids[name], Partitions: len(partitions)}
	}
	var listing Listing
	if !c.down {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.groups)), func(name string) bool { return c.unlisted[name] })
		listing = Listing{Groups: names, Answered: true, Complete: !c.partial}
	}
	report := c.roster.Update(KnownIf(topics, !c.down), listing, c.answer)
	for _, topic := range report.Topics {
		if !c.down {
			copy(topic.Partitions, c.topics[topic.Name])
		}
	}
	c.logs.Update(report.Topics)
	c.roster.Measure(report, c.logs)
	return report
}

func (c *cluster) answer(names []string) map[string]Group {
	c.asked = append(c.asked, names)
	answers := map[string]Group{}
	for _, name := range names {
		answer, exists := c.groups[name]
		if !exists {
			answer = Group{Missing: true, Commits: Known(Commits{})}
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
	for row := range report.Rows() {
		unread := unknown
		if b, known := row.Backlog.Get(); known {
			unread = b.Unread
		}
		lags[row.Group.Name][row.Topic.Name] = append(lags[row.Group.Name][row.Topic.Name], unread)
	}
	return lags
}

// first scrapes, and returns the first partition of the first group.
func (c *cluster) first(t *testing.T) Row {
	t.Helper()
	rows := slices.Collect(c.scrape().Rows())
	require.NotEmpty(t, rows)
	return rows[0]
}

func ends(offsets ...int64) (partitions []Maybe[Offsets]) {
	for _, end := range offsets {
		partitions = append(partitions, Known(Offsets{End: end}))
	}
	return partitions
}

func span(start, end int64) []Maybe[Offsets] {
	return []Maybe[Offsets]{Known(Offsets{Start: start, End: end})}
}

// group returns a stable group, or an empty one if there are no members.
func group(commits byTopic, members ...Member) Group {
	all := Commits{}
	for topic, offsets := range commits {
		for i, offset := range offsets {
			all.Set(topic, int32(i), Commit{Offset: Known(offset)})
		}
	}
	state := Stable
	if len(members) == 0 {
		state = Empty
	}
	return Group{Protocol: Classic, Description: Known(Description{State: state, Members: members}), Commits: Known(all)}
}

func rebalancing(commits byTopic) Group {
	g := group(commits, Member{})
	g.Description.value.State = "preparing_rebalance"
	return g
}

func member(clientID, topic string, partitions ...int32) Member {
	return Member{Owner{ClientID: clientID}, Known(map[string][]int32{topic: partitions}), Known([]string{topic})}
}
