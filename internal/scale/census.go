package scale

import "github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"

// A census counts the partitions of the topics that a group still reads.
type census struct {
	known, unknown int64
	widest         int64 // partitions of the largest topic: as many members can have work
	unread         int64
}

func takeCensus(group *lag.GroupReport) census {
	var c census
	for t := range group.Topics {
		topic := &group.Topics[t]
		if topic.Abandoned {
			continue
		}
		c.widest = max(c.widest, int64(len(topic.Partitions)))
		for i := range topic.Partitions {
			if backlog, known := topic.Partitions[i].Backlog.Get(); known {
				c.known++
				c.unread += readable(group.Policy, backlog)
			} else {
				c.unknown++
			}
		}
	}
	return c
}

// readable is the part of a backlog that a consumer could work on.
func readable(policy lag.Policy, backlog lag.Backlog) int64 {
	if backlog.Blocked || policy.CaughtUp(backlog) {
		return 0
	}
	return backlog.Unread
}
