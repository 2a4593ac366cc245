package e2e

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

func TestEachGroupIsOnOneShardAndTheOthersSayWhich(t *testing.T) {
	t.Parallel()
	const groups, count = 12, 3
	prefix := kafkatest.Prefix()
	stageLag(t, prefix+"0", prefix, 0)
	for lag := int64(1); lag < groups; lag++ {
		kafka.Commit(t, fmt.Sprint(prefix, lag), prefix, 100-lag)
	}

	var sites []string
	var reported []samples
	for index := range count {
		sites = append(sites, freeAddr())
		c := startCollector(t, "prometheus.yaml", kafka.Addrs(), fmt.Sprintf(
			"receivers: {kafka_lag: {collection_interval: 1s, group_match: %s, shard: {index: '${env:SHARD_INDEX}', count: %d}, http: {endpoint: %q}}}",
			prefix, count, sites[index]), fmt.Sprint("SHARD_INDEX=", index))
		reported = append(reported, c.metrics.await(t, func(page samples) error {
			return errors.Join(page.has("kafka_lag_up", labels{"shard": strconv.Itoa(index)}, 1), page.has("kafka_lag_scrape_errors", labels{"reason": "timeout"}, 0))
		}))
	}

	for lag := range groups {
		group := fmt.Sprint(prefix, lag)
		owner := slices.IndexFunc(reported, func(page samples) bool { return page.has(lagSeries, labels{"group": group}, float64(lag)) == nil })
		require.NotEqual(t, -1, owner, "no shard has %s", group)
		for index, site := range sites {
			_, err := kafkatest.Get(t.Context(), "http://"+site+"/api/v1/groups/"+group)
			if index == owner {
				assert.NoError(t, err)
				continue
			}
			assert.Empty(t, reported[index].of("", labels{"group": group}))
			assert.ErrorContains(t, err, "404")
			assert.ErrorContains(t, err, fmt.Sprintf(`"shard":%d`, owner))
		}
	}
}
