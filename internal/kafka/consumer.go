package kafka

import (
	"cmp"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// describeConsumer describes groups on the consumer protocol of KIP-848.
func describeConsumer(c *conn.Conn, names []string, topicNames map[lag.TopicID]string) (map[string]described, error) {
	version, err := c.Version(kmsg.ConsumerGroupDescribe, 0, 1)
	if err != nil {
		return nil, err
	}
	response, err := c.Broker.ConsumerGroupDescribe(&sarama.ConsumerGroupDescribeRequest{Version: version, GroupIDs: names})
	if err != nil {
		return nil, err
	}
	answers := make(map[string]described, len(response.Groups))
	for _, group := range response.Groups {
		description := lag.Description{State: stateOf(group.GroupState)}
		for _, m := range group.Members {
			assigned := map[string][]int32{}
			for _, topic := range m.Assignment.TopicPartitions {
				// Apache Kafka gives both name and id, but not all that imitate it do.
				assigned[cmp.Or(topic.TopicName, topicNames[lag.TopicID(topic.TopicID)])] = topic.Partitions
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
