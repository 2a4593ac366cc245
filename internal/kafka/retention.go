package kafka

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// Describing a topic's configs costs a broker far more than its ends do, and they seldom change. So each scrape reads
// those of new topics, and some of the others are read again after it, or else in the next.
const (
	retentionScrapes = 8
	retentionTopics  = 10 // the least that are read again
)

const configsPerRequest = 5000

var retentionKeys = []string{"cleanup.policy", "remote.storage.enable", "retention.bytes", "retention.ms"}

// A retention is what was last read of a topic's configs.
type retention struct {
	lag.Retention
	topic     lag.TopicID
	tiered    bool
	compacted bool
	readAt    time.Time
}

// Retention starts to read when the topics delete their records, and returns a function that waits for it. It leaves
// out those that delete nothing, and those on which we lack the DescribeConfigs right, which is no fault.
// Sizes come from the second scrape that finds retention.bytes on.
func (s *Session) Retention(ctx context.Context, topics map[string]lag.Topic) func() map[string]lag.Retention {
	known := make(map[string]retention, len(topics))
	var unread, sized []string
	for name, topic := range topics {
		r, wasRead := s.client.retentions[name]
		if !wasRead || topic.ID.Replaces(r.topic) {
			unread = append(unread, name)
			continue
		}
		if known[name] = r; r.Bytes.IsKnown() && !r.tiered { // the limit counts the remote tier too, whose size no request tells
			sized = append(sized, name)
		}
	}
	if s.client.retentions = known; s.client.rereadAfter != s.scrape-1 {
		unread = append(unread, s.client.oldestRetentions()...)
	}

	waitForSizes := async(s, func() map[string][]lag.Maybe[int64] { return s.sizes(ctx, sized) })
	return async(s, func() map[string]lag.Retention {
		s.readRetentions(ctx, unread)
		deleting, sizes := map[string]lag.Retention{}, waitForSizes()
		for name, r := range known {
			if r.Time.IsKnown() || r.Bytes.IsKnown() {
				deleting[name] = lag.Retention{Time: r.Time, Bytes: r.Bytes, Sizes: sizes[name]}
			}
		}
		return deleting
	})
}

// oldestRetentions returns the topics whose turn it is to be read again.
func (c *cluster) oldestRetentions() []string {
	read := slices.SortedFunc(maps.Keys(c.retentions), func(a, b string) int { return c.retentions[a].readAt.Compare(c.retentions[b].readAt) })
	return read[:min(len(read), max(retentionTopics, len(read)/retentionScrapes+1))]
}

// readRetentions forgets those that it cannot read.
func (s *Session) readRetentions(ctx context.Context, topics []string) {
	known, l := s.client.retentions, s.layout()
	for _, name := range topics {
		delete(known, name)
	}
	for _, topic := range s.describeConfigs(ctx, s.allowed(ctx, topics, kmsg.ACLOperationDescribeConfigs, latestRetry), retentionKeys...) {
		switch sarama.KError(topic.ErrorCode) {
		case sarama.ErrNoError:
			known[topic.Name] = retentionOf(l.topics[topic.Name].ID, topic.Configs)
			s.client.tiering.set(topic.Name, known[topic.Name].tiered, s.scrape)
		case sarama.ErrTopicAuthorizationFailed:
			s.client.rights.revoke(topic.Name, kmsg.ACLOperationDescribeConfigs)
		}
	}
}

// Compacted reports whether Retention has found the topic to be compacted.
func (s *Session) Compacted(topic string) bool { return s.client.retentions[topic].compacted }

func (s *Session) describeConfigs(ctx context.Context, topics []string, keys ...string) (all []*sarama.ResourceResponse) {
	var resources []*sarama.ConfigResource
	for _, name := range topics {
		resources = append(resources, &sarama.ConfigResource{Type: sarama.TopicResource, Name: name, ConfigNames: keys})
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

func retentionOf(topic lag.TopicID, configs []*sarama.ConfigEntry) retention {
	values := map[string]string{}
	for _, entry := range configs {
		values[entry.Name] = entry.Value
	}
	r := retention{topic: topic, tiered: values["remote.storage.enable"] == "true", compacted: strings.Contains(values["cleanup.policy"], "compact"), readAt: time.Now()}
	if strings.Contains(values["cleanup.policy"], "delete") {
		size, err := strconv.ParseInt(values["retention.bytes"], 10, 64)
		r.Bytes = lag.KnownIf(size, err == nil && size >= 0)
		keep, err := strconv.ParseInt(values["retention.ms"], 10, 64)
		r.Time = lag.KnownIf(time.Duration(keep)*time.Millisecond, err == nil && keep >= 0 && keep <= math.MaxInt64/int64(time.Millisecond))
	}
	return r
}
