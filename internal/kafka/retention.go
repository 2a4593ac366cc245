package kafka

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Retention returns retention.ms of the topics that delete by time alone. It asks only where Metadata says that we
// hold the DescribeConfigs right, and lacking that right is no fault.
func (s *Session) Retention(ctx context.Context, topics []lag.TopicReport) map[string]time.Duration {
	var resources []*sarama.ConfigResource
	for _, topic := range topics {
		if s.client.layout.topics[topic.Name].configurable {
			resources = append(resources, &sarama.ConfigResource{
				Type: sarama.TopicResource, Name: topic.Name, ConfigNames: []string{"cleanup.policy", "retention.bytes", "retention.ms"},
			})
		}
	}
	ctx, cancel := s.phase(ctx, 1)
	defer cancel()
	retention := map[string]time.Duration{}
	for chunk := range slices.Chunk(resources, 5000) {
		described, faults := askAny(ctx, s, func(c *conn) ([]*sarama.ResourceResponse, error) {
			version, unsupported := c.versions.pick(kmsg.DescribeConfigs, 0, 2)
			if unsupported != nil {
				return nil, nil
			}
			response, err := c.broker.DescribeConfigs(&sarama.DescribeConfigsRequest{Version: version, Resources: chunk})
			if err != nil {
				return nil, err
			}
			return response.Resources, nil
		})
		if faults != nil {
			s.record(faults[0])
		}
		for _, topic := range described {
			if keep, timed := timedRetention(topic.Configs); timed {
				retention[topic.Name] = keep
			}
		}
	}
	return retention
}

func timedRetention(configs []*sarama.ConfigEntry) (time.Duration, bool) {
	values := map[string]string{}
	for _, entry := range configs {
		values[entry.Name] = entry.Value
	}
	size, _ := strconv.ParseInt(values["retention.bytes"], 10, 64)
	keep, err := strconv.ParseInt(values["retention.ms"], 10, 64)
	forever := keep < 0 || keep > math.MaxInt64/int64(time.Millisecond)
	return time.Duration(keep) * time.Millisecond, err == nil && !forever && size < 0 && values["cleanup.policy"] == "delete"
}
