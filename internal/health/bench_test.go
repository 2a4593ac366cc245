package health

import (
	"fmt"
	"testing"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// BenchmarkJudge has groups of 50 partitions, all of which move in every scrape.
func BenchmarkJudge(b *testing.B) {
	for _, commits := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(commits, " commits"), func(b *testing.B) {
			policy := lag.Policy{DelayTarget: time.Minute, StallAfter: 3 * time.Minute}
			report := &lag.Report{}
			for g := range commits / 50 {
				report.Groups = append(report.Groups, lag.GroupReport{
					Name: fmt.Sprint("group-", g), Policy: policy, Topics: []lag.GroupTopic{{Name: "topic", Partitions: make([]lag.PartitionLag, 50)}},
				})
			}
			monitor := NewMonitor(15*time.Second, policy.StallAfter)
			for scrape := int64(0); b.Loop(); scrape++ {
				for row := range report.Rows() {
					row.Commit, row.Backlog = lag.Known(100*scrape), lag.Known(lag.Backlog{Unread: 5, End: 100*scrape + 5})
				}
				monitor.Judge(time.Duration(scrape)*15*time.Second, report)
			}
		})
	}
}
