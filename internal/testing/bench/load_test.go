package bench

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"
)

const (
	backlogPartitions = 120
	backlogGroups     = 40
	batchesEach       = 6
	recordsPerBatch   = 4500 // of 200 bytes: just under 1 MB before compression
	loadScrapes       = 3
)

// TestLoad has every group hours behind on large compressed batches, and somewhere new in every scrape, so that the
// search for time lags always has more to do than its budget allows.
func TestLoad(t *testing.T) {
	s := newStage(t)
	s.stageBacklog()
	s.createTopics(brokers, "beside")
	results := newTable(t, "a producer", "p50", "p99", "max", "busiest broker: ListOffsets", "Fetch", "time lags reported", "unsettled")
	s.produceWhile(func() { time.Sleep(interval) }) // the brokers compile their produce path

	results.add(append([]string{"alone"}, s.produceWhile(func() {
		for range loadScrapes {
			s.scatterCommits()
			time.Sleep(interval)
		}
	})...)...)

	var listing, fetching time.Duration
	var decode func() output
	latencies := s.produceWhile(func() {
		ends := time.After(loadScrapes * interval)
		collector := s.startCollector(ours)
		defer collector.stop()
		for range loadScrapes {
			var traffic tally
			traffic, decode = collector.await()
			for _, waited := range traffic.waited {
				listing, fetching = max(listing, waited[kmsg.ListOffsets]), max(fetching, waited[kmsg.Fetch])
			}
			s.scatterCommits()
		}
		<-ends
	})
	out := decode()
	out.requireWhole(t, backlogGroups*backlogPartitions)
	results.add(slices.Concat([]string{"beside the receiver"}, latencies, []string{
		milliseconds(listing), milliseconds(fetching),
		fmt.Sprint(out.points["kafka.consumer_group.time_lag"], " of ", out.points["kafka.consumer_group.lag"]),
		fmt.Sprint(out.sums[unsettledMetric]),
	})...)
}

// stageBacklog writes a record a second, up to now.
func (s *stage) stageBacklog() {
	s.createTopics(backlogPartitions, "backlog")
	producer := s.newClient(kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ManualFlushing())
	noise, random := make([]byte, 100), rand.NewChaCha8([32]byte{})
	began := time.Now().Add(-batchesEach * recordsPerBatch * time.Second)
	for batch := range batchesEach {
		failure := kgo.AbortingFirstErrPromise(producer)
		for partition := range int32(backlogPartitions) {
			for i := range recordsPerBatch {
				_, _ = random.Read(noise) // never fails
				producer.Produce(s.Context(), &kgo.Record{
					Topic: "backlog", Partition: partition, Value: hex.AppendEncode(nil, noise),
					Timestamp: began.Add(time.Duration(batch*recordsPerBatch+i) * time.Second),
				}, failure.Promise())
			}
		}
		require.NoError(s, producer.Flush(s.Context()))
		require.NoError(s, failure.Err())
	}
	s.scatterCommits()
}

func (s *stage) scatterCommits() {
	s.commitAll(backlogGroups, func(int) (offsets kadm.Offsets) {
		for partition := range int32(backlogPartitions) {
			offsets.AddOffset("backlog", partition, rand.Int64N((batchesEach-1)*recordsPerBatch), -1)
		}
		return offsets
	})
}

// produceWhile sends each broker a record every 10 ms, whether or not the last was acknowledged, and returns the
// median, the 99th percentile and the longest of the waits for an acknowledgement.
func (s *stage) produceWhile(meanwhile func()) []string {
	producer := s.newClient(kgo.ProducerLinger(0))
	ctx, stop := context.WithCancel(s.Context())
	defer stop()
	var (
		waits   []time.Duration // promises run one at a time
		failure error
		sending errgroup.Group
	)
	sending.Go(func() error {
		for tick := time.Tick(10 * time.Millisecond); ctx.Err() == nil; <-tick {
			for partition := range int32(brokers) {
				sent := time.Now()
				producer.Produce(s.Context(), &kgo.Record{Topic: "beside", Partition: partition}, func(_ *kgo.Record, err error) {
					waits, failure = append(waits, time.Since(sent)), cmp.Or(failure, err)
				})
			}
		}
		return producer.Flush(s.Context())
	})
	meanwhile()
	stop()
	require.NoError(s, sending.Wait())
	require.NoError(s, failure)
	slices.Sort(waits)
	return []string{milliseconds(waits[len(waits)/2]), milliseconds(waits[len(waits)*99/100]), milliseconds(waits[len(waits)-1])}
}
