package kafka

import (
	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func describeClassic(c *conn.Conn, names []string) (map[string]described, error) {
	version, err := c.Version(kmsg.DescribeGroups, 0, 5)
	if err != nil {
		return nil, err
	}
	response, err := c.Broker.DescribeGroups(&sarama.DescribeGroupsRequest{Version: version, Groups: names})
	if err != nil {
		return nil, err
	}
	answers := make(map[string]described, len(response.Groups))
	for _, group := range response.Groups {
		description := lag.Description{State: stateOf(group.State)}
		for _, m := range group.Members {
			member := lag.Member{ID: m.MemberId, Owner: ownerOf(m.ClientId, m.ClientHost)}
			if group.ProtocolType == "consumer" { // Connect and others put bytes of their own there
				member.Assigned, member.Subscribed = decodeAssignment(m.MemberAssignment), decodeSubscription(m.MemberMetadata)
			}
			description.Members = append(description.Members, member)
		}
		answers[group.GroupId] = described{description, errorOf(group.ErrorCode)}
	}
	return answers, nil
}

// Clients write these two structures, and the broker passes them on unchecked. Every version starts the same way, so
// the decoders read that much and ignore the rest.

func decodeAssignment(raw []byte) lag.Maybe[map[string][]int32] {
	assigned := map[string][]int32{}
	if len(raw) == 0 { // the group's leader gave this member nothing
		return lag.Known(assigned)
	}
	r := kbin.Reader{Src: raw}
	version, topics := r.Int16(), r.ArrayLen()
	for i := int32(0); i < topics && r.Ok(); i++ {
		topic := r.String()
		for n := r.ArrayLen(); n > 0 && r.Ok(); n-- {
			assigned[topic] = append(assigned[topic], r.Int32())
		}
	}
	if !r.Ok() || version < 0 || topics < 0 {
		return lag.Maybe[map[string][]int32]{}
	}
	return lag.Known(assigned)
}

func decodeSubscription(raw []byte) lag.Maybe[[]string] {
	var subscribed []string
	r := kbin.Reader{Src: raw}
	version, topics := r.Int16(), r.ArrayLen()
	for i := int32(0); i < topics && r.Ok(); i++ {
		subscribed = append(subscribed, r.String())
	}
	if !r.Ok() || version < 0 || topics < 0 {
		return lag.Maybe[[]string]{}
	}
	return lag.Known(subscribed)
}
