package sim

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/history"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/usual"
)

// BenchmarkSizing reports what the receiver holds at worst, with two reports and the status page's history. Every group
// commits each two minutes for three weeks, which fills its habits. Then all hang for a week, and the logs grow on.
// The sizing rule in docs/operations.md follows from these shapes.
func BenchmarkSizing(b *testing.B) {
	for _, shape := range []struct{ groups, topics, partitions int }{{1, 1, 100}, {10, 1, 10}, {1, 20, 1}, {20, 1, 1}} {
		b.Run(fmt.Sprintf("%d groups on %d topics of %d partitions", shape.groups, shape.topics, shape.partitions), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(heldAtWorst(shape.groups, shape.topics, shape.partitions))/1024, "held-KiB")
			}
		})
	}
}

func heldAtWorst(groups, topics, partitions int) int64 {
	const week, period = 7 * 24 * time.Hour, 2 * time.Minute
	c, receiver, graphs := NewCluster(), NewReceiver(Defaults(), Interval), history.New(Interval)
	var reports [2]*lag.Report
	for at := time.Duration(0); at < usual.Kept+week; at += Interval {
		c.Now = c.Now.Add(Interval)
		for i := range topics * partitions {
			p := lag.Partition{Topic: fmt.Sprint("topic-", i/partitions), Index: int32(i % partitions)}
			log := c.Log(p)
			if log.Append(5000+int64(at/Interval)*7919%1000, c.Now); at%time.Hour == 0 {
				log.Thin(c.Now.Monotonic, 0, 0)
			}
			for g := 0; g < groups && at < usual.Kept && at%period == 0; g++ {
				group := c.Group(fmt.Sprint("group-", g))
				if group.Commit(p, log.End-int64(g)); at == 0 {
					group.Assign("member", p)
				}
			}
		}
		reports = [2]*lag.Report{receiver.Scrape(c), reports[0]}
		graphs.Add(reports[0], c.Now, func(string) bool { return true })
	}
	with := liveHeap()
	runtime.KeepAlive(receiver)
	runtime.KeepAlive(graphs)
	runtime.KeepAlive(&reports)
	defer runtime.KeepAlive(c)
	return with - liveHeap()
}
