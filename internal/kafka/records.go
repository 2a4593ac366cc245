package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// A Record is what a consumer would be given. Only the command reads any: the receiver never holds one.
type Record struct {
	Offset     int64
	Time       lag.Maybe[time.Time]
	Key, Value []byte // nil for null
	Headers    []Header
}

// A Header is one of a record's.
type Header struct{ Key, Value []byte }

// LargestUnpacked is the most bytes that a batch may unpack to.
const LargestUnpacked = 32 << 20

// limitUnpacking sets what sarama has only for the whole process, which is the command's.
var limitUnpacking = sync.OnceFunc(func() { sarama.MaxDecompressedBatchSize = LargestUnpacked })

// A Reading is how far [Client.Records] came.
type Reading struct {
	Next    int64 // the offset at which it would go on
	Skipped bool  // it passed over markers or aborted records
	Blocked bool  // it stopped at an open transaction
}

// Records gives a partition's records to visit, from an offset on, as a read_committed consumer would get them. It goes on
// until visit returns false or the log ends. A record shares its batch's memory. A scrape must have read the topic.
func (c *Client) Records(ctx context.Context, timeout time.Duration, p lag.Partition, from int64, visit func(Record) bool) (Reading, lag.Maybe[lag.Fault]) {
	limitUnpacking()
	r := reader{session: c.newSession(timeout), partition: p, visit: visit, Reading: Reading{Next: from}}
	r.session.OnLeaders(ctx, []lag.Partition{p}, func(ctx context.Context, leader string, _ []lag.Partition) failures {
		if err := r.read(ctx, route{leader, commitsLane}); err != nil {
			return failures{p: err}
		}
		return nil
	})
	for _, fault := range r.session.faults {
		return r.Reading, lag.Known(fault)
	}
	return r.Reading, lag.Maybe[lag.Fault]{}
}

type reader struct {
	Reading
	session   *Session
	partition lag.Partition
	visit     func(Record) bool
}

// read unpacks one batch at a time, so that the limit on a batch is also one on memory. Of a batch that is not plainly
// a consumer's, the headers decide, as they do for the receiver.
func (r *reader) read(ctx context.Context, leader route) error {
	for size := int32(1); ; {
		p, from, asked := r.partition, r.Next, size
		batch, err := ask(ctx, r.session, leader, func(c *conn.Conn) (unpackedBatch, error) { return unpackBatch(c, p, from, asked) })
		if batch.refusal != nil {
			return r.explain(batch.refusal)
		}
		if err != nil { // sarama's errors do not tell a bad batch from a bad connection, but the next request does
			batch.unreadable = errors.New("cannot be unpacked")
		}
		if size = 1; batch.transactional || len(batch.records) == 0 {
			switch first, err := r.firstBatch(ctx, leader); {
			case err != nil || first == nil:
				return r.explain(err)
			case !first.Deliverable:
				r.Next, r.Skipped = first.Last+1, true
				continue
			case batch.unreadable != nil:
				return r.fault(lag.Other, fmt.Sprintf("the batch of offsets %d to %d %s", first.First, first.Last, batch.unreadable), "a consumer may fail on it too")
			case !batch.found && asked < scanBytes: // it came between the two requests, or this imitation of Kafka keeps to the size
				size = scanBytes
			case !batch.found:
				return errOmitted
			case len(batch.records) == 0: // compaction has taken the rest of it
				r.Next = first.Last + 1
			}
		}
		for _, record := range batch.records {
			if r.Next = record.Offset + 1; !r.visit(record) {
				return nil
			}
		}
	}
}

// scanBytes of headers pass over a run of aborted batches in a few requests.
const scanBytes = 64 << 10

// firstBatch returns the batch at Next, or nil if there is none to read.
func (r *reader) firstBatch(ctx context.Context, leader route) (*lag.Batch, error) {
	fetch := lag.Fetch{Partition: r.partition, From: r.Next, Limit: scanBytes}
	answer, err := ask(ctx, r.session, leader, func(c *conn.Conn) (fetchAnswer, error) { return fetchBatches(c, []lag.Fetch{fetch}) })
	got, answered := answer.partitions[r.partition]
	switch err = cmp.Or(err, got.Err); {
	case err != nil:
		return nil, err
	case !answered:
		return nil, errOmitted
	case len(got.Batches) > 0:
		return &got.Batches[0], nil
	case r.Next < got.Stable:
		return nil, r.fault(lag.Other, fmt.Sprintf("the broker gave nothing from offset %d on", r.Next), "try again: it may be throttling us, or waiting for its remote tier")
	default:
		r.Blocked = got.Stable < got.End
		return nil, nil
	}
}

func (r *reader) explain(err error) error {
	switch {
	case errors.Is(err, sarama.ErrTopicAuthorizationFailed):
		return r.fault(lag.Authorization, "this login may not read its records", "grant Read on the topic, or use a login that has it")
	case errors.Is(err, sarama.ErrOffsetOutOfRange):
		return r.fault(lag.Other, fmt.Sprintf("offset %d is not in the log", r.Next), "kafkalag describe shows where the log ends")
	case errors.Is(err, errCorruptBatch):
		return r.fault(lag.Other, fmt.Sprintf("the batch at offset %d is corrupt", r.Next), "see the broker's log")
	default:
		return err
	}
}

func (r *reader) fault(reason lag.Reason, cause, remedy string) lag.Fault {
	return lag.Fault{Reason: reason, Subject: lag.TopicSubject(r.partition.Topic), Cause: cause, Remedy: remedy}
}
