package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const lagMetric = "kafka.consumer_group.lag"

func TestPointsArriveOverOTLP(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	for protocol, serve := range map[string]func(*backend, *testing.T) []string{"gRPC": (*backend).serveGRPC, "HTTP": (*backend).serveHTTP} {
		t.Run(protocol, func(t *testing.T) {
			b := &backend{}
			startCollector(t, "otlp.yaml", kafka.Addrs(), watching(name), serve(b, t)...)

			got := b.awaitLags(t, 1)[0]

			assert.Equal(t, sample{lagMetric, labels{"kafka.cluster.alias": "kafka_lag", "group": name, "topic": name, "partition": "0"}, 7}, got)
		})
	}
}

func TestEventsArriveAndABackendWithoutLogsLosesNoMetrics(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	config := fmt.Sprintf("receivers: {kafka_lag: {collection_interval: 500ms, group_match: %s, groups: [{name: %[1]s, stall_after: 1s}]}}", name)
	with, without := &backend{logs: &logBackend{}}, &backend{}
	startCollector(t, "otlp.yaml", kafka.Addrs(), config, with.serveGRPC(t)...)
	refused := startCollector(t, "otlp.yaml", kafka.Addrs(), config, without.serveGRPC(t)...)

	source(with.logs.all).awaitValue(t, "kafka.consumer_group.incident.opened", labels{"service": "kafka-lag"}, 1)

	awaitText(t, refused.log, "Unimplemented", 1)
	kafka.Commit(t, name, name, 100)
	source(without.latest).awaitValue(t, lagMetric, nil, 0)
	require.Zero(t, refused.stop(), "exit code")
	assert.NotContains(t, refused.output(t), "Will retry")
	assert.Equal(t, "kafka-lag", without.service)
}

func TestScrapeAboveTheGRPCLimitArrivesWhole(t *testing.T) {
	t.Parallel()
	const groups, partitions, limit = 30, 1000, 4 << 20
	fake := startFake(t, kfake.SeedTopics(partitions, "orders"))
	client := connect(t, fake)
	for g := range groups {
		commitZero(t, client, fmt.Sprint("group-", g), "orders", partitions)
	}
	b := &backend{}
	// There is one scrape, so that a later one cannot make up for a dropped batch.
	c := startCollector(t, "otlp.yaml", fake.ListenAddrs(), "receivers: {kafka_lag: {collection_interval: 1h, stall_after: 3h}}", b.serveGRPC(t)...)

	b.awaitLags(t, groups*partitions)
	require.Zero(t, c.stop(), "exit code")

	pairs := map[[2]string]bool{}
	for _, lag := range b.points.of(lagMetric, nil) {
		pairs[[2]string{lag.labels["group"], lag.labels["partition"]}] = true
	}
	assert.Equal(t, groups*partitions, len(pairs))
	assert.Equal(t, groups*partitions, len(b.points.of("kafka.consumer_group.time_lag", nil)))
	assert.NoError(t, b.points.has("kafka.lag.up", nil, 1))
	assert.Greater(t, b.bytes, limit)
	assert.LessOrEqual(t, slices.Max(b.batches), 2500)
}

func TestAGroupWithAVeryLongNameCostsNoOtherItsPoints(t *testing.T) {
	t.Parallel()
	const partitions = 1000
	topic := strings.Repeat("t", 249)
	fake := startFake(t, kfake.SeedTopics(partitions, topic))
	client := connect(t, fake)
	for _, group := range []string{"billing", strings.Repeat("g", 30_000), strings.Repeat("g", 30_001), strings.Repeat("g", 30_002)} {
		commitZero(t, client, group, topic, partitions)
	}
	b := &backend{}
	startCollector(t, "otlp.yaml", fake.ListenAddrs(), "receivers: {kafka_lag: {collection_interval: 1h}}", b.serveGRPC(t)...)

	lags := b.awaitLags(t, 4*partitions)

	assert.Len(t, lags.fold("group", add), 4)
	assert.Len(t, lags.of("", labels{"group": "billing"}), partitions)
}

// The outage is many times the first pause between retries, and in one case outlasts the queue too.
func TestAfterAnOutagePointsArriveInOrderAndEndedSeriesEnd(t *testing.T) {
	t.Parallel()
	for name, queue := range map[string]string{"all is queued": "{}", "the queue fills": "{queue_size: 200}"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			group, page := kafkatest.Prefix(), freeAddr()
			stageLag(t, group, group, 7)
			b := &backend{}
			c := startCollector(t, "otlp.yaml", kafka.Addrs(), fmt.Sprintf(`
receivers: {kafka_lag: {collection_interval: 500ms, stall_after: 1s, group_match: %s, http: {endpoint: %q}}}
exporters: {otlp_grpc: {sending_queue: %s, retry_on_failure: {initial_interval: 100ms, max_interval: 1s}}}`, group, page, queue), b.serveGRPC(t)...)
			stopped := labels{"group": group, "status": "stopped"}
			source(b.latest).awaitValue(t, "kafka.consumer_group.status", stopped, 1)

			b.away.Store(true)
			awaitText(t, c.log, "Will retry", 8)
			if queue != "{}" {
				awaitText(t, c.log, "sending queue is full", 1)
			}
			kafka.Commit(t, group, group, 100)
			awaitPage(t, "http://"+page+"/api/v1/groups", `"lag_sum":0`)
			b.away.Store(false)

			now := source(b.latest).awaitValue(t, lagMetric, labels{"group": group}, 0)
			assert.NoError(t, now.lacks("kafka.consumer_group.status", stopped))
			require.Zero(t, c.stop(), "exit code")
			assert.Zero(t, b.outOfOrder)
		})
	}
}

func awaitText(t *testing.T, file, words string, times int) {
	t.Helper()
	kafkatest.Await(t, func(context.Context) error {
		if n := strings.Count(readFile(t, file), words); n < times {
			return fmt.Errorf("%q is there %d of %d times", words, n, times)
		}
		return nil
	})
}

func awaitPage(t *testing.T, url, words string) (page []byte) {
	t.Helper()
	kafkatest.Await(t, func(ctx context.Context) (err error) {
		if page, err = kafkatest.Get(ctx, url); err == nil && !strings.Contains(string(page), words) {
			err = fmt.Errorf("no %s in %s", words, page)
		}
		return err
	})
	return page
}
