package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestShards compares the memory that groups take, which is what a collector needs beyond one that watches none.
func TestShards(t *testing.T) {
	skipUnlessMeasuring(t)
	results := newTable(t, "partitions", "receiver", "lags", "peak RSS", "for groups", "x unsharded")
	for _, blocks := range []int{1, 10} {
		partitions := fmt.Sprint(blocks * topicsPerBlock * partitionsPerTopic)
		t.Run(partitions, func(t *testing.T) {
			f := &fleet{stage: newStage(t)}
			f.grow(blocks, 10*groupsPerBlock)
			f.advance(time.Now())
			_, idle := f.watch("group_match: ^$")
			whole, wholePeak := f.watch("")
			whole.requireWhole(t, f.commits())
			add := func(receiver string, out output, peak int) {
				results.add(partitions, receiver, fmt.Sprint(out.points[lagMetric]),
					fmt.Sprint(peak, " MiB"), fmt.Sprint(peak-idle, " MiB"), ratio(peak-idle, wholePeak-idle))
			}
			add("no groups", output{}, idle)
			add("unsharded", whole, wholePeak)

			const count = 3
			lags, sum := 0, 0.0
			for index := range count {
				out, peak := f.watch(fmt.Sprintf("shard: {index: %d, count: %d}", index, count))
				lags, sum = lags+out.points[lagMetric], sum+out.sums[lagMetric]
				add(fmt.Sprint("shard ", index), out, peak)
			}
			require.Equal(t, f.commits(), lags)
			require.Equal(t, whole.sums[lagMetric], sum)
		})
	}
}

// watch returns the last of some scrapes by a receiver with the settings, and its peak memory.
func (f *fleet) watch(settings string) (last output, peakMiB int) {
	const scrapes = 4
	collector := f.startCollector(ours, "--config", "yaml:receivers: {kafka_lag: {"+settings+"}}")
	defer collector.stop()
	var decode func() output
	for range scrapes {
		_, decode = collector.await()
	}
	return decode(), collector.peakMiB()
}
