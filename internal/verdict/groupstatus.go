package verdict

import "github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"

// GroupStatus is the worst status of a group's partitions, or one that only a whole group can have.
func GroupStatus(g *lag.GroupReport) lag.Status {
	status := TopicsStatus(g.Topics)
	switch {
	case g.State == lag.Missing:
		return Worse(status, lag.GroupMissing)
	case status == lag.NoPartitions && (g.State == lag.UnknownState || g.CommitsUnknown):
		return lag.Unknown
	default:
		return status
	}
}

// TopicsStatus is the worst status of a group's partitions in some of its topics.
func TopicsStatus(topics []lag.GroupTopic) lag.Status {
	worst := lag.NoPartitions
	for t := range topics {
		for status := range topics[t].Partitions.Statuses() {
			if status != worst {
				worst = Worse(worst, status)
			}
		}
	}
	return worst
}
