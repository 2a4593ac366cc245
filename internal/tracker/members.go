package tracker

import "github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"

// An ownership is who owns and subscribes to what, as of a group's last stable description: a rebalancing group shows
// neither. The zero ownership knows nothing.
type ownership struct {
	owners           map[lag.Partition]lag.Owner
	subscribed       map[string]bool
	allOwners        bool // a partition that is not in owners has no owner
	allSubscriptions bool // there are members, and a topic that is not in subscribed has no subscriber
	empty            bool
}

// next returns the ownership after one more scrape.
func (o ownership) next(g lag.Group) ownership {
	description, described := g.Description.Get()
	switch {
	case g.Missing || described && len(description.Members) == 0:
		return ownership{allOwners: true, empty: true}
	case described && description.State == lag.Stable:
		return ownershipOf(description.Members)
	case o.empty:
		return ownership{}
	default:
		return o
	}
}

func ownershipOf(members []lag.Member) ownership {
	o := ownership{owners: map[lag.Partition]lag.Owner{}, subscribed: map[string]bool{}, allOwners: true, allSubscriptions: true}
	for _, m := range members {
		o.allOwners = o.allOwners && m.Assigned.IsKnown()
		o.allSubscriptions = o.allSubscriptions && m.Subscribed.IsKnown()
		for _, topic := range m.Subscribed.Or(nil) {
			o.subscribed[topic] = true
		}
		for topic, indexes := range m.Assigned.Or(nil) {
			o.subscribed[topic] = true // a subscription by pattern shows only here
			for _, index := range indexes {
				// Members of a share group own partitions jointly. Naming the same one each time keeps the series steady.
				p := lag.Partition{Topic: topic, Index: index}
				if other, taken := o.owners[p]; !taken || before(m.Owner, other) {
					o.owners[p] = m.Owner
				}
			}
		}
	}
	return o
}

func before(o, other lag.Owner) bool {
	return o.ClientID < other.ClientID || o.ClientID == other.ClientID && o.ClientHost < other.ClientHost
}
