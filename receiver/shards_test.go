package receiver_test

import (
	"fmt"
	"maps"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/lag"
	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const shardCount = 3

func (s *stage) shard(index int) *stage {
	shard := s.anotherReceiver()
	shard.settings.Selection.Shard = lag.Shard{Index: index, Count: shardCount}
	return shard
}

// groupOfShard returns a name that hashes to the shard.
func (s *stage) groupOfShard(stem string, index int) string {
	for i := 0; ; i++ {
		if name := fmt.Sprint(stem, i); (lag.Shard{Index: index, Count: shardCount}).Has(s.prefix + name) {
			return name
		}
	}
}

// ofGroups returns every live series that has a group.
func (r reading) ofGroups() map[string]float64 {
	all := map[string]float64{}
	eachPoint(r.metrics, func(name string, point pmetric.NumberDataPoint) {
		if _, ok := point.Attributes().Get("group"); ok && !point.Flags().NoRecordedValue() {
			all[fmt.Sprint(name, point.Attributes().AsRaw())] = point.DoubleValue() + float64(point.IntValue())
		}
	})
	return all
}

func TestThreeShardsTogetherAreOneReceiver(t *testing.T) {
	whole := newStage(t)
	whole.topic("orders", 0, 1)
	whole.fill("orders", 100, 100)
	for i := range 12 {
		whole.commit(whole.groupOfShard(fmt.Sprintf("g%d-", i), i%shardCount), "orders", int64(i), 100)
	}
	whole.expect("never-started", "orders")
	shards := []*stage{whole.shard(0), whole.shard(1), whole.shard(2)}

	for range 2 { // the second has rates and verdicts
		want := whole.scrape()
		together, seen := map[string]float64{}, 0.0
		for _, shard := range shards {
			r := shard.scrape()
			for series := range r.ofGroups() {
				require.NotContains(t, together, series)
			}
			maps.Copy(together, r.ofGroups())
			seen += r.value("kafka.lag.scrape.groups", "")
		}
		require.Len(t, want.live["lag_sum"], 13)
		require.Equal(t, want.ofGroups(), together)
		require.Equal(t, want.value("kafka.lag.scrape.groups", ""), seen)
		whole.clock.pass(stallAfter)
	}
}

func TestOnlySeriesThatShardsShareNameTheShard(t *testing.T) {
	whole := newStage(t)
	whole.topic("orders", 0)
	whole.fill("orders", 10)
	group := whole.groupOfShard("g", 2)
	whole.commit(group, "orders", 4)
	shard := whole.shard(2)
	check := func(r reading) {
		eachPoint(r.metrics, func(name string, point pmetric.NumberDataPoint) {
			attributes := point.Attributes().AsRaw()
			if attributes["group"] == nil {
				assert.Equal(t, int64(2), attributes["shard"], name)
			} else {
				assert.NotContains(t, attributes, "shard", name)
			}
		})
	}
	check(shard.scrape())
	eachPoint(whole.scrape().metrics, func(name string, point pmetric.NumberDataPoint) {
		assert.NotContains(t, point.Attributes().AsRaw(), "shard", name)
	})

	whole.cluster.DeleteGroup(t, whole.prefix+group)
	r := shard.after(interval)
	require.Contains(t, r.ended, "kafka.topic.idle_time")
	check(r)
}

func TestAShardAsksOnlyAboutItsOwnGroupsAndTheirTopics(t *testing.T) {
	t.Parallel()
	s := newFakeStage(t, "the requests are read in the broker")
	mine, theirs := s.groupOfShard("g", 0), s.groupOfShard("g", 1)
	for _, group := range []string{mine, theirs} {
		s.topic("of-"+group, 0)
		s.fill("of-"+group, 10)
		s.commit(group, "of-"+group, 4)
	}
	s.expect(s.groupOfShard("named", 2), "typo")

	var mu sync.Mutex
	var asked []byte
	s.fake.Intercept(func(x kafkatest.Exchange) {
		mu.Lock()
		defer mu.Unlock()
		asked = x.Request.AppendTo(asked)
	})
	shard := s.shard(0)
	shard.scrape()
	shard.after(interval).has("lag", values{mine + "/of-" + mine + "/0": 6})

	mu.Lock()
	defer mu.Unlock()
	assert.Contains(t, string(asked), s.prefix+mine)
	assert.Contains(t, string(asked), s.prefix+"of-"+mine)
	for _, name := range []string{theirs, "of-" + theirs, "named", "typo"} {
		assert.NotContains(t, string(asked), s.prefix+name)
	}
}
