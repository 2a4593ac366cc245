package kafka

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const offsetsPerRequest = 50_000

// Offsets reads the start and end of the topics' partitions. Call it after Groups: read the other way round, a fast
// consumer passes the end.
func (s *Session) Offsets(ctx context.Context, topics map[string]lag.Topic) map[string][]lag.Maybe[lag.Offsets] {
	size := 0
	for _, topic := range topics {
		size += topic.Partitions
	}
	partitions := make([]lag.Partition, 0, size)
	results := make(map[string][]lag.Maybe[lag.Offsets], len(topics))
	for name, topic := range topics {
		results[name] = make([]lag.Maybe[lag.Offsets], topic.Partitions)
		for i := range topic.Partitions {
			partitions = append(partitions, lag.Partition{Topic: name, Index: int32(i)})
		}
	}
	reasons := s.onLeaders(ctx, 2.0/3, partitions, func(ctx context.Context, address string, partitions []lag.Partition) failures {
		failed := failures{}
		for chunk := range slices.Chunk(partitions, offsetsPerRequest) {
			waitForStarts := async(s, func() []offset { return s.starts(ctx, address, chunk) })
			asked := s.client.clock()
			ends := s.ends(ctx, address, chunk)
			answered, starts := s.client.clock(), waitForStarts()
			for i, p := range chunk {
				switch start, end := starts[i], ends[i]; {
				case end.err != nil:
					failed[p] = end.err
				case start.err != nil:
					failed[p] = start.err
				case start.Offset < 0 || end.Offset < 0:
					failed[p] = fmt.Errorf("%w: a log from %d to %d", conn.ErrMalformed, start.Offset, end.Offset)
				default:
					// If the start was read later, retention may have passed the end that we hold.
					results[p.Topic][p.Index] = lag.Known(lag.Offsets{
						Start: min(start.Offset, end.Offset), End: end.Offset, Asked: asked.Monotonic, Answered: answered,
					})
				}
			}
		}
		return failed
	})
	for p, reason := range reasons {
		results[p.Topic][p.Index] = lag.UnknownFor[lag.Offsets](reason)
	}
	return results
}

// Ends reads the ends of partitions between two scrapes, from the leaders that the last one found. It leaves out
// those that fail, and tells no fault: the next scrape will. It also reads some topics' configs again, which spares
// that scrape its slowest request.
func (c *Client) Ends(ctx context.Context, timeout time.Duration, partitions []lag.Partition) map[lag.Partition]lag.Offsets {
	s := c.newSession(timeout)
	if s.layout() == nil {
		return nil
	}
	var mu sync.Mutex
	ends := make(map[lag.Partition]lag.Offsets, len(partitions))
	s.tryLeaders(ctx, 1, partitions, func(ctx context.Context, address string, partitions []lag.Partition) failures {
		for chunk := range slices.Chunk(partitions, offsetsPerRequest) {
			asked := c.clock().Monotonic
			answers := s.ends(ctx, address, chunk)
			answered := c.clock()
			mu.Lock()
			for i, end := range answers {
				if end.err == nil && end.Offset >= 0 {
					ends[chunk[i]] = lag.Offsets{End: end.Offset, Asked: asked, Answered: answered}
				}
			}
			mu.Unlock()
		}
		return nil
	})
	s.readRetentions(ctx, c.oldestRetentions())
	c.rereadAfter = c.scrapes
	s.background.Wait()
	return ends
}

func (s *Session) ends(ctx context.Context, address string, partitions []lag.Partition) []offset {
	return s.listOffsets(ctx, route{address, commitsLane}, partitions, slices.Repeat([]int64{sarama.OffsetNewest}, len(partitions)))
}

func (s *Session) starts(ctx context.Context, address string, partitions []lag.Partition) []offset {
	began := time.Now()
	starts := s.listOffsets(ctx, route{address, listLane}, partitions, slices.Repeat([]int64{sarama.OffsetOldest}, len(partitions)))
	s.client.node(address).roundTrip.Store(int64(time.Since(began)))
	return starts
}

// An offset is the answer of ListOffsets for one partition.
type offset struct {
	lag.Hit
	err error
}

// newestTimestamp asks for the record with the highest timestamp.
const newestTimestamp = -3

// listOffsets asks for one time on each partition, and answers in the same order.
func (s *Session) listOffsets(ctx context.Context, to route, partitions []lag.Partition, times []int64) []offset {
	partitions = slices.Clone(partitions) // the question may outlive this call
	offsets, err := ask(ctx, s, to, func(c *conn.Conn) ([]offset, error) { return listOffsets(c, partitions, times) })
	if err != nil {
		return slices.Repeat([]offset{{err: err}}, len(partitions))
	}
	return offsets
}

func listOffsets(c *conn.Conn, partitions []lag.Partition, times []int64) ([]offset, error) {
	// sarama stops at version 6, but 7 is laid out the same. It adds newestTimestamp, which older brokers take for a time.
	const knowsNewest = 7
	version, err := c.Version(kmsg.ListOffsets, 1, knowsNewest)
	if err != nil {
		return nil, err
	}
	offsets := make([]offset, len(partitions))
	request, empty := &sarama.OffsetRequest{Version: version}, true
	for i, p := range partitions {
		if times[i] == newestTimestamp && version < knowsNewest {
			offsets[i].err = sarama.ErrUnsupportedVersion
		} else {
			request.AddBlock(p.Topic, p.Index, times[i], 1)
			empty = false
		}
	}
	if empty {
		return offsets, nil
	}
	response, err := c.Broker.GetAvailableOffsets(request)
	if err != nil {
		return nil, err
	}
	for i, p := range partitions {
		if block := response.GetBlock(p.Topic, p.Index); block != nil {
			offsets[i] = offset{lag.Hit{Offset: block.Offset, At: block.Timestamp}, errorOf(block.Err)}
		} else if offsets[i].err == nil {
			offsets[i].err = errOmitted
		}
	}
	return offsets, nil
}
