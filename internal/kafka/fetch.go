package kafka

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	fetchBytes = 8 << 20 // asked for in one request, over all its partitions
	// mostAborted bounds the one part of an answer that has to be held: 16 bytes for each aborted transaction.
	mostAborted = 16 << 10
	// Kafka 3.6 and 3.7 cancel a read of the remote tier after this long, and answer with no records and no error.
	// Nothing else waits for it, since we ask for a minimum of no bytes.
	fetchWait = 2 * time.Second
)

type fetchAnswer struct {
	partitions map[lag.Partition]lag.FetchResult
	throttle   time.Duration
}

// Fetch sends a leader one request for batch headers. A partition that the answer leaves out may be asked for again.
// It sends nothing, and reports so, while the leader's fetch quota throttles us.
func (s *Session) Fetch(ctx context.Context, leader string, fetches []lag.Fetch) (results map[lag.Partition]lag.FetchResult, sent bool) {
	n := s.client.node(leader)
	if time.Now().Before(n.fetchAfter) {
		return nil, false
	}
	fetches = slices.Clone(fetches) // the question may outlive this call
	answer, err := ask(ctx, s, route{leader, commitsLane}, func(c *conn.Conn) (fetchAnswer, error) { return fetchBatches(c, fetches) })
	if answer.throttle > 0 {
		// The broker mutes the connection meanwhile, which would hold up questions that the fetch quota does not cover.
		n.fetchAfter = time.Now().Add(answer.throttle)
		n.Disconnect(commitsLane)
	}
	results = make(map[lag.Partition]lag.FetchResult, len(fetches))
	for _, f := range fetches {
		switch got, answered := answer.partitions[f.Partition]; {
		case errors.Is(err, conn.ErrUnsupported), errors.Is(got.Err, sarama.ErrOffsetOutOfRange): // retention was quicker
			results[f.Partition] = lag.FetchResult{Unavailable: true}
		case errors.Is(got.Err, sarama.ErrTopicAuthorizationFailed):
			s.client.rights.revoke(f.Topic, kmsg.ACLOperationRead)
			results[f.Partition] = lag.FetchResult{Unavailable: true}
		case err != nil:
			results[f.Partition] = lag.FetchResult{Err: err}
		case answered:
			results[f.Partition] = got
		}
	}
	return results, true
}

// fetchBatches sends a read_committed Fetch. The answer streams through a small buffer, and no record is decompressed or kept.
func fetchBatches(c *conn.Conn, fetches []lag.Fetch) (fetchAnswer, error) {
	version, err := c.Version(kmsg.Fetch, 4, 10) // 10 is the first that may carry zstd
	if err != nil {
		return fetchAnswer{}, err
	}
	frame, err := c.Send(fetchRequest(version, fetches))
	if err != nil {
		return fetchAnswer{}, err
	}
	answer, err := readFetch(frame, version, fetches)
	if errors.Is(err, errHugeBatch) {
		c.Close() // cheaper than reading the rest; the partitions after it are asked for again
		return answer, nil
	}
	return answer, err
}

func fetchRequest(version int16, fetches []lag.Fetch) *kmsg.FetchRequest {
	const readCommitted, noSession = 1, -1
	request := kmsg.NewPtrFetchRequest()
	request.Version, request.IsolationLevel, request.SessionEpoch, request.MaxBytes = version, readCommitted, noSession, fetchBytes
	request.MinBytes, request.MaxWaitMillis = 0, int32(fetchWait.Milliseconds())
	for _, f := range fetches {
		at := slices.IndexFunc(request.Topics, func(t kmsg.FetchRequestTopic) bool { return t.Topic == f.Topic })
		if at < 0 {
			at, request.Topics = len(request.Topics), append(request.Topics, kmsg.FetchRequestTopic{Topic: f.Topic})
		}
		partition := kmsg.NewFetchRequestTopicPartition()
		partition.Partition, partition.FetchOffset, partition.PartitionMaxBytes = f.Index, f.From, f.Limit
		request.Topics[at].Partitions = append(request.Topics[at].Partitions, partition)
	}
	return request
}

func readFetch(frame io.Reader, version int16, fetches []lag.Fetch) (fetchAnswer, error) {
	wanted := make(map[lag.Partition]lag.Fetch, len(fetches))
	for _, f := range fetches {
		wanted[f.Partition] = f
	}
	w := newWire(frame)
	answer := fetchAnswer{partitions: map[lag.Partition]lag.FetchResult{}, throttle: time.Duration(w.int32()) * time.Millisecond}
	if version >= 7 {
		if err := errorOf(w.int16()); err != nil {
			return answer, err
		}
		w.skip(4) // session id
	}
	for topics := w.int32(); topics > 0 && w.err == nil; topics-- {
		topic := string(w.take(int(w.int16())))
		for partitions := w.int32(); partitions > 0 && w.err == nil; partitions-- {
			p := lag.Partition{Topic: topic, Index: w.int32()}
			f, asked := wanted[p]
			if got := readPartition(w, version, f); asked && (w.err == nil || errors.Is(w.err, errHugeBatch)) {
				answer.partitions[p] = got
			}
		}
	}
	return answer, w.finish()
}

func readPartition(w *wire, version int16, f lag.Fetch) lag.FetchResult {
	got := lag.FetchResult{Err: errorOf(w.int16())}
	got.From, got.End, got.Stable = f.From, w.int64(), w.int64()
	if version >= 5 {
		w.skip(8) // log start
	}
	count := max(int(w.int32()), 0)
	if count > mostAborted {
		w.skip(16 * count)
		count, got.Err = 0, errors.New("too many aborted transactions to inspect")
	}
	aborted := make([]abortedTransaction, count)
	for i := range aborted {
		aborted[i] = abortedTransaction{producer: w.int64(), first: w.int64()}
	}
	size := max(int(w.int32()), 0)
	if got.Err == nil && (got.Stable < 0 || got.Stable > got.End) {
		got.Err = errors.New("the broker gives no last stable offset")
	}
	if got.Err != nil {
		w.skip(size)
		return got
	}
	got.Batches, got.Err = readBatches(w, size, f, aborted, &got.Transactional)
	return got
}
