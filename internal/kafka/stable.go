package kafka

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// StableOffsets reads where each partition's oldest open transaction starts, or else its end. That takes only Describe.
// It leaves out the partitions that fail, whose fault Offsets has told.
func (s *Session) StableOffsets(ctx context.Context, partitions []lag.Partition) map[lag.Partition]int64 {
	var mu sync.Mutex
	stable := make(map[lag.Partition]int64, len(partitions))
	s.tryLeaders(ctx, 0.5, partitions, func(ctx context.Context, address string, partitions []lag.Partition) failures {
		partitions = slices.Clone(partitions) // the question may outlive this call
		own, _ := ask(ctx, s, route{address, commitsLane}, func(c *conn.Conn) (map[lag.Partition]int64, error) { return stableOffsets(c, partitions) })
		mu.Lock()
		defer mu.Unlock()
		maps.Copy(stable, own)
		return nil
	})
	return stable
}

func stableOffsets(c *conn.Conn, partitions []lag.Partition) (map[lag.Partition]int64, error) {
	version, err := c.Version(kmsg.ListOffsets, 2, 6) // 2 is the first with an isolation level
	if err != nil {
		return nil, err
	}
	request := &sarama.OffsetRequest{Version: version, IsolationLevel: sarama.ReadCommitted}
	for _, p := range partitions {
		request.AddBlock(p.Topic, p.Index, sarama.OffsetNewest, 1)
	}
	response, err := c.Broker.GetAvailableOffsets(request)
	if err != nil {
		return nil, err
	}
	stable := make(map[lag.Partition]int64, len(partitions))
	for _, p := range partitions {
		if block := response.GetBlock(p.Topic, p.Index); block != nil && block.Err == sarama.ErrNoError && block.Offset >= 0 {
			stable[p] = block.Offset
		}
	}
	return stable, nil
}
