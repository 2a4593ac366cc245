package tracker

import (
	"fmt"
	"slices"
	"testing"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// BenchmarkTrack goes from the brokers' answers to backlogs and rates. Each group reads 5 topics of 10 partitions.
func BenchmarkTrack(b *testing.B) {
	for _, commits := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(commits, " commits"), func(b *testing.B) {
			c := newCluster(lag.Selection{MaxPartitions: commits})
			for g := range commits / 50 {
				reads := byTopic{}
				for t := range 5 {
					topic := fmt.Sprint("topic-", (5*g+t)%(commits/100))
					c.topics[topic], reads[topic] = ends(slices.Repeat([]int64{100}, 10)...), slices.Repeat([]int64{90}, 10)
				}
				c.groups[fmt.Sprint("group-", g)] = group(reads)
			}
			for b.Loop() {
				c.scrape()
			}
		})
	}
}
