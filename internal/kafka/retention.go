package kafka

import (
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Describing a topic's configs costs a broker far more than its ends do, and they seldom change. So each scrape reads
// those of new topics, and some of the others.
const (
	retentionScrapes = 8
	retentionTopics  = 10 // the least that are read again
)

const configsPerRequest = 5000

// A retention is what was last read of a topic's configs.
type retention struct {
	topic  lag.TopicID
	keep   lag.Maybe[time.Duration] // if it deletes by time alone
	readAt time.Time
}

// Retention starts to read retention.ms of the topics that delete by time alone, and returns a function that waits for
// it. It asks only where Metadata says that we hold the DescribeConfigs right, and lacking that right is no fault.
func (s *Session) Retention(ctx context.Context, topics map[string]lag.Topic) func() map[string]time.Duration {
	known, l := map[string]retention{}, s.layout()
	var unread, read []string
	for name, topic := range topics {
		switch r, wasRead := s.client.retentions[name]; {
		case !l.topics[name].configurable:
		case wasRead && !topic.ID.Replaces(r.topic):
			known[name], read = r, append(read, name)
		default:
			unread = append(unread, name)
		}
	}
	slices.SortStableFunc(read, func(a, b string) int { return known[a].readAt.Compare(known[b].readAt) })
	unread = append(unread, read[:min(len(read), max(retentionTopics, len(read)/retentionScrapes+1))]...)
	s.client.retentions = known

	return async(s, func() map[string]time.Duration {
		for _, name := range unread {
			delete(known, name)
		}
		for _, topic := range s.describeConfigs(ctx, unread) {
			if topic.ErrorCode == 0 {
				known[topic.Name] = retention{l.topics[topic.Name].ID, timedRetention(topic.Configs), time.Now()}
			}
		}
		timed := map[string]time.Duration{}
		for name, r := range known {
			if keep, ok := r.keep.Get(); ok {
				timed[name] = keep
			}
		}
		return timed
	})
}

func (s *Session) describeConfigs(ctx context.Context, topics []string) (all []*sarama.ResourceResponse) {
	var resources []*sarama.ConfigResource
	for _, name := range topics {
		resources = append(resources, &sarama.ConfigResource{
			Type: sarama.TopicResource, Name: name, ConfigNames: []string{"cleanup.policy", "retention.bytes", "retention.ms"},
		})
	}
	ctx, cancel := s.phase(ctx, 1)
	defer cancel()
	for chunk := range slices.Chunk(resources, configsPerRequest) {
		described, faults := askAny(ctx, s, func(c *conn.Conn) ([]*sarama.ResourceResponse, error) {
			version, unsupported := c.Version(kmsg.DescribeConfigs, 0, 2)
			if unsupported != nil {
				return nil, nil
			}
			response, err := c.Broker.DescribeConfigs(&sarama.DescribeConfigsRequest{Version: version, Resources: chunk})
			if err != nil {
				return nil, err
			}
			return response.Resources, nil
		})
		if faults != nil {
			s.record(faults[0])
		}
		all = append(all, described...)
	}
	return all
}

func timedRetention(configs []*sarama.ConfigEntry) (timed lag.Maybe[time.Duration]) {
	values := map[string]string{}
	for _, entry := range configs {
		values[entry.Name] = entry.Value
	}
	size, _ := strconv.ParseInt(values["retention.bytes"], 10, 64)
	keep, err := strconv.ParseInt(values["retention.ms"], 10, 64)
	forever := keep < 0 || keep > math.MaxInt64/int64(time.Millisecond)
	if err != nil || forever || size >= 0 || values["cleanup.policy"] != "delete" {
		return timed
	}
	return lag.Known(time.Duration(keep) * time.Millisecond)
}
