package tracker

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Group is all that is known of one consumer group. Only the tracker changes it, but for its Judgment.
type Group struct {
	Name     string
	Entry    lag.Entry // the first that fits, or else one that holds the defaults
	Team     string
	Expected bool       // an entry fits it
	Policy   lag.Policy // what is in force
	LastingGroup

	// As of this scrape.
	Protocol            lag.Protocol
	State               lag.State
	Members             lag.Maybe[int64]
	RestoreLag          lag.Maybe[int64]
	Rebalanced          bool          // its members are not those of the scrape before
	Readable            bool          // its commits could be read, and some of its partitions if it has any
	Topics              []*GroupTopic // by name
	Consumers           []*Consumer   // only while it is stable, and scales on rates
	Elapsed             time.Duration // what its clock advanced by
	Rebalances          int64         // changes of its members, since the start
	LateTime, TimedTime time.Duration // over its target, and with a known time lag, since the start

	Transactions map[lag.Partition]lag.Transaction // that block it, where Kafka tells

	NoGain bool // it has more members than before, is still late, and reads no faster

	cycle        cycle
	progressed   bool            // in this scrape
	changedAt    []time.Duration // the last few changes of its members, on its clock
	away         time.Duration   // between the last save and the restart
	throughput   Throughput      // before it last grew
	answer       lag.Group
	members      map[string]*Member // by member id; nil until it has been described
	ownership    ownership
	sinkTasks    bool   // its members are Kafka Connect's
	unjoined     Member // stands for the consumers of a group with no members
	seen, missed bool   // it could be read in any scrape; it could not in the last one
	observedAt   time.Duration
	resolution   time.Duration

	named   bool
	size    int // its partitions, when it was last asked about
	leftOut bool
	claim   claim
	askedIn int // the scrape
	serial  int // spreads the questions about those that are left out over the scrapes
}

// update takes in what the coordinator said, which decides the group's topics. It returns those that it no longer has.
func (g *Group) update(answer lag.Group, metadata map[string]lag.Topic, filter lag.Filter) (dropped []*GroupTopic) {
	g.answer = answer
	g.updateMembers(answer)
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
		t.subscribed = t.subscribed && !answer.Missing && (g.State != lag.Stable || !g.ownership.allOwners)
	}
	for name := range commits {
		g.topic(name).committed = true
	}
	for name := range g.ownership.subscribed {
		g.topic(name).subscribed = true
	}
	for _, m := range description.Members { // a group on the consumer protocol shows assignments while it rebalances
		for name := range m.Assigned.Or(nil) {
			g.topic(name).subscribed = true
		}
	}
	for _, name := range g.Entry.Topics {
		g.topic(name).listed = true
	}
	g.Topics = slices.DeleteFunc(g.Topics, func(t *GroupTopic) bool {
		wanted := t.listed || (t.committed || t.subscribed) && (g.named || filter.Admits(t.Name))
		if wanted = wanted && metadata[t.Name].Partitions > 0; !wanted && len(t.Partitions) > 0 {
			dropped = append(dropped, t)
		}
		return !wanted
	})
	if g.State == lag.Stable {
		for _, t := range g.Topics {
			t.Abandoned = g.ownership.allSubscriptions && !g.ownership.subscribed[t.Name] && !t.listed && !t.Orphaned
		}
	}
	return dropped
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

func (g *Group) observe(at lag.Moment, interval time.Duration) {
	now := at.Monotonic
	rows, known := 0, 0
	for row := range g.Rows() {
		row.observe(at, interval)
		if rows++; row.Backlog.IsKnown() {
			known++
		}
	}
	g.Elapsed = 0
	if g.Readable = g.answer.Commits.IsKnown() && (known > 0 || rows == 0); g.Readable {
		if g.seen {
			g.Elapsed = tickOver(now-g.observedAt, interval, g.missed).watched
		}
		g.seen, g.observedAt, g.Watched = true, now, g.Watched+g.Elapsed
	}
	g.missed = !g.Readable

	g.awaitTurns(now, interval)
	for _, topic := range g.Topics {
		g.observeTopic(topic, now, interval)
	}
	g.observeHabit(interval)
	g.countLateTime()
	if g.ScalesOnRates() {
		g.observeLoad(now, g.Elapsed)
	}
}

// countLateTime leaves out the partitions that the group may never have been meant to read.
func (g *Group) countLateTime() {
	var longest lag.Maybe[time.Duration]
	for row := range g.Rows() {
		if !row.Topic.Abandoned && (row.Doubt == NoDoubt || row.Doubt == Collecting) {
			longest = lag.Larger(longest, row.TimeLag)
		}
	}
	if longest.IsKnown() {
		g.TimedTime += g.Elapsed
	}
	if longest.Or(0) > g.Policy.DelayTarget {
		g.LateTime += g.Elapsed
	}
}

// CommitsUnknown reports whether this scrape failed to read the group's commits.
func (g *Group) CommitsUnknown() bool { return !g.answer.Commits.IsKnown() }
