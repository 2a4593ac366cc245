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
	Rebalanced bool          // its members are not those of the scrape before
	Readable   bool          // its commits could be read, and some of its partitions if it has any
	Topics     []*GroupTopic // by name
	Consumers  []*Consumer   // only while it is stable, and scales on rates
	NoGain     bool          // it has more members than before, is still late, and reads no faster

	throughput   Throughput // before it last grew
	answer       lag.Group
	members      map[string]*Member // by member id; nil until it has been described
	ownership    ownership
	unjoined     Member // stands for the consumers of a group with no members
	seen, missed bool   // it could be read in any scrape; it could not in the last one
	observedAt   time.Duration

	named   bool
	size    int // its partitions, when it was last asked about
	leftOut bool
	claim   claim
	askedIn int // the scrape
	serial  int // spreads the questions about those that are left out over the scrapes
}

// A GroupTopic is a group's record of one topic. It stays while the group commits on it, subscribes to it or lists it.
type GroupTopic struct {
	Name string
	LastingTopic
	Partitions []Partition // by index

	ConsumeRate lag.Maybe[float64] // records a second
	CatchUpTime lag.Maybe[time.Duration]

	Expiry            lag.Maybe[lag.Expiry]
	RetentionHeadroom lag.Maybe[time.Duration]

	Trend Trend // of its whole lag, since it last resumed

	committed, subscribed, listed bool
	unsubscribedMoves             int // commits that were seen while it was abandoned

	lastExpiry   lag.Maybe[lag.Expiry] // of the scrape before
	sums         sample                // all that was consumed and produced while we watched
	progress     samples               // the sums, at each commit
	fastest      lag.Maybe[float64]    // the highest of its partitions' rates, and of those of their last commits
	inTurnsUntil time.Duration         // its partitions have lately been read one after another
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

func (g *Group) observe(now, interval time.Duration) {
	rows, known := 0, 0
	for row := range g.Rows() {
		row.observe(now, interval)
		if rows++; row.Backlog.IsKnown() {
			known++
		}
	}
	var elapsed time.Duration
	if g.Readable = g.answer.Commits.IsKnown() && (known > 0 || rows == 0); g.Readable {
		if g.seen {
			elapsed = stepOver(now-g.observedAt, interval, g.missed).watched
		}
		g.seen, g.observedAt, g.Watched = true, now, g.Watched+elapsed
	}
	g.missed = !g.Readable

	g.awaitTurns(now, interval)
	for _, topic := range g.Topics {
		g.observeTopic(topic, now, interval)
	}
	if g.ScalesOnRates() {
		g.observeLoad(now, elapsed)
	}
}

func (g *Group) observeTopic(t *GroupTopic, now, interval time.Duration) {
	moved := slices.ContainsFunc(t.Partitions, func(p Partition) bool { return p.Moved })
	if moved {
		next := t.sums
		next.at, next.afterPause = now, len(t.progress) > 0 && now-t.progress[len(t.progress)-1].at >= g.Policy.StallAfter
		t.progress = t.progress.add(next, g.Entry.Policy.StallAfter)
	}
	t.Trend = Level
	if n := len(t.progress); n > 0 && now-t.progress[n-1].at < g.Policy.StallAfter {
		t.Trend = t.progress.recentTrend(interval)
	}
	g.sumPaces(t, now)
	t.lastExpiry = t.Expiry

	// One commit may be the last of a member that left, or an offset reset. Several mean a reader that does not subscribe.
	const reader = 3
	if !t.Abandoned {
		t.unsubscribedMoves = 0
	} else if moved {
		t.unsubscribedMoves++
		t.Orphaned = t.unsubscribedMoves >= reader
		t.Abandoned = !t.Orphaned
	}
}

// CommitsUnknown reports whether this scrape failed to read the group's commits.
func (g *Group) CommitsUnknown() bool { return !g.answer.Commits.IsKnown() }
