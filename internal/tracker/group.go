package tracker

import (
	"cmp"
	"slices"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Group is all that is known of one consumer group. Only the tracker changes it, but for Alarmed.
type Group struct {
	Name     string
	Entry    lag.Entry // the first that fits, or else one that holds the defaults
	Team     string
	Expected bool          // an entry fits it
	Policy   lag.Policy    // the entry's
	Interval time.Duration // between scrapes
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
	Unwatched           time.Duration // for which we were away, or could not read it, until this scrape
	Resting             bool          // within its off_hours
	Rebalances          int64         // changes of its members, since the start
	LateTime, TimedTime time.Duration // over its target, and with a known time lag, since the start

	Transactions map[lag.Partition]lag.Transaction // that block it, where Kafka tells

	NoGain bool // it has more members than before, is still late, and reads no faster

	progressed   bool            // in this scrape
	changedAt    []time.Duration // the last few changes of its members, on its clock
	away         time.Duration   // between the last save and the restart
	throughput   Throughput      // before it last grew
	answer       lag.Group
	members      map[string]*Member // by member id; nil until it has been described
	ownership    ownership
	digest       uint64 // of the description that those are from
	sinkTasks    bool   // its members are Kafka Connect's
	unjoined     Member // stands for the consumers of a group with no members
	seen, missed bool   // it could be read in any scrape; it could not in the last one
	observedAt   time.Duration
	scratch      *scratch // the tracker's
	resolution   time.Duration
	shelf        []SavedTopic

	named   bool
	size    int // its partitions, when it was last asked about
	leftOut bool
	claim   claim
	askedIn int // the scrape
	serial  int // spreads the questions about those that are left out over the scrapes
}

// update takes in what the coordinator said, which decides the group's topics. It returns those that it no longer has.
func (g *Group) update(answer lag.Group, metadata map[string]lag.Topic, filter lag.Filter, now int64) (dropped []*GroupTopic) {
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
		if wanted = wanted && metadata[t.Name].Partitions > 0; !wanted && (len(t.Partitions) > 0 || t.Habit.Commits > 0) {
			dropped = append(dropped, t)
		}
		return !wanted
	})
	g.shelve(dropped, now)
	if g.HadMembers = g.HadMembers || g.Members.Or(0) > 0; g.State == lag.Stable {
		for _, t := range g.Topics {
			left := g.ownership.allSubscriptions && !g.ownership.subscribed[t.Name] && !t.listed && !t.Orphaned
			t.Abandoned = left && (t.Abandoned || g.readsAny(commits))
			t.Strayed = left && !t.Abandoned
		}
	}
	return dropped
}

// readsAny reports whether the group has read anything of a topic that its members subscribe to.
func (g *Group) readsAny(commits lag.Commits) bool {
	for name := range g.ownership.subscribed {
		if slices.ContainsFunc(commits[name], func(c lag.Indexed[lag.Commit]) bool { return c.Value.Offset.Or(1) > 0 }) {
			return true
		}
	}
	return false
}

func (g *Group) find(topic string) (at int, found bool) {
	return slices.BinarySearchFunc(g.Topics, topic, func(t *GroupTopic, name string) int { return cmp.Compare(t.Name, name) })
}

// topic returns the group's record of a topic, which it adds if need be.
func (g *Group) topic(name string) *GroupTopic {
	at, found := g.find(name)
	if !found {
		g.Topics = slices.Insert(g.Topics, at, &GroupTopic{Name: name, StallAfter: g.Policy.StallAfter, DelayTarget: g.Policy.DelayTarget})
	}
	return g.Topics[at]
}

func (g *Group) observe(at lag.Moment) {
	now, rows, known := at.Monotonic, 0, 0
	for row := range g.Rows() {
		row.ownTrouble()
		if rows++; row.Known() {
			known++
		}
	}
	g.Elapsed, g.Unwatched, g.Resting = 0, 0, g.Entry.OffHours != nil && g.Entry.OffHours(at.Wall)
	if g.Readable = g.answer.Commits.IsKnown() && (known > 0 || rows == 0); g.Readable {
		g.advanceClock(at)
	}
	g.missed, g.progressed = !g.Readable, false
	paces := g.scratch.paces[:0]
	for _, topic := range g.Topics {
		paces = g.observeRows(topic, paces, at)
	}
	g.scratch.paces = paces
	g.observeReaders(now)
	for _, topic := range g.Topics {
		paces = g.observeTopic(topic, paces, now)
		g.observeHabit(topic, at)
	}
	if g.progressed {
		g.ActiveAt = at.Wall.Unix()
	}
	if g.progressed || g.Members.Or(0) > 0 {
		g.AliveFrom, g.AliveAt = cmp.Or(g.AliveFrom, at.Wall.Unix()), at.Wall.Unix()
	}
	g.countLateTime()
	if g.ScalesOnRates() {
		g.observeLoad(now, g.Elapsed)
	}
	for row := range g.Rows() {
		row.shareTrouble()
	}
}

func (g *Group) advanceClock(at lag.Moment) {
	const longGap = 3 // intervals
	gap := g.away
	if g.seen {
		gap = at.Monotonic - g.observedAt
		g.Elapsed = tickOver(gap, g.Interval, g.missed).watched
	}
	if gap > longGap*g.Interval {
		g.Unwatched = gap - g.Interval
	}
	g.seen, g.observedAt, g.FirstSeen = true, at.Monotonic, cmp.Or(g.FirstSeen, at.Wall.Unix())
	if g.Resting {
		if g.RestedAt != g.Watched {
			g.RestedFor = 0
		}
		g.RestedAt, g.RestedFor = g.Watched+g.Elapsed, g.RestedFor+max(g.Elapsed, g.Unwatched)
	}
	g.Watched += g.Elapsed
}

// Discount takes out of a wait, which lasts until now, the part that fell in the group's last off_hours.
func (g *Group) Discount(wait time.Duration) time.Duration {
	return wait - min(max(wait-(g.Watched-g.RestedAt), 0), g.RestedFor)
}

// Worked is the time from the group's first sign of life to its last.
func (g *Group) Worked() time.Duration { return time.Duration(g.AliveAt-g.AliveFrom) * time.Second }

// countLateTime leaves out off_hours, and the partitions that the group may never have been meant to read.
func (g *Group) countLateTime() {
	var timed, late bool
	for row := range g.Rows() {
		if timeLag, known := row.TimeLag.Get(); known && !row.Topic.Abandoned && row.AtStake() && !g.Resting {
			timed, late = true, late || g.Discount(timeLag) > row.Topic.DelayTarget
		}
	}
	if timed {
		g.TimedTime += g.Elapsed
	}
	if late {
		g.LateTime += g.Elapsed
	}
}

// CommitsUnknown reports whether this scrape failed to read the group's commits.
func (g *Group) CommitsUnknown() bool { return !g.answer.Commits.IsKnown() }
