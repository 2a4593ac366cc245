package replay

import (
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Cluster is a model of Kafka, which a recording or a simulation keeps up to date.
type Cluster struct {
	ID     string
	Now    lag.Moment
	Down   bool
	Topics map[string]*Topic
	Groups map[string]*Group
}

// A Topic is its partitions and settings.
type Topic struct {
	ID         lag.TopicID
	Logs       []*Log
	Leaders    []int32
	Shortfalls []lag.Shortfall
	MinInSync  int  // 0 if the receiver may not read it
	Unreadable bool // the receiver lacks the Read right
	Retention  lag.Maybe[time.Duration]
}

// A Group is what a coordinator holds.
type Group struct {
	Protocol    lag.Protocol
	Members     []lag.Member
	Commits     lag.Commits
	Rebalancing bool
	Unreachable bool
	Undescribed bool // only its commits are known
}

// NewCluster returns a cluster with no topics or groups.
func NewCluster(now time.Time) *Cluster {
	return &Cluster{Now: lag.Moment{Wall: now}, Topics: map[string]*Topic{}, Groups: map[string]*Group{}}
}

// Log returns a partition, which it creates if need be.
func (c *Cluster) Log(p lag.Partition) *Log {
	topic := c.Topics[p.Topic]
	if topic == nil {
		topic = &Topic{ID: lag.TopicID{1}}
		c.Topics[p.Topic] = topic
	}
	for len(topic.Logs) <= int(p.Index) {
		topic.Logs = append(topic.Logs, &Log{})
	}
	return topic.Logs[p.Index]
}

// Group returns a group, which it creates if need be.
func (c *Cluster) Group(name string) *Group {
	if c.Groups[name] == nil {
		c.Groups[name] = &Group{Protocol: lag.Classic, Commits: lag.Commits{}}
	}
	return c.Groups[name]
}

// Member returns a member that subscribes to the topics and owns all their partitions.
func (c *Cluster) Member(clientID string, topics ...string) lag.Member {
	assigned := map[string][]int32{}
	for _, name := range topics {
		for i := range c.Topics[name].Logs {
			assigned[name] = append(assigned[name], int32(i))
		}
	}
	return lag.Member{ID: clientID, Owner: lag.Owner{ClientID: clientID}, Assigned: lag.Known(assigned), Subscribed: lag.Known(topics)}
}

// Commit sets the group's commit on a partition.
func (g *Group) Commit(p lag.Partition, offset int64) {
	g.Commits.Set(p.Topic, p.Index, lag.Commit{Offset: lag.KnownNatural(offset)})
}

// Join subscribes a member to a topic, and adds the member if need be.
func (g *Group) Join(id, topic string) *lag.Member {
	at := slices.IndexFunc(g.Members, func(m lag.Member) bool { return m.ID == id })
	if at < 0 {
		at, g.Members = len(g.Members), append(g.Members, lag.Member{ID: id, Owner: lag.Owner{ClientID: id}, Assigned: lag.Known(map[string][]int32{})})
	}
	m := &g.Members[at]
	if subscribed := m.Subscribed.Or(nil); !slices.Contains(subscribed, topic) {
		m.Subscribed = lag.Known(append(subscribed, topic))
	}
	return m
}

// Assign gives a member a partition, and takes it from any other.
func (g *Group) Assign(id string, p lag.Partition) {
	for _, m := range g.Members {
		if assigned := m.Assigned.Or(nil); assigned[p.Topic] != nil {
			assigned[p.Topic] = slices.DeleteFunc(assigned[p.Topic], func(index int32) bool { return index == p.Index })
		}
	}
	assigned := g.Join(id, p.Topic).Assigned.Or(nil)
	assigned[p.Topic] = append(assigned[p.Topic], p.Index)
}

// Leave removes a member.
func (g *Group) Leave(id string) {
	g.Members = slices.DeleteFunc(g.Members, func(m lag.Member) bool { return m.ID == id })
}

func (g *Group) describe() lag.Group {
	switch {
	case g == nil:
		return lag.Group{Missing: true, Commits: lag.Known(lag.Commits{})}
	case g.Unreachable:
		return lag.Group{}
	}
	description := lag.Description{State: lag.Stable, Members: g.Members}
	if len(g.Members) == 0 {
		description.State = lag.Empty
	} else if g.Rebalancing {
		description = lag.Description{State: "preparing_rebalance"}
		for _, m := range g.Members {
			description.Members = append(description.Members, lag.Member{ID: m.ID, Owner: m.Owner})
		}
	}
	return lag.Group{Protocol: g.Protocol, Description: lag.KnownIf(description, !g.Undescribed), Commits: lag.Known(g.Commits)}
}

// Uncommit removes the group's commit on a partition, if it has one.
func (g *Group) Uncommit(p lag.Partition) {
	left := slices.DeleteFunc(g.Commits[p.Topic], func(c lag.Indexed[lag.Commit]) bool { return c.Index == p.Index })
	if g.Commits[p.Topic] = left; len(left) == 0 {
		delete(g.Commits, p.Topic)
	}
}
