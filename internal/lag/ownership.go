package lag

// An ownership is who owns and subscribes to what, as of a group's last stable description: a rebalancing group shows
// neither. The zero ownership knows nothing.
type ownership struct {
	owners           map[Partition]Owner
	subscribed       map[string]bool
	allOwners        bool // a partition that is not in owners has no owner
	allSubscriptions bool // there are members, and a topic that is not in subscribed has no subscriber
	empty            bool
}

// next returns the ownership after one more scrape.
func (o ownership) next(g Group) ownership {
	description, described := g.Description.Get()
	switch {
	case g.Missing || described && len(description.Members) == 0:
		return ownership{allOwners: true, empty: true}
	case described && description.State == Stable:
		return ownershipOf(description.Members)
	case o.empty:
		return ownership{}
	default:
		return o
	}
}

func ownershipOf(members []Member) ownership {
	o := ownership{owners: map[Partition]Owner{}, subscribed: map[string]bool{}, allOwners: true, allSubscriptions: true}
	for _, m := range members {
		o.allOwners = o.allOwners && m.Assigned.known
		o.allSubscriptions = o.allSubscriptions && m.Subscribed.known
		for _, topic := range m.Subscribed.value {
			o.subscribed[topic] = true
		}
		for topic, indexes := range m.Assigned.value {
			o.subscribed[topic] = true // a subscription by pattern shows only here
			for _, index := range indexes {
				// Members of a share group own partitions jointly. Naming the same one each time keeps the series steady.
				p := Partition{topic, index}
				if other, taken := o.owners[p]; !taken || m.before(other) {
					o.owners[p] = m.Owner
				}
			}
		}
	}
	return o
}

func (o Owner) before(other Owner) bool {
	return o.ClientID < other.ClientID || o.ClientID == other.ClientID && o.ClientHost < other.ClientHost
}
