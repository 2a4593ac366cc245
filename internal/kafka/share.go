package kafka

import (
	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// describeShare describes the share groups of KIP-932.
func describeShare(c *conn.Conn, names []string) (map[string]described, error) {
	response, err := conn.Negotiate[*kmsg.ShareGroupDescribeResponse](c, &kmsg.ShareGroupDescribeRequest{GroupIDs: names}, 1, 1)
	if err != nil {
		return nil, err
	}
	answers := make(map[string]described, len(response.Groups))
	for _, group := range response.Groups {
		description := lag.Description{State: stateOf(group.GroupState)}
		for _, m := range group.Members {
			assigned := map[string][]int32{}
			for _, topic := range m.Assignment.TopicPartitions {
				assigned[topic.Topic] = topic.Partitions
			}
			description.Members = append(description.Members, lag.Member{
				ID:       m.MemberID,
				Owner:    ownerOf(m.ClientID, m.ClientHost),
				Assigned: lag.Known(assigned), Subscribed: lag.Known(m.SubscribedTopicNames),
			})
		}
		answers[group.GroupID] = described{description, errorOf(group.ErrorCode)}
	}
	return answers, nil
}

func noShareLagFault(group string) lag.Fault {
	return lag.Fault{
		Reason:  lag.Other,
		Subject: lag.GroupSubject(group),
		Cause:   "the broker gives no lag for this share group",
		Remedy:  "that takes Kafka 4.2, and a protocol_version that allows it; or leave the group out with group_exclude",
	}
}

// fetchShareCommits reads the broker's own count of what is left. The start offset can lag far behind finished records.
func fetchShareCommits(c *conn.Conn, names []string) (map[string]committed, error) {
	request := &kmsg.DescribeShareGroupOffsetsRequest{}
	for _, name := range names {
		request.Groups = append(request.Groups, kmsg.DescribeShareGroupOffsetsRequestGroup{GroupID: name})
	}
	response, err := conn.Negotiate[*kmsg.DescribeShareGroupOffsetsResponse](c, request, 0, 1)
	if err != nil {
		return nil, err
	}
	answers := make(map[string]committed, len(response.Groups))
	for _, group := range response.Groups {
		if group.ErrorCode != 0 {
			answers[group.GroupID] = committed{err: errorOf(group.ErrorCode)}
			continue
		}
		commits := lag.Commits{}
		answer := committed{commits: lag.Known(commits)}
		for _, topic := range group.Topics {
			commits[topic.Topic] = nil // the group has the topic, even with no start offset in it
			for _, p := range topic.Partitions {
				var commit lag.Commit
				switch {
				case sarama.KError(p.ErrorCode) == sarama.ErrUnknownTopicOrPartition: // the topic has just been deleted
					continue
				case p.ErrorCode != 0:
					answer.err = errorOf(p.ErrorCode)
					commit.Offset = lag.NaturalOf(lag.UnknownFor[int64](reasonOf(answer.err)))
				case p.StartOffset < 0: // Kafka stores none before the first acknowledgement, so a quiet partition has no commit
					continue
				case request.Version == 0 || p.Lag < 0:
					answer.err, commit.Offset = noShareLagFault(group.GroupID), lag.NaturalOf(lag.UnknownFor[int64](lag.Other))
				default:
					commit = lag.Commit{Offset: lag.KnownNatural(p.StartOffset), ShareLag: lag.KnownNatural(p.Lag)}
				}
				commits.Set(topic.Topic, p.Partition, commit)
			}
		}
		answers[group.GroupID] = answer
	}
	return answers, nil
}
