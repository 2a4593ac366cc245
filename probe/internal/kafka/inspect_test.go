package kafka

import (
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"

	"github.com/kafkalagreceiver/kafkalagreceiver/probe/internal/stall"
)

// batch spans first to last, and has records at the given offsets.
func batch(producer, first, last int64, offsets ...int64) *sarama.Records {
	b := &sarama.RecordBatch{FirstOffset: first, LastOffsetDelta: int32(last - first), ProducerID: producer, IsTransactional: true}
	for _, offset := range offsets {
		b.Records = append(b.Records, &sarama.Record{OffsetDelta: offset - first})
	}
	return &sarama.Records{RecordBatch: b}
}

func marker(producer, offset int64) *sarama.Records {
	records := batch(producer, offset, offset, offset)
	records.RecordBatch.Control = true
	return records
}

func TestSearch(t *testing.T) {
	type batches = []*sarama.Records
	record := func(offset int64) stall.FetchResult { return stall.FetchResult{Next: offset, Record: true} }
	for name, c := range map[string]struct {
		from    int64
		batches batches
		want    stall.FetchResult
	}{
		"inside a batch":                     {1, batches{batch(2, 0, 2, 0, 1, 2)}, record(1)},
		"after a batch's last survivor":      {1, batches{batch(2, 0, 2, 0), marker(2, 3)}, stall.FetchResult{Next: 4}},
		"aborted, from its middle":           {11, batches{batch(1, 11, 11, 11), marker(1, 12)}, stall.FetchResult{Next: 13}},
		"another producer among the aborted": {10, batches{batch(1, 10, 10, 10), batch(2, 11, 11, 11)}, record(11)},
		"the same producer after its abort":  {10, batches{batch(1, 10, 10, 10), marker(1, 11), batch(1, 12, 12, 12)}, record(12)},
		"the same producer before its abort": {8, batches{batch(1, 8, 8, 8), marker(1, 9), batch(1, 10, 10, 10)}, record(8)},
		"another's marker ends no abort":     {10, batches{marker(2, 11), batch(1, 12, 12, 12)}, stall.FetchResult{Next: 13}},
		"only emptied batches":               {5, nil, stall.FetchResult{Next: 6}},
		"at the last stable offset":          {20, nil, stall.FetchResult{Next: 20}},
		"the old format":                     {5, batches{{MsgSet: &sarama.MessageSet{}}}, record(5)},
		"a cut batch after emptied ones": {
			5, batches{{RecordBatch: &sarama.RecordBatch{FirstOffset: 9, LastOffsetDelta: 5, PartialTrailingRecord: true}}}, stall.FetchResult{Next: 9},
		},
	} {
		block := &sarama.FetchResponseBlock{
			LastStableOffset: 20, HighWaterMarkOffset: 30, RecordsSet: c.batches,
			AbortedTransactions: []*sarama.AbortedTransaction{{ProducerID: 1, FirstOffset: 10}},
		}
		assert.Equal(t, c.want, search(block, c.from, sarama.ReadCommitted), name)
	}
}
