package kafka

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// describeStreams describes groups on the streams protocol of KIP-1071.
func (c *conn) describeStreams(names []string) (map[string]described, error) {
	response, err := negotiate[*kmsg.StreamsGroupDescribeResponse](c, &kmsg.StreamsGroupDescribeRequest{Groups: names}, 0, 1)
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
		member := lag.Member{Owner: lag.Owner{ClientID: m.ClientID, ClientHost: m.ClientHost}}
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

// restoreLag sums what the members say they have yet to restore from their changelogs.
func restoreLag(members []kmsg.StreamsGroupDescribeResponseGroupMember) (total lag.Maybe[int64]) {
	type task struct {
		subtopology string
		partition   int32
	}
	for _, m := range members {
		ends := map[task]int64{}
		for _, end := range m.TaskEndOffsets {
			ends[task{end.SubtopologyID, end.Partition}] = end.Offset
		}
		for _, restored := range m.TaskOffsets {
			if end, known := ends[task{restored.SubtopologyID, restored.Partition}]; known && restored.Offset >= 0 {
				sum, _ := total.Get()
				total = lag.Known(sum + max(end-restored.Offset, 0))
			}
		}
	}
	return total
}
