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

// Retention starts to read retention.ms of the topics that delete by time alone, and returns a function that waits for
// it. It asks only where Metadata says that we hold the DescribeConfigs right, and lacking that right is no fault.
func (s *Session) Retention(ctx context.Context, topics []lag.TopicReport) func() map[string]time.Duration {
	var resources []*sarama.ConfigResource
	for _, topic := range topics {
		if s.layout().topics[topic.Name].configurable {
			resources = append(resources, &sarama.ConfigResource{
				Type: sarama.TopicResource, Name: topic.Name, ConfigNames: []string{"cleanup.policy", "retention.bytes", "retention.ms"},
			})
		}
	}
	return meanwhile(s, func() map[string]time.Duration { return s.readRetention(ctx, resources) })
}

func (s *Session) readRetention(ctx context.Context, resources []*sarama.ConfigResource) map[string]time.Duration {
	ctx, cancel := s.phase(ctx, 1)
	defer cancel()
	retention := map[string]time.Duration{}
	for chunk := range slices.Chunk(resources, 5000) {
		described, faults := askAny(ctx, s, metadataLane, func(c *conn) ([]*sarama.ResourceResponse, error) {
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
