package tracker

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
)

func TestOnlyAPartitionInTroubleHasRoomForIt(t *testing.T) {
	assert.LessOrEqual(t, int(reflect.TypeFor[Partition]().Size()), 200, "there may be a million")

	c := newCluster(lag.Selection{Default: lag.Policy{DelayTarget: 4 * interval, StallAfter: 12 * interval}})
	end := int64(0)
	scrapeWith := func(commit func() int64) Row {
		end += 100
		c.topics["t"], c.groups["g"] = ends(end), group(byTopic{"t": {commit()}}, member("a", "t", 0))
		return c.first(t)
	}
	shares := func(scrapes int, commit func() int64) (shared bool) {
		for range scrapes {
			shared = scrapeWith(commit).Trouble == &noTrouble
		}
		return shared
	}
	prompt := func() int64 { return end - 3 }
	assert.True(t, shares(3, prompt))
	assert.False(t, shares(20, func() int64 { return 297 }), "stuck")
	assert.True(t, shares(1, prompt))
	assert.False(t, shares(1, func() int64 { return 5 }), "rewound")
	assert.True(t, shares(20, prompt))
}

func TestNothingWritesToTheSharedTrouble(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, uncommitted := range []lag.NoCommit{lag.FromLatest, lag.Ignore} {
		c := newCluster(lag.Selection{Default: lag.Policy{DelayTarget: interval, StallAfter: 3 * interval, Uncommitted: uncommitted}})
		for scrape := range int64(2000) {
			end := 10*scrape + r.Int64N(15)
			c.down, c.topics["t"] = r.IntN(10) == 0, append(span(end-r.Int64N(end+1), end), ends(end, end)[:r.IntN(3)]...)
			c.groups["g"] = group(byTopic{"t": []int64{max(end+5-r.Int64N(50), 0), end}[:r.IntN(3)]}, []lag.Member{member("a", "t", 0)}[:r.IntN(2)]...)
			if c.scrape(); r.IntN(20) == 0 {
				for g := range c.tracker.Save() {
					c.tracker.Restore(g, c.tracker.now.Wall, c.tracker.now.Wall)
				}
			}
			require.Zero(t, noTrouble)
		}
	}
}
