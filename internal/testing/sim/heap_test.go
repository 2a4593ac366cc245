package sim

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/replay"
)

// Every half hour a new group with a topic of its own replaces the oldest of four. All four also read a topic that
// outlives them, each at its own delay, where one more group is stuck all week.
func TestHeapIsFlatOverAWeekOfGroupsThatComeAndGo(t *testing.T) {
	const (
		interval = time.Minute
		turn     = 30 * time.Minute
		groups   = 4
	)
	r := rand.New(rand.NewPCG(1, 0))
	c, receiver := NewCluster(), NewReceiver(Defaults(), interval)
	shared := lag.Partition{Topic: "shared"}
	c.Log(shared).Batches = make([]replay.Batch, 0, 7*day/interval+1) // so that the model's own growth is not counted
	c.Group("stuck").Commit(shared, 0)
	name := func(n int) string { return fmt.Sprint("job-", n) }

	var heaps []int64
	for ; c.Now.Monotonic <= 7*day; c.Now = c.Now.Add(interval) {
		c.Log(shared).Append(1+r.Int64N(1000), c.Now)
		newest := int(c.Now.Monotonic / turn)
		delete(c.Groups, name(newest-groups))
		delete(c.Topics, name(newest-groups))
		for n := max(newest-groups+1, 0); n <= newest; n++ {
			own, group := lag.Partition{Topic: name(n)}, c.Group(name(n))
			log := c.Log(own)
			if r.IntN(3) == 0 { // a marker to inspect
				log.Begin()
				log.Append(10, c.Now)
				log.Finish(true, c.Now)
			}
			group.Commit(own, max(log.End-1, 0))
			group.Commit(shared, c.Log(shared).EndAt(c.Now.Monotonic-time.Duration(n%groups)*time.Hour))
			group.Members = []lag.Member{c.Member(name(n), own.Topic, shared.Topic)}
		}
		report := receiver.Scrape(c)
		if c.Now.Monotonic%day == 0 && c.Now.Monotonic > 0 {
			require.Len(t, report.Groups, groups+1)
			heaps = append(heaps, liveHeap())
		}
	}
	runtime.KeepAlive(receiver)
	runtime.KeepAlive(c)
	t.Logf("live heap at the end of each day: %v", heaps)
	// Six more days are 288 groups and 8,640 scrapes: 120 bytes kept of each group, or 4 of each scrape, would fail.
	require.Less(t, heaps[6]-heaps[0], int64(32<<10))
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only ages what sync.Pool holds
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
