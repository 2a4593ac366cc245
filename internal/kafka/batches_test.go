package kafka

import (
	"bytes"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

const (
	plain       = 0
	transaction = transactionalFlag
	marker      = transactionalFlag | controlFlag
)

// batch encodes a batch with kmsg, so that the layout is not taken from the code under test.
func batch(first int64, count int32, producer int64, attributes int16, payload int) []byte {
	b := kmsg.RecordBatch{
		FirstOffset: first, Length: int32(49 + payload), Magic: 2, Attributes: attributes,
		LastOffsetDelta: max(count-1, 0), ProducerID: producer, NumRecords: count, Records: make([]byte, payload),
	}
	b.CRC = int32(crc32.Checksum(b.AppendTo(nil)[21:], crc32.MakeTable(crc32.Castagnoli)))
	return b.AppendTo(nil)
}

type abort = kmsg.FetchResponseTopicPartitionAbortedTransaction

func logOf(aborted []abort, batches ...[]byte) kmsg.FetchResponseTopicPartition {
	return kmsg.FetchResponseTopicPartition{HighWatermark: 100, LastStableOffset: 100, AbortedTransactions: aborted, RecordBatches: slices.Concat(batches...)}
}

// fetchResponse encodes an answer for partitions 0, 1 and so on of the topic t.
func fetchResponse(version int16, logs ...kmsg.FetchResponseTopicPartition) []byte {
	for i := range logs {
		logs[i].Partition = int32(i)
	}
	response := kmsg.FetchResponse{Version: version, Topics: []kmsg.FetchResponseTopic{{Topic: "t", Partitions: logs}}}
	return response.AppendTo(nil)
}

var first, second = lag.Partition{Topic: "t"}, lag.Partition{Topic: "t", Index: 1}

func bothFrom(offset int64) []lag.Fetch {
	return []lag.Fetch{{Partition: first, From: offset, Limit: 1}, {Partition: second, From: offset, Limit: 1}}
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestFetchFindsTheFirstRecordThatAConsumerIsGiven(t *testing.T) {
	skipped := func(first, last int64) lag.Batch { return lag.Batch{First: first, Last: last} }
	given := func(first, last int64) lag.Batch { return lag.Batch{First: first, Last: last, Deliverable: true} }
	plainLogs := []string{"a commit inside a batch", "a batch that compaction emptied", "the format of Kafka 0.10"}
	legacy := kmsg.MessageV1{Offset: 12, MessageSize: 22, Magic: 1}
	for name, c := range map[string]struct {
		log  kmsg.FetchResponseTopicPartition
		want []lag.Batch
	}{
		"a commit inside a batch": {logOf(nil, batch(8, 5, -1, plain, 9)), []lag.Batch{given(8, 12)}},
		"only a marker":           {logOf(nil, batch(10, 1, 7, marker, 9)), []lag.Batch{skipped(10, 10)}},
		"an abort, then the same producer commits": {
			logOf([]abort{{ProducerID: 7, FirstOffset: 10}}, batch(10, 2, 7, transaction, 9), batch(12, 1, 7, marker, 9), batch(13, 3, 7, transaction, 9)),
			[]lag.Batch{skipped(10, 12), given(13, 15)},
		},
		"a commit marker, then the same producer aborts": {
			logOf([]abort{{ProducerID: 7, FirstOffset: 11}}, batch(10, 1, 7, marker, 9), batch(11, 2, 7, transaction, 9), batch(13, 1, 7, marker, 9)),
			[]lag.Batch{skipped(10, 13)},
		},
		"another producer inside an abort that began earlier": {
			logOf([]abort{{ProducerID: 7, FirstOffset: 2}}, batch(10, 2, 7, transaction, 9), batch(12, 1, 8, transaction, 9)),
			[]lag.Batch{skipped(10, 11), given(12, 12)},
		},
		"a batch that compaction emptied": {logOf(nil, batch(10, 0, 7, plain, 0), batch(40, 1, -1, plain, 9)), []lag.Batch{skipped(10, 10), given(40, 40)}},
		"a tail that was cut off":         {logOf(nil, batch(10, 1, 7, marker, 9), batch(11, 1, -1, plain, 900)[:300]), []lag.Batch{skipped(10, 10)}},
		"the format of Kafka 0.10":        {logOf(nil, legacy.AppendTo(nil)), []lag.Batch{given(10, 12)}},
	} {
		for _, version := range []int16{4, 5, 7, 10} {
			answer, err := readFetch(bytes.NewReader(fetchResponse(version, c.log, c.log)), version, bothFrom(10))
			require.NoError(t, err, name)
			want := lag.FetchResult{FetchedBatches: lag.FetchedBatches{From: 10, Batches: c.want, Stable: 100, End: 100, Transactional: !slices.Contains(plainLogs, name)}}
			assert.Equal(t, map[lag.Partition]lag.FetchResult{first: want, second: want}, answer.partitions, name)
		}
	}
}

func TestACorruptBatchSpoilsOnlyItsPartition(t *testing.T) {
	good := batch(10, 1, 7, marker, 40)
	for _, at := range []int{lengthAt, magicAt, checksumAt, attributesAt + 1, countAt, len(good) - 1} {
		bad := slices.Clone(good)
		bad[at] ^= 0xa0
		answer, err := readFetch(bytes.NewReader(fetchResponse(10, logOf(nil, bad), logOf(nil, good))), 10, bothFrom(10))
		require.NoError(t, err)
		require.ErrorIs(t, answer.partitions[first].Err, errCorruptBatch, "byte %d", at)
		assert.Equal(t, []lag.Batch{{First: 10, Last: 10}}, answer.partitions[second].Batches)
	}
}

// inspectionCap is the memory that docs/status.md promises for one broker's answer.
const inspectionCap = 2 << 20

func TestInspectionStaysUnderItsMemoryCap(t *testing.T) {
	aborts := make([]abort, mostAborted)
	var aborted []byte
	for i := range aborts {
		aborts[i] = abort{ProducerID: int64(i), FirstOffset: 10}
		aborted = append(aborted, batch(int64(10+i), 1, int64(i), transaction, 9)...)
	}
	for name, log := range map[string]kmsg.FetchResponseTopicPartition{
		"a large batch":   logOf(nil, batch(10, 1, -1, plain, 15<<20)),
		"many aborts":     logOf(aborts, aborted),
		"too many aborts": logOf(slices.Repeat(aborts, 20)),
	} {
		body := fetchResponse(10, log)
		assert.Less(t, allocatedBy(func() {
			_, err := readFetch(bytes.NewReader(body), 10, bothFrom(10))
			require.NoError(t, err)
		}), uint64(inspectionCap), name)
	}
}

func TestAHugeBatchIsJudgedByItsHeaderAndNotDownloaded(t *testing.T) {
	body := bytes.NewReader(fetchResponse(10, logOf(nil, batch(10, 5, -1, plain, hugeBatch))))
	answer, err := readFetch(body, 10, bothFrom(10))
	require.ErrorIs(t, err, errHugeBatch)
	assert.Equal(t, []lag.Batch{{First: 10, Last: 14, Deliverable: true}}, answer.partitions[first].Batches)
	assert.Greater(t, body.Len(), hugeBatch-2*wireBuffer)
}

func TestAnAnswerThatBreaksOffTeachesNothing(t *testing.T) {
	body := fetchResponse(10, logOf(nil, batch(10, 1, 7, marker, 40)))
	for length := range body {
		answer, err := readFetch(bytes.NewReader(body[:length]), 10, bothFrom(10))
		require.ErrorIs(t, err, io.EOF)
		assert.Empty(t, answer.partitions)
	}
}
