package sim

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

// BenchmarkScrape runs the engine once its histories have filled, and reports what it holds for each commit, with
// one report. Groups of two members read 5 topics of 10 partitions, ten to a topic, and one commit in ten is stuck.
func BenchmarkScrape(b *testing.B) {
	const interval, topics, partitions = 15 * time.Second, 5, 10
	for _, commits := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(commits, " commits"), func(b *testing.B) {
			c, receiver, r := NewCluster(), NewReceiver(Defaults(), interval), rand.New(rand.NewPCG(1, 0))
			type reader struct {
				*Group
				lag.Partition
			}
			var moving []reader
			for i := range commits {
				group, topic := i/(topics*partitions), i/partitions%(commits/100)
				at := reader{c.Group(fmt.Sprint("group-", group)), lag.Partition{Topic: fmt.Sprint("topic-", topic), Index: int32(i % partitions)}}
				c.Log(at.Partition).Append(1, c.Now)
				at.Assign(fmt.Sprint("member-", i%2), at.Partition)
				if at.Commit(at.Partition, 0); r.IntN(10) > 0 {
					moving = append(moving, at)
				}
			}
			advance := func() {
				c.Now = c.Now.Add(interval)
				for i := range commits / 10 {
					c.Log(lag.Partition{Topic: fmt.Sprint("topic-", i/partitions), Index: int32(i % partitions)}).Append(10, c.Now)
				}
				for _, at := range moving {
					at.Commit(at.Partition, c.Log(at.Partition).End-r.Int64N(6))
				}
			}
			var report *lag.Report
			for range 24 {
				advance()
				report = receiver.Scrape(c)
			}
			for b.Loop() {
				b.StopTimer()
				advance()
				b.StartTimer()
				report = receiver.Scrape(c)
			}
			with := liveHeap()
			runtime.KeepAlive(receiver)
			runtime.KeepAlive(report)
			b.ReportMetric(float64(with-liveHeap())/float64(commits), "held-B/commit")
			runtime.KeepAlive(c)
		})
	}
}
