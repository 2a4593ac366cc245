package kafka

import (
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// describeStreams describes groups on the streams protocol of KIP-1071.
func describeStreams(c *conn.Conn, names []string) (map[string]described, error) {
	response, err := conn.Negotiate[*kmsg.StreamsGroupDescribeResponse](c, &kmsg.StreamsGroupDescribeRequest{Groups: names}, 0, 1)
	if err != nil {
		return nil, err
	}
	answers := make(map[string]described, len(response.Groups))
	for _, group := range response.Groups {
		answers[group.Group] = described{streamsDescription(group), errorOf(group.ErrorCode)}
	}
	return answers, nil
}

// A member is given tasks, not partitions. Task n of a subtopology reads partition n of each of its source topics.
func streamsDescription(group kmsg.StreamsGroupDescribeResponseGroup) lag.Description {
	sources := map[string][]string{}
	var subscribed []string
	if group.Topology != nil {
		for _, subtopology := range group.Topology.Subtopologies {
			topics := slices.Clone(subtopology.SourceTopics)
			for _, repartition := range subtopology.RepartitionSourceTopics {
				topics = append(topics, repartition.Topic)
			}
			sources[subtopology.SubtopologyID], subscribed = topics, append(subscribed, topics...)
		}
	}

	description := lag.Description{State: stateOf(group.State), RestoreLag: restoreLag(group.Members)}
	for _, m := range group.Members {
		member := lag.Member{ID: m.MemberID, Owner: ownerOf(m.ClientID, m.ClientHost)}
		if len(sources) > 0 {
			assigned := map[string][]int32{}
			for _, tasks := range m.Assignment.ActiveTasks {
				for _, topic := range sources[tasks.SubtopologyID] {
					assigned[topic] = append(assigned[topic], tasks.Partitions...)
				}
			}
			member.Assigned, member.Subscribed = lag.Known(assigned), lag.Known(subscribed)
		}
		description.Members = append(description.Members, member)
	}
	return description
}

// restoreLag sums what the members say their active tasks have yet to restore. A standby task holds nothing up, and
// its old offsets linger. A member names a task's end only while it restores it, so there is no sum at other times.
func restoreLag(members []kmsg.StreamsGroupDescribeResponseGroupMember) lag.Maybe[int64] {
	var (
		total     int64
		restoring bool
	)
	for _, m := range members {
		positions, ends := byTask(m.TaskOffsets), byTask(m.TaskEndOffsets)
		for _, tasks := range m.Assignment.ActiveTasks {
			for _, partition := range tasks.Partitions {
				t := task{tasks.SubtopologyID, partition}
				end, named := ends[t]
				if !named {
					continue
				}
				// Streams sends the largest number for an end that it has not read yet. A partial sum would read as progress.
				position, known := positions[t]
				if !known || position < 0 || end < 0 || end >= math.MaxInt64-total {
					return lag.Maybe[int64]{}
				}
				total, restoring = total+max(end-position, 0), true
			}
		}
	}
	if !restoring {
		return lag.Maybe[int64]{}
	}
	return lag.Known(total)
}

type task struct {
	subtopology string
	partition   int32
}

func byTask(offsets []kmsg.TaskOffset) map[task]int64 {
	tasks := make(map[task]int64, len(offsets))
	for _, o := range offsets {
		tasks[task{o.SubtopologyID, o.Partition}] = o.Offset
	}
	return tasks
}
