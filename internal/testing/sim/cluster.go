// Package sim runs the receiver's scrape on a modelled cluster, for tests that span hours or years.
// Nothing here does I/O or reads a clock.
//
// A [Receiver] scrapes a [Cluster]. A [Timeline] is a plain-text script that changes one and checks the other.
package sim

import (
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Cluster is the truth that a Receiver tries to find out.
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
}

// NewCluster returns a cluster with no topics or groups.
func NewCluster() *Cluster {
	return &Cluster{Now: lag.Moment{Wall: time.Unix(1_800_000_000, 0)}, Topics: map[string]*Topic{}, Groups: map[string]*Group{}}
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
	return lag.Member{Owner: lag.Owner{ClientID: clientID}, Assigned: lag.Known(assigned), Subscribed: lag.Known(topics)}
}

// Commit sets the group's commit on a partition.
func (g *Group) Commit(p lag.Partition, offset int64) {
	g.Commits.Set(p.Topic, p.Index, lag.Commit{Offset: lag.Known(offset)})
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
		description = lag.Description{State: "preparing_rebalance", Members: make([]lag.Member, len(g.Members))}
	}
	return lag.Group{Protocol: g.Protocol, Description: lag.Known(description), Commits: lag.Known(g.Commits)}
}
