package kafka

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// tiering holds which topics have tiered storage. Their configs tell, where we may read them.
type tiering struct {
	mu     sync.Mutex
	topics map[string]tier
}

type tier struct {
	tiered bool
	until  int // the scrape in which to ask again
}

// set lets a sign of tiering outweigh its absence, which may only mean that nothing has been uploaded yet.
func (t *tiering) set(topic string, tiered bool, scrape int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.topics == nil {
		t.topics = map[string]tier{}
	}
	if old := t.topics[topic]; tiered {
		t.topics[topic] = tier{true, scrape + latestRetry}
	} else if !old.tiered || old.until <= scrape {
		t.topics[topic] = tier{false, scrape + soonestRetry}
	}
}

// split sorts partitions by what is known of their topics.
func (t *tiering) split(partitions []lag.Partition, scrape int) (local, tiered, unknown []lag.Partition) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.topics, func(_ string, known tier) bool { return known.until <= scrape })
	for _, p := range partitions {
		switch known, ok := t.topics[p.Topic]; {
		case !ok:
			unknown = append(unknown, p)
		case known.tiered:
			tiered = append(tiered, p)
		default:
			local = append(local, p)
		}
	}
	return local, tiered, unknown
}

// SplitTiered tells a leader's partitions that have tiered storage from those that do not. It takes only Describe.
func (s *Session) SplitTiered(ctx context.Context, leader string, partitions []lag.Partition) (local, tiered []lag.Partition) {
	local, tiered, unknown := s.client.tiering.split(partitions, s.scrape)
	if len(unknown) == 0 {
		return local, tiered
	}
	signs, err := ask(ctx, s, route{leader, commitsLane}, func(c *conn.Conn) (map[string]bool, error) { return askTiered(c, unknown) })
	if err == nil {
		for _, p := range unknown {
			s.client.tiering.set(p.Topic, signs[p.Topic], s.scrape)
		}
	}
	local, tiered, unknown = s.client.tiering.split(partitions, s.scrape)
	return local, slices.Concat(tiered, unknown)
}

// The times of ListOffsets that tell of the remote tier, and the versions that bring them. None reads that tier.
const (
	earliestOffset                        = -2
	earliestLocal, knowsEarliestLocal     = -4, 8  // above the start, once local segments have been deleted
	latestTiered, knowsLatestTiered       = -5, 9  // -1 until a segment has been uploaded
	earliestPending, knowsEarliestPending = -6, 11 // -1 once all has been uploaded, and on a topic that is not tiered
)

func askTiered(c *conn.Conn, partitions []lag.Partition) (map[string]bool, error) {
	version, unsupported := c.Version(kmsg.ListOffsets, knowsEarliestLocal, knowsEarliestPending)
	if unsupported != nil { // it is older than tiered storage
		return nil, nil
	}
	var starts map[lag.Partition]int64 // if there are any, an offset must be above them to be a sign
	times := []int64{latestTiered, earliestPending}
	switch {
	case version < knowsLatestTiered:
		var err error
		if starts, err = specialOffsets(c, version, partitions, earliestOffset); err != nil {
			return nil, err
		}
		times = []int64{earliestLocal}
	case version < knowsEarliestPending:
		times = times[:1]
	}
	signs := map[string]bool{}
	for _, at := range times {
		offsets, err := specialOffsets(c, version, partitions, at)
		if err != nil {
			return nil, err
		}
		for p, offset := range offsets {
			start, has := starts[p]
			signs[p.Topic] = signs[p.Topic] || !has || offset > start
		}
	}
	return signs, nil
}

// specialOffsets goes as a raw frame, because sarama lacks these versions. It leaves out the partitions that have no
// such offset, and those for which the broker took the command for a time.
func specialOffsets(c *conn.Conn, version int16, partitions []lag.Partition, at int64) (map[lag.Partition]int64, error) {
	request := kmsg.NewPtrListOffsetsRequest()
	for topic, partitions := range groupBy(partitions, func(p lag.Partition) string { return p.Topic }) {
		wanted := kmsg.ListOffsetsRequestTopic{Topic: topic}
		for _, p := range partitions {
			wanted.Partitions = append(wanted.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: p.Index, CurrentLeaderEpoch: -1, Timestamp: at})
		}
		request.Topics = append(request.Topics, wanted)
	}
	response, err := conn.Negotiate[*kmsg.ListOffsetsResponse](c, request, version, version)
	if err != nil {
		return nil, err
	}
	offsets := map[lag.Partition]int64{}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if p.ErrorCode == 0 && p.Offset >= 0 && p.Timestamp < 0 {
				offsets[lag.Partition{Topic: topic.Topic, Index: p.Partition}] = p.Offset
			}
		}
	}
	return offsets, nil
}
