package receiver_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestMarkersAndAbortedRecordsAreNotLag(t *testing.T) {
	s := newStage(t)
	caughtUp := func() {
		t.Helper()
		for _, wait := range []time.Duration{interval, stallAfter} {
			r := s.after(wait)
			r.has("lag", values{"billing/orders/0": 0})
			r.has("time_lag", values{"billing/orders/0": 0})
			r.lacks("status")
		}
	}
	s.topic("orders", 0)
	s.begin("orders", 0, 10).Commit(t)
	s.join("billing", "orders").commit(10)
	s.after(time.Since(s.now())) // the marker carries the broker's time
	s.after(interval)
	caughtUp()

	s.begin("orders", 0, 2).Abort(t)
	require.EqualValues(t, 14, s.cluster.End(t, s.prefix+"orders", 0))
	caughtUp()

	s.fill("orders", 1)
	r := s.after(interval)
	r.has("lag", values{"billing/orders/0": 1})
	r.lacks("status")
	r = s.after(stallAfter)
	r.has("lag", values{"billing/orders/0": 1})
	r.hasStatus("billing/orders/0", "stalled")
	r.hasTimeLag("billing/orders/0", interval+stallAfter)
}

func TestOldMarkerIsSeenThroughOnTheFirstScrape(t *testing.T) {
	s := newStage(t)
	s.stageMarkers(nil)
	s.commit("audit", "orders", 0, 1, 2)

	r := s.after(time.Hour)
	r.has("lag", values{
		"billing/orders/0": 0, "billing/orders/1": 0, "billing/orders/2": 0,
		"audit/orders/0": 2, "audit/orders/1": 0, "audit/orders/2": 0,
	})
	require.Zero(t, r.value("time_lag_max", "billing/orders"))
}

func TestLongAbortedTransactionIsNotLag(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.commit("billing", "orders", 0)
	incompressible := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(incompressible)
	s.cluster.Begin(t, s.prefix+"orders", 0, kafkatest.Records{Count: 12, At: s.now(), Value: incompressible}).Abort(t)
	s.scrape()

	s.everyInterval(stallAfter+interval, func() { s.scrape().hasStatus("billing/orders/0", "ok") })
	s.last.has("lag", values{"billing/orders/0": 0})
}

func TestOpenTransactionBlocks(t *testing.T) {
	s := newStage(t)
	s.topic("orders", 0)
	s.fill("orders", 10)
	s.join("billing", "orders").commit(10)
	s.join("audit", "orders").commit(9)
	open := s.begin("orders", 0, 1000)
	s.scrape()

	r := s.after(stallAfter)
	r.has("lag", values{"billing/orders/0": 1000, "audit/orders/0": 1001})
	r.has("status", values{"billing/orders/0/blocked": 1, "audit/orders/0/stalled": 1})

	open.Abort(t)
	r = s.after(interval)
	r.hasStatus("billing/orders/0", "ok")
	require.Zero(t, r.value("lag", "billing/orders/0"))
}

func TestWithoutInspectionNothingIsFetched(t *testing.T) {
	s := newStage(t)
	s.settings.InspectRecords = false
	var fetches atomic.Int64
	if s.fake != nil {
		s.fake.Intercept(func(x kafkatest.Exchange) {
			if x.Request.Key() == kmsg.Fetch.Int16() {
				fetches.Add(1)
			}
		})
	}
	s.topic("orders", 0)
	s.begin("orders", 0, 10).Commit(t)
	s.commit("billing", "orders", 10)
	s.scrape()

	r := s.after(stallAfter)
	r.has("lag", values{"billing/orders/0": 1})
	r.hasStatus("billing/orders/0", "stopped")
	require.Zero(t, fetches.Load())
}

