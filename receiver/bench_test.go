package receiver

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/metadata"
)

// BenchmarkEmit turns a report of healthy groups, each with 5 topics of 10 partitions, into points.
func BenchmarkEmit(b *testing.B) {
	healthy := lag.PartitionLag{
		Backlog: lag.Known(lag.Backlog{Unread: 5}), TimeLag: lag.Known(time.Second), DrainTime: lag.Known(time.Second), Status: lag.OK,
	}
	for _, commits := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(commits, " commits"), func(b *testing.B) {
			report := &lag.Report{Up: true}
			for g := range commits / 50 {
				group := lag.GroupReport{Name: fmt.Sprint("group-", g), State: lag.Stable, Protocol: lag.Classic}
				for t := range 5 {
					group.Topics = append(group.Topics, lag.GroupTopic{Name: fmt.Sprint("topic-", t), Partitions: slices.Repeat([]lag.PartitionLag{healthy}, 10)})
				}
				report.Groups = append(report.Groups, group)
			}
			e := newEmitter(receivertest.NewNopSettings(metadata.Type), Settings{
				Alias: "bench", Metrics: metadata.NewDefaultMetricsBuilderConfig(), Clock: func() lag.Moment { return lag.Moment{} },
			})
			for b.Loop() {
				e.emit(report, time.Now(), time.Second)
			}
		})
	}
}
