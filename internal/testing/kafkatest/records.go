package kafkatest

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// NoTimestamp is the time of a record that has none.
var NoTimestamp = time.UnixMilli(-1)

// Records is a run of records that differ only in their timestamps.
type Records struct {
	Count      int
	At         time.Time     // the first one's timestamp; by default the system's time
	Every      time.Duration // the step from one timestamp to the next
	Key, Value []byte
	Compress   bool // with zstd
}

func (r Records) stamp(i int) time.Time { return r.At.Add(time.Duration(i) * r.Every) }

// This many empty records stay under Kafka's default limit on a batch.
const batchRecords = 50_000

// Produce appends records to a partition, in as few batches as it can. It builds the batches itself, because a client
// would take minutes over the millions of records that some cases need.
func (c *Cluster) Produce(t testing.TB, topic string, partition int32, records Records) {
	t.Helper()
	if records.At.IsZero() {
		records.At = time.Now()
	}
	var batch []byte
	for done := 0; done < records.Count; done += batchRecords {
		part := records
		part.At, part.Count = records.stamp(done), min(records.Count-done, batchRecords)
		if batch == nil || part.Every != 0 || part.Count < batchRecords {
			batch = part.batch()
		}
		c.produce(t, topic, partition, batch)
	}
}

func (c *Cluster) produce(t testing.TB, topic string, partition int32, batch []byte) {
	t.Helper()
	var refusal error
	Await(t, func(ctx context.Context) error {
		p, err := c.partition(ctx, topic, partition)
		if err != nil {
			return err
		}
		request := kmsg.NewPtrProduceRequest()
		request.Acks = -1
		request.Topics = []kmsg.ProduceRequestTopic{{
			Topic: topic, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: batch}},
		}}
		response, err := request.RequestWith(ctx, c.broker(p.Leader))
		if err != nil {
			return err
		}
		if refusal = kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode); kerr.IsRetriable(refusal) {
			return refusal
		}
		return nil
	})
	require.NoError(t, refusal, "producing to %s/%d", topic, partition)
}

var compressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest)) // only a bad option fails
	return encoder
})

func (r Records) batch() []byte {
	const (
		zstdCodec              = 4
		lengthAt, lengthFrom   = 8, 12
		checksumAt, checksumOf = 17, 21
	)
	batch := kmsg.RecordBatch{
		PartitionLeaderEpoch: -1, Magic: 2, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1,
		NumRecords: int32(r.Count), LastOffsetDelta: int32(r.Count - 1),
		FirstTimestamp: r.At.UnixMilli(), MaxTimestamp: max(r.At.UnixMilli(), r.stamp(r.Count-1).UnixMilli()),
	}
	var encoded []byte
	for i := range r.Count {
		record := kmsg.Record{TimestampDelta64: r.stamp(i).UnixMilli() - batch.FirstTimestamp, OffsetDelta: int32(i), Key: r.Key, Value: r.Value}
		encoded = record.AppendTo(encoded[:0])
		body := encoded[1:] // without the length, which was left at 0
		batch.Records = append(binary.AppendVarint(batch.Records, int64(len(body))), body...)
	}
	if r.Compress {
		batch.Attributes, batch.Records = zstdCodec, compressor().EncodeAll(batch.Records, nil)
	}
	raw := batch.AppendTo(nil)
	binary.BigEndian.PutUint32(raw[lengthAt:], uint32(len(raw)-lengthFrom))
	binary.BigEndian.PutUint32(raw[checksumAt:], crc32.Checksum(raw[checksumOf:], crc32.MakeTable(crc32.Castagnoli)))
	return raw
}