func TestWithoutInspectionAnOpenTransactionStillShows(t *testing.T) {
	s := newStage(t)
	s.settings.InspectRecords = false
	s.topic("orders", 0, 1)
	s.fill("orders", 10, 10)
	s.join("billing", "orders").commit(10, 5)
	s.begin("orders", 0, 10)
	s.begin("orders", 1, 10)
	s.scrape()
	s.after(stallAfter).has("status", values{"billing/orders/0/blocked": 1, "billing/orders/1/stalled": 1})
}

// stageMarkers leaves the group "billing" with only a marker to read on each of three partitions of one broker.
func (s *stage) stageMarkers(configs map[string]string) {
	s.cluster.CreateTopicWith(s, s.prefix+"orders", configs, []int32{0}, []int32{0}, []int32{0})
	for partition := range int32(3) {
		s.begin("orders", partition, 1).Commit(s.T)
	}
	s.commit("billing", "orders", 1, 1, 1)
}

func TestHugeBatchCostsOnlyItsOwnInspection(t *testing.T) {
	s := newStage(t)
	s.stageMarkers(map[string]string{"max.message.bytes": "50000000"})
	s.produce("orders", 1, kafkatest.Records{Count: 1, At: s.now(), Value: make([]byte, 20<<20)})
	s.attempt()

	s.clock.pass(stallAfter)
	r := s.attempt()
	require.Zero(t, r.value("lag", "billing/orders/0"))
	require.Zero(t, r.value("lag", "billing/orders/2"))
	require.Contains(t, []float64{1, 2}, r.value("lag", "billing/orders/1"), "the record, with or without the marker")
	r.has("status", values{"billing/orders/1/stopped": 1})
}

func TestBadBatchCostsOnlyItsOwnInspection(t *testing.T) {
	withLength := func(length uint32) func([]byte) []byte {
		return func(batch []byte) []byte {
			return slices.Concat(batch[:8], binary.BigEndian.AppendUint32(nil, length), batch[12:])
		}
	}
	bomb := zstdBomb(t)
	for name, spoil := range map[string]func(batch []byte) []byte{
		"noise":           func(batch []byte) []byte { return bytes.Repeat([]byte{0xa5}, len(batch)) },
		"cut short":       func(batch []byte) []byte { return batch[:20] },
		"length of 0":     withLength(0),
		"length of 2 GiB": withLength(1<<31 - 1),
		"negative length": withLength(1<<32 - 12),
		"1 GiB of zeros":  func([]byte) []byte { return bomb },
	} {
		t.Run(name, func(t *testing.T) {
			s := newFakeStage(t, "Kafka does not take such a batch")
			s.stageMarkers(nil)
			s.fake.Intercept(func(x kafkatest.Exchange) {
				if fetched, ok := x.Response.(*kmsg.FetchResponse); ok {
					for i, p := range fetched.Topics[0].Partitions {
						if p.Partition == 1 && len(p.RecordBatches) > 0 {
							fetched.Topics[0].Partitions[i].RecordBatches = spoil(p.RecordBatches)
						}
					}
				}
			})
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			s.attempt()
			s.clock.pass(stallAfter)
			s.attempt().has("lag", values{"billing/orders/0": 0, "billing/orders/1": 1, "billing/orders/2": 0})
			runtime.ReadMemStats(&after)
			require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(64<<20))
		})
	}
}

// zstdBomb returns a small batch at offset 1, with a right checksum, that decompresses to 1 GiB.
func zstdBomb(t *testing.T) []byte {
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	const zstdCodec = 4
	batch := kmsg.RecordBatch{
		FirstOffset: 1, Magic: 2, Attributes: zstdCodec, ProducerID: -1, NumRecords: 1,
		Records: bytes.Repeat(encoder.EncodeAll(make([]byte, 1<<20), nil), 1<<10),
	}
	raw := batch.AppendTo(nil)
	batch.Length, batch.CRC = int32(len(raw)-12), int32(crc32.Checksum(raw[21:], crc32.MakeTable(crc32.Castagnoli)))
	return batch.AppendTo(nil)
}
