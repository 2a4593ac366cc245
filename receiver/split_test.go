package receiver

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/series"
)

func testEmitter() *emitter {
	return newEmitter(receivertest.NewNopSettings(metadata.Type), Settings{
		Alias: "test", Metrics: metadata.NewDefaultMetricsBuilderConfig(), Clock: func() lag.Moment { return lag.Moment{} },
	})
}

// healthyGroups each read 5 topics of 10 partitions.
func healthyGroups(from, to int) *series.Scrape {
	report := &lag.Report{Up: true}
	for g := from; g < to; g++ {
		group := lag.GroupReport{Name: fmt.Sprint("group-", g), State: lag.Stable, Protocol: lag.Classic}
		for t := range 5 {
			var partitions []lag.PartitionLag
			for i := range int32(10) {
				partitions = append(partitions, lag.PartitionLag{
					Index: i, Backlog: lag.Known(lag.Backlog{Unread: 5}), TimeLag: lag.Known(time.Second), DrainTime: lag.Known(time.Second), Status: lag.OK,
				})
			}
			group.Topics = append(group.Topics, lag.GroupTopic{Name: fmt.Sprint("topic-", t), Partitions: lag.Pack(partitions...)})
		}
		report.Groups = append(report.Groups, group)
	}
	return &series.Scrape{Report: report}
}

// A backend has the series that it was sent and that have not ended, each with its group.
type backend map[string]string

func (b backend) take(batch pmetric.Metrics) backend {
	for _, metric := range batch.ResourceMetrics().At(0).ScopeMetrics().At(0).Metrics().All() {
		for _, point := range series.PointsOf(metric).All() {
			attributes := point.Attributes().AsRaw()
			name := fmt.Sprint(metric.Name(), attributes)
			if b[name] = fmt.Sprint(attributes["group"]); point.Flags().NoRecordedValue() {
				delete(b, name)
			}
		}
	}
	return b
}

func TestASplitScrapeHasTheSameSeriesInBatchesOfWholeGroups(t *testing.T) {
	scrape, got, batchOf, batches := healthyGroups(0, 40), backend{}, map[string]int{}, 0
	send := func(batch pmetric.Metrics, _ float64) error {
		batches++
		require.LessOrEqual(t, batch.DataPointCount(), 2500)
		got.take(batch)
		for _, group := range (backend{}).take(batch) {
			require.Contains(t, []int{0, batches}, batchOf[group], group)
			batchOf[group] = batches
		}
		return nil
	}
	require.NoError(t, send(testEmitter().emit(scrape, time.Now(), send), 1))
	require.Greater(t, batches, 2)
	require.Equal(t, backend{}.take(testEmitter().emit(scrape, time.Now(), nil)), got)
}

func TestNoSeriesOutlivesAScrapeThatWasPartlyRefused(t *testing.T) {
	e, got := testEmitter(), backend{}
	offer := func(scrape *series.Scrape, room int) (batches int) {
		send := func(batch pmetric.Metrics, _ float64) error {
			if batches++; batches > room {
				return errors.New("the queue is full")
			}
			got.take(batch)
			return nil
		}
		e.delivered(send(e.emit(scrape, time.Now(), send), 1))
		return batches
	}
	offer(healthyGroups(0, 40), 100)
	offer(healthyGroups(30, 70), 2)
	require.Equal(t, 1, offer(healthyGroups(60, 100), 0), "after a refusal a scrape is whole")
	offer(healthyGroups(90, 130), 100)
	require.Equal(t, backend{}.take(testEmitter().emit(healthyGroups(90, 130), time.Now(), nil)), got)
	require.Greater(t, offer(healthyGroups(90, 130), 100), 1)
	require.Len(t, e.groups, 40)
}
