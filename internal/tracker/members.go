package tracker

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Member is one consumer of a group, for as long as it keeps its member id.
type Member struct {
	lag.Owner
	JoinedAt time.Duration // on the group's clock
	Recalled bool          // it was a partition's owner before a restart, so JoinedAt is only when we came back
	topics   []string      // as of the last stable description

	MovedAt lag.Maybe[time.Duration] // one of its commits last did, on the group's clock

	KeptUpAt  lag.Maybe[time.Duration] // and was not late
	drainedAt lag.Maybe[time.Duration] // and was gaining on a backlog
}

// An ownership is who owns and subscribes to what, as of a group's last stable description: a rebalancing group shows
// neither. The zero ownership knows nothing.
type ownership struct {
	stable           []*Member
	owners           map[string]lag.ByIndex[*Member] // by topic
	subscribed       map[string]bool
	allOwners        bool // a partition that is not in owners has no owner
	allSubscriptions bool // there are members, and a topic that is not in subscribed has no subscriber
	empty            bool
}

// updateMembers follows the members and what they own through one more answer.
func (g *Group) updateMembers(answer lag.Group) {
	description, described := answer.Description.Get()
	if g.Rebalanced = false; !described && !answer.Missing {
		if g.ownership.empty {
			g.ownership = ownership{}
		}
		return
	}
	digest := digestOf(description)
	if description.State == lag.Stable && digest == g.digest && g.members != nil {
		return
	}
	g.digest = digest
	g.sinkTasks = slices.ContainsFunc(description.Members, func(m lag.Member) bool { return strings.HasPrefix(m.ClientID, "connector-consumer-") })
	members := make(map[string]*Member, len(description.Members))
	for _, m := range description.Members {
		if members[m.ID] = g.members[m.ID]; members[m.ID] == nil {
			members[m.ID] = &Member{JoinedAt: g.Watched}
		}
		members[m.ID].Owner = m.Owner
	}
	g.Rebalanced, g.members = g.members != nil && !maps.Equal(g.members, members), members
	if g.Rebalanced {
		g.Rebalances++
	}
	// A member that is evicted and rejoins may keep its id.
	if unsettled := description.State != lag.Stable && len(members) > 0; g.Rebalanced || unsettled {
		const kept = 8
		g.changedAt = append(g.changedAt[max(len(g.changedAt)+1-kept, 0):], g.Watched)
	}

	switch {
	case len(members) == 0:
		g.ownership = ownership{allOwners: true, empty: true}
	case description.State == lag.Stable:
		g.reassign(description.Members)
	case g.ownership.empty:
		g.ownership = ownership{}
	}
}

// digestOf tells whether anything about the members has changed, which it seldom has, at no cost in memory.
func digestOf(d lag.Description) uint64 {
	digest := maphash.String(seed, string(d.State))
	for i := range d.Members {
		m := &d.Members[i]
		own := maphash.Comparable(seed, [3]string{m.ID, m.ClientID, m.ClientHost}) + maphash.Comparable(seed, [2]bool{m.Assigned.IsKnown(), m.Subscribed.IsKnown()})
		sum := own
		for _, topic := range m.Subscribed.Or(nil) {
			sum += mix(own, maphash.String(seed, topic))
		}
		for topic, indexes := range m.Assigned.Or(nil) {
			held := mix(own+1, maphash.String(seed, topic))
			sum += held
			for _, index := range indexes {
				sum += mix(held, uint64(index))
			}
		}
		digest += sum
	}
	return digest
}

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

func (g *Group) reassign(members []lag.Member) {
	o := ownership{owners: make(map[string]lag.ByIndex[*Member], len(g.ownership.owners)), subscribed: map[string]bool{}, allOwners: true, allSubscriptions: true}
	topics := make([][]string, len(members))
	for i, m := range members {
		member := g.members[m.ID]
		o.stable = append(o.stable, member)
		o.allOwners = o.allOwners && m.Assigned.IsKnown()
		o.allSubscriptions = o.allSubscriptions && m.Subscribed.IsKnown()
		topics[i] = slices.Clone(m.Subscribed.Or(nil))
		for topic, indexes := range m.Assigned.Or(nil) {
			topics[i] = append(topics[i], topic) // a subscription by pattern shows only here
			owners := o.owners[topic]
			if owners == nil {
				owners = g.ownership.owners[topic][:0]
			}
			for _, index := range indexes {
				owners = append(owners, lag.Indexed[*Member]{Index: index, Value: member})
			}
			o.owners[topic] = owners
		}
		for _, topic := range topics[i] {
			o.subscribed[topic] = true
		}
	}
	for topic, owners := range o.owners {
		// Members of a share group own partitions jointly. Naming the same one each time keeps the series steady.
		slices.SortStableFunc(owners, func(a, b lag.Indexed[*Member]) int {
			if a.Index != b.Index {
				return cmp.Compare(a.Index, b.Index)
			}
			return cmp.Or(cmp.Compare(a.Value.ClientID, b.Value.ClientID), cmp.Compare(a.Value.ClientHost, b.Value.ClientHost))
		})
		o.owners[topic] = lag.Sorted(owners)
	}

	for _, t := range g.Topics {
		switch {
		case o.subscribed[t.Name]:
			t.Orphaned = false
		case g.ownership.subscribed[t.Name]:
			t.Orphaned = g.hasOtherService(t.Name, o.stable)
		}
	}
	for i, member := range o.stable {
		member.topics = topics[i]
	}
	g.ownership = o
}

// Changes returns when the group was last seen to rebalance or to have other members, oldest first, on its own clock.
func (g *Group) Changes() []time.Duration { return g.changedAt }

// StableMembers returns the members of its last stable description.
func (g *Group) StableMembers() []*Member { return g.ownership.stable }

// hasOtherService tells why a topic has just lost its last subscriber. If a member remains that worked beside the
// subscribers on topics all its own, then two services share the group id and one has died. A member that has only
// just joined them, or that reads some of their topics, is their replacement in a deploy.
func (g *Group) hasOtherService(topic string, remaining []*Member) bool {
	theirs, since := map[string]bool{}, g.Watched
	for _, m := range g.ownership.stable {
		if slices.Contains(m.topics, topic) {
			since = min(since, m.JoinedAt)
			for _, name := range m.topics {
				theirs[name] = true
			}
		}
	}
	return slices.ContainsFunc(g.ownership.stable, func(m *Member) bool {
		settled := m.JoinedAt <= since || g.Watched-m.JoinedAt >= g.Policy.StallAfter
		return settled && !slices.ContainsFunc(m.topics, func(name string) bool { return theirs[name] }) && slices.Contains(remaining, m)
	})
}

// Subscribes reports whether a member subscribed to the topic in the group's last stable description.
func (g *Group) Subscribes(t *GroupTopic) bool { return g.ownership.subscribed[t.Name] }
