package kafka

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

// fetchBytes is asked for at a time. A larger first batch comes whole, because a request names only one partition.
const fetchBytes = 256 << 10

// longestRemoteRead is how long a broker may take to read from tiered storage.
const longestRemoteRead = 5 * time.Second

// errThrottled makes ask hang up: the broker mutes a throttled connection, which would hold up the reading of offsets.
var errThrottled = errors.New("the fetch is throttled by a quota")

// Inspect fetches once, in search of the first record from an offset on that the consumer would be given.
func (c *Client) Inspect(ctx context.Context, leader string, p stall.Partition, from int64) stall.FetchResult {
	if !c.config.Version.IsAtLeast(sarama.V0_11_0_0) { // from before there were transactions
		return stall.FetchResult{Next: from, Record: true}
	}
	recordBytes := &c.node(leader).recordBytes
	block, err := ask(ctx, c, leader, func(b *sarama.Broker) (*sarama.FetchResponseBlock, error) {
		response, err := b.Fetch(c.fetchRequest(p, from))
		if err != nil {
			return nil, err
		}
		if response.ThrottleTime > 0 {
			err = errThrottled
		}
		return response.GetBlock(p.Topic, p.Index), err
	})
	switch {
	case errors.Is(err, errThrottled) && (block == nil || len(block.RecordsSet) == 0):
		return stall.FetchResult{Next: from}
	case err != nil && !errors.Is(err, errThrottled):
		return stall.FetchResult{Err: c.failed(err)}
	case block == nil:
		return stall.FetchResult{Err: sarama.ErrIncompleteResponse}
	case block.Err != sarama.ErrNoError:
		return stall.FetchResult{Err: c.failed(block.Err)}
	case recordBytes.Load() == 0: // the broker gave up on reading, which says nothing of what the offsets hold
		return stall.FetchResult{Next: from}
	}
	return search(block, from, c.config.Consumer.IsolationLevel)
}

func (c *Client) fetchRequest(p stall.Partition, from int64) *sarama.FetchRequest {
	const noSession, anyEpoch = -1, -1
	request := &sarama.FetchRequest{Version: 4, MaxBytes: math.MaxInt32, SessionEpoch: noSession, Isolation: c.config.Consumer.IsolationLevel}
	// With MinBytes at 0 only a read from tiered storage waits, and Kafka 3.6 to 3.7.1 cancel one after this long.
	request.MaxWaitTime = int32(min(longestRemoteRead, c.timeout/2, c.config.Net.ReadTimeout/2).Milliseconds())
	if c.config.Version.IsAtLeast(sarama.V2_1_0_0) {
		request.Version = 10 // the first that may carry zstd
	}
	request.AddBlock(p.Topic, p.Index, from, fetchBytes, anyEpoch)
	return request
}

// search reads an answer that held batches.
func search(block *sarama.FetchResponseBlock, from int64, isolation sarama.IsolationLevel) stall.FetchResult {
	end, aborted := block.HighWaterMarkOffset, []*sarama.AbortedTransaction(nil)
	if isolation == sarama.ReadCommitted {
		end, aborted = block.LastStableOffset, block.AbortedTransactions
	}
	next := from
	markers := map[int64]int64{} // each producer's latest, which ended all of its transactions that began below it
	for _, records := range block.RecordsSet {
		batch := records.RecordBatch
		switch {
		case batch == nil: // the old format has no markers
			return stall.FetchResult{Next: next, Record: true}
		case batch.PartialTrailingRecord:
			return stall.FetchResult{Next: max(next, batch.FirstOffset)}
		case batch.Control:
			markers[batch.ProducerID] = batch.FirstOffset + 1
		case !isAborted(batch, aborted, markers[batch.ProducerID]):
			for _, record := range batch.Records {
				if offset := batch.FirstOffset + record.OffsetDelta; offset >= from {
					return stall.FetchResult{Next: offset, Record: true}
				}
			}
		}
		next = max(next, batch.LastOffset()+1)
	}
	// sarama drops the batches that compaction has emptied, and does not say how far they reach.
	if next == from && from < end && !block.Partial {
		next++
	}
	return stall.FetchResult{Next: next}
}

// isAborted reports whether a batch is part of an aborted transaction that began at or after an offset.
func isAborted(batch *sarama.RecordBatch, aborted []*sarama.AbortedTransaction, since int64) bool {
	return batch.IsTransactional && slices.ContainsFunc(aborted, func(x *sarama.AbortedTransaction) bool {
		return x.ProducerID == batch.ProducerID && since <= x.FirstOffset && x.FirstOffset <= batch.LastOffset()
	})
}
