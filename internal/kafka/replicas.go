package kafka

import (
	"context"
	"slices"
	"strconv"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// shortfallOf reports whether a partition lacks its leader or a replica. Replicas that a reassignment is adding count
// as missing, but never take it below its minimum.
func shortfallOf(p *sarama.PartitionMetadata) (lag.Shortfall, bool) {
	if p.Leader < 0 {
		return lag.Shortfall{Index: p.ID, Offline: true, Missing: p.Replicas}, true
	}
	if len(p.Isr) >= len(p.Replicas) {
		return lag.Shortfall{}, false
	}
	missing := slices.DeleteFunc(slices.Clone(p.Replicas), func(broker int32) bool { return slices.Contains(p.Isr, broker) })
	return lag.Shortfall{Index: p.ID, InSync: len(p.Isr), Missing: missing}, true
}

// MinInSync reads min.insync.replicas. It leaves out the topics on which we lack the DescribeConfigs right, which is no fault.
func (s *Session) MinInSync(ctx context.Context, topics []string) map[string]int {
	const key = "min.insync.replicas"
	minimums := map[string]int{}
	for _, topic := range s.describeConfigs(ctx, s.allowed(ctx, topics, kmsg.ACLOperationDescribeConfigs, latestRetry), key) {
		for _, entry := range topic.Configs {
			if n, err := strconv.Atoi(entry.Value); err == nil && entry.Name == key {
				minimums[topic.Name] = n
			}
		}
	}
	return minimums
}
