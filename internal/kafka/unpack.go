package kafka

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/kafka/conn"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// An unpackedBatch is the records of one batch, from some offset on.
type unpackedBatch struct {
	found         bool
	records       []Record
	transactional bool  // so it may be a marker, or aborted
	refusal       error // the broker's, for the partition
	unreadable    error // what is wrong with the batch, as the end of a sentence
}

// unpackBatch reads the first batch of an answer of that size. Kafka sends one whole batch, however small the size.
func unpackBatch(c *conn.Conn, p lag.Partition, from int64, size int32) (unpackedBatch, error) {
	version, err := c.Version(kmsg.Fetch, 4, 10)
	if err != nil {
		return unpackedBatch{}, err
	}
	const noSession, anyLeaderEpoch = -1, -1
	request := &sarama.FetchRequest{
		Version: version, Isolation: sarama.ReadCommitted, SessionEpoch: noSession, MaxBytes: size, MaxWaitTime: int32(fetchWait.Milliseconds()),
	}
	request.AddBlock(p.Topic, p.Index, from, size, anyLeaderEpoch)
	response, err := c.Broker.Fetch(request)
	switch {
	case errors.Is(err, sarama.ErrDecompressedBatchTooLarge):
		return unpackedBatch{unreadable: fmt.Errorf("unpacks to over %d MiB, which is the limit", LargestUnpacked>>20)}, nil
	case err != nil:
		return unpackedBatch{}, err
	}
	block := response.GetBlock(p.Topic, p.Index)
	if block == nil {
		return unpackedBatch{refusal: cmp.Or(errorOf(response.ErrorCode), errOmitted)}, nil
	}
	if block.Err != sarama.ErrNoError || len(block.RecordsSet) == 0 {
		return unpackedBatch{refusal: errorOf(block.Err)}, nil
	}

	batch := unpackedBatch{found: true}
	switch first := block.RecordsSet[0]; {
	case first.MsgSet != nil:
		batch.records, batch.found = legacyRecords(first.MsgSet), len(first.MsgSet.Messages) > 0
	case first.RecordBatch.PartialTrailingRecord:
		batch.unreadable = errors.New("ends in the middle of a record")
	default:
		batch.records, batch.transactional = recordsOf(first.RecordBatch), first.RecordBatch.IsTransactional || first.RecordBatch.Control
	}
	batch.records = slices.DeleteFunc(batch.records, func(r Record) bool { return r.Offset < from })
	return batch, nil
}

func recordsOf(batch *sarama.RecordBatch) []Record {
	records := make([]Record, len(batch.Records))
	for i, r := range batch.Records {
		at := batch.FirstTimestamp.Add(r.TimestampDelta)
		if batch.LogAppendTime {
			at = batch.MaxTimestamp
		}
		records[i] = Record{Offset: batch.FirstOffset + r.OffsetDelta, Time: stamp(at), Key: r.Key, Value: r.Value}
		for _, h := range r.Headers {
			records[i].Headers = append(records[i].Headers, Header{h.Key, h.Value})
		}
	}
	return records
}

// legacyRecords reads the two formats from before Kafka 0.11, in which a compressed message wraps the others. The
// wrapper has the offset of the last, and in the second format those inside count from 0.
func legacyRecords(set *sarama.MessageSet) (records []Record) {
	for _, wrapper := range set.Messages {
		inside := wrapper.Messages()
		for _, m := range inside {
			at := m.Msg.Timestamp
			if wrapper.Msg.LogAppendTime {
				at = wrapper.Msg.Timestamp
			}
			records = append(records, Record{Offset: wrapper.Offset - inside[len(inside)-1].Offset + m.Offset, Time: stamp(at), Key: m.Msg.Key, Value: m.Msg.Value})
		}
	}
	return records
}

// stamp takes sarama's time for a record that has none.
func stamp(at time.Time) lag.Maybe[time.Time] { return lag.KnownIf(at, at.UnixMilli() >= 0) }
