package kafka

import (
	"context"

	"github.com/IBM/sarama"
)

// A Group is what the coordinator says of the group.
type Group struct {
	Rebalancing bool
	Assignments map[string]map[string][]int32 // by member id and topic; only while the group is stable
}

// Describe describes the group. It tells nothing if that fails, nor of a KIP-848 group, whose members can commit
// throughout a rebalance.
func (c *Client) Describe(ctx context.Context, coordinator Route) Group {
	if coordinator.Err != nil {
		return Group{}
	}
	response, err := ask(ctx, c, coordinator.Address, func(b *sarama.Broker) (*sarama.DescribeGroupsResponse, error) {
		return b.DescribeGroups(&sarama.DescribeGroupsRequest{Groups: []string{c.group}})
	})
	if c.failed(err) != nil || len(response.Groups) != 1 {
		return Group{}
	}
	switch described := response.Groups[0]; described.State {
	case "PreparingRebalance", "CompletingRebalance":
		return Group{Rebalancing: true}
	case "Stable":
		return Group{Assignments: assignments(described.Members)}
	default:
		return Group{}
	}
}

func assignments(members map[string]*sarama.GroupMemberDescription) map[string]map[string][]int32 {
	assigned := make(map[string]map[string][]int32, len(members))
	for id, member := range members {
		switch assignment, err := member.GetMemberAssignment(); {
		case err != nil:
		case assignment == nil:
			assigned[id] = nil
		default:
			assigned[id] = assignment.Topics
		}
	}
	return assigned
}
