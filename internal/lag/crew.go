package lag

// A crew is who owns and subscribes to what, as of a group's last stable description: a rebalancing group shows
// neither. The zero crew knows nothing.
type crew struct {
	owners           map[Partition]Owner
	subscribed       map[string]bool
	allOwners        bool // a partition that is not in owners has no owner
	allSubscriptions bool // there are members, and a topic that is not in subscribed has no subscriber
	empty            bool
}

// next returns the crew after one more scrape.
func (c crew) next(g Group) crew {
	description, described := g.Description.Get()
	switch {
	case g.Missing || described && len(description.Members) == 0:
		return crew{allOwners: true, empty: true}
	case described && description.State == Stable:
		return crewOf(description.Members)
	case c.empty:
		return crew{}
	default:
		return c
	}
}

func crewOf(members []Member) crew {
	c := crew{owners: map[Partition]Owner{}, subscribed: map[string]bool{}, allOwners: true, allSubscriptions: true}
	for _, m := range members {
		c.allOwners = c.allOwners && m.Assigned.known
		c.allSubscriptions = c.allSubscriptions && m.Subscribed.known
		for _, topic := range m.Subscribed.value {
			c.subscribed[topic] = true
		}
		for topic, indexes := range m.Assigned.value {
			c.subscribed[topic] = true // a subscription by pattern shows only here
			for _, index := range indexes {
				// Members of a share group own partitions jointly. Naming the same one each time keeps the series steady.
				p := Partition{topic, index}
				if other, taken := c.owners[p]; !taken || m.before(other) {
					c.owners[p] = m.Owner
				}
			}
		}
	}
	return c
}

func (o Owner) before(other Owner) bool {
	return o.ClientID < other.ClientID || o.ClientID == other.ClientID && o.ClientHost < other.ClientHost
}
