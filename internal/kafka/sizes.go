package kafka

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// sizes reads how many bytes each leader holds of the topics' partitions. That takes Describe on the cluster, and
// every request that tells whether we hold that right is itself logged when we do not. So one leader is asked before
// the others until it has answered, and a refusal, which is no fault, stands for an hour.
func (s *Session) sizes(ctx context.Context, topics []string) map[string][]lag.Maybe[int64] {
	if len(topics) == 0 || s.scrape < s.client.sizesAfter {
		return nil
	}
	var partitions []lag.Partition
	sizes := make(map[string][]lag.Maybe[int64], len(topics))
	for _, name := range topics {
		sizes[name] = make([]lag.Maybe[int64], s.layout().topics[name].Partitions)
		for i := range sizes[name] {
			partitions = append(partitions, lag.Partition{Topic: name, Index: int32(i)})
		}
	}
	var refused, allowed, empty atomic.Bool
	read := func(ctx context.Context, address string, partitions []lag.Partition) failures {
		answers, err := ask(ctx, s, route{address, conn.Lane(lag.Classic)}, func(c *conn.Conn) (logSizes, error) { return describeLogDirs(c, partitions) })
		switch {
		case answers.refused || errors.Is(err, conn.ErrUnsupported):
			refused.Store(true)
		case err != nil: // Offsets meets the same fault, and reports it
		case len(answers.bytes) == 0:
			empty.Store(true)
		default:
			allowed.Store(true)
		}
		for _, p := range partitions {
			size, answered := answers.bytes[p]
			sizes[p.Topic][p.Index] = lag.KnownIf(size, answered)
		}
		return nil
	}
	// Redpanda, and Kafka before version 3 of the request, refuse with no error and no partition. One leader may answer
	// so because its partitions have just moved, but then another has some.
	isRefused := func() bool { return refused.Load() || empty.Load() && !allowed.Load() }
	if !s.client.sizesAllowed {
		led := groupBy(partitions, s.leaderOf)
		for _, address := range slices.Sorted(maps.Keys(led)) {
			if !isRefused() && !allowed.Load() {
				s.tryLeaders(ctx, 1.0/3, led[address], read)
			}
		}
	}
	if !isRefused() {
		s.tryLeaders(ctx, 2.0/3, partitions, read)
	}
	if s.client.sizesAllowed = !isRefused(); isRefused() {
		s.client.sizesAfter = s.scrape + latestRetry
	}
	return sizes
}

type logSizes struct {
	bytes   map[lag.Partition]int64
	refused bool
}

func describeLogDirs(c *conn.Conn, partitions []lag.Partition) (logSizes, error) {
	version, err := c.Version(kmsg.DescribeLogDirs, 0, 4)
	if err != nil {
		return logSizes{}, err
	}
	request := &sarama.DescribeLogDirsRequest{Version: version}
	for topic, partitions := range groupBy(partitions, func(p lag.Partition) string { return p.Topic }) {
		wanted := sarama.DescribeLogDirsRequestTopic{Topic: topic}
		for _, p := range partitions {
			wanted.PartitionIDs = append(wanted.PartitionIDs, p.Index)
		}
		request.DescribeTopics = append(request.DescribeTopics, wanted)
	}
	response, err := c.Broker.DescribeLogDirs(request)
	if err != nil {
		return logSizes{}, err
	}
	sizes := logSizes{map[lag.Partition]int64{}, response.ErrorCode != sarama.ErrNoError}
	for _, dir := range response.LogDirs {
		for _, topic := range dir.Topics {
			for _, p := range topic.Partitions {
				if !p.IsTemporary && p.Size >= 0 { // a temporary log is a copy on its way to another directory
					sizes.bytes[lag.Partition{Topic: topic.Topic, Index: p.PartitionID}] = p.Size
				}
			}
		}
	}
	return sizes, nil
}
