package tracker

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Group is all that is known of one consumer group. Only the tracker changes it.
type Group struct {
	Name     string
	Entry    lag.Entry  // the first that fits, or else one that holds the defaults
	Expected bool       // an entry fits it
	Policy   lag.Policy // what is in force
	LastingGroup

	// As of this scrape.
	Protocol   lag.Protocol
	State      lag.State
	Members    lag.Maybe[int64]
	RestoreLag lag.Maybe[int64]
	Topics     []*GroupTopic // by name
	Consumers  []*Consumer   // only while it is stable, and scales on rates

	answer     lag.Group
	ownership  ownership
	observedAt time.Duration

	named   bool
	size    int // its partitions, when it was last asked about
	leftOut bool
	askedIn int // the scrape
	serial  int // spreads the questions about those that are left out over the scrapes
}

// A GroupTopic is a group's record of one topic. It stays while the group commits on it, is assigned it or lists it.
type GroupTopic struct {
	Name       string
	Abandoned  bool        // the group has members, none subscribes to the topic, and its entry does not list it
	Partitions []Partition // by index

	ConsumeRate lag.Maybe[float64] // records a second
	CatchUpTime lag.Maybe[time.Duration]

	Expiry            lag.Maybe[lag.Expiry]
	RetentionHeadroom lag.Maybe[time.Duration]

	committed, assigned, listed bool
}

// update takes in what the coordinator said, which decides the group's topics.
func (g *Group) update(answer lag.Group, metadata map[string]lag.Topic, filter lag.Filter) {
	g.answer, g.ownership = answer, g.ownership.next(answer)
	description, described := answer.Description.Get()
	g.State, g.Members, g.RestoreLag = lag.UnknownState, lag.UnknownFor[int64](answer.Description.Reason()), description.RestoreLag
	switch {
	case described:
		g.State, g.Members = description.State, lag.Known(int64(len(description.Members)))
	case answer.Missing:
		g.State, g.Members = lag.Missing, lag.Known[int64](0)
	}
	if answer.Missing {
		g.Protocol = lag.UnknownProtocol
	} else if answer.Protocol != "" && answer.Protocol != lag.UnknownProtocol {
		g.Protocol = answer.Protocol
	}

	commits, read := answer.Commits.Get()
	for _, t := range g.Topics {
		t.committed = t.committed && !read
		t.assigned = t.assigned && !answer.Missing && (g.State != lag.Stable || !g.ownership.allOwners)
	}
	for name := range commits {
		g.topic(name).committed = true
	}
	for _, m := range description.Members {
		assigned, _ := m.Assigned.Get()
		for name, indexes := range assigned {
			if len(indexes) > 0 {
				g.topic(name).assigned = true
			}
		}
	}
	for _, name := range g.Entry.Topics {
		g.topic(name).listed = true
	}
	g.Topics = slices.DeleteFunc(g.Topics, func(t *GroupTopic) bool {
		wanted := t.listed || (t.committed || t.assigned) && (g.named || filter.Admits(t.Name))
		return !wanted || metadata[t.Name].Partitions == 0
	})
}

func (g *Group) find(topic string) (at int, found bool) {
	return slices.BinarySearchFunc(g.Topics, topic, func(t *GroupTopic, name string) int { return cmp.Compare(t.Name, name) })
}

// topic returns the group's record of a topic, which it adds if need be.
func (g *Group) topic(name string) *GroupTopic {
	at, found := g.find(name)
	if !found {
		g.Topics = slices.Insert(g.Topics, at, &GroupTopic{Name: name})
	}
	return g.Topics[at]
}

func (g *Group) observe(now, interval time.Duration) {
	for _, topic := range g.Topics {
		for i := range topic.Partitions {
			Row{&topic.Partitions[i], g, topic}.observe(now, interval)
		}
		topic.sumPaces(g.Policy)
	}
	if g.ScalesOnRates() {
		g.observeLoad(now)
	}
}

// CommitsUnknown reports whether this scrape failed to read the group's commits.
func (g *Group) CommitsUnknown() bool { return !g.answer.Commits.IsKnown() }
