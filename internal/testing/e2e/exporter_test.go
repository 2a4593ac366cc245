package e2e

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

const lagSeries = "kafka_consumer_group_lag"

func TestLagPlusLostIsWhatKafkasOwnToolPrints(t *testing.T) {
	t.Parallel()
	prefix := kafkatest.Prefix()
	topic, live, gone := prefix+"orders", prefix+"live", prefix+"gone"
	kafka.CreateTopic(t, topic, 0, 0, 0)
	for p := range int32(3) {
		kafka.Produce(t, topic, p, kafkatest.Records{Count: 100 * int(p+1)})
	}
	kafka.Join(t, kafkatest.Classic, live, topic).Commit(t, topic, 70, 200, 1)
	kafka.Commit(t, gone, topic, 10, 20, 30)
	kafka.DeleteRecords(t, topic, 0, 60)
	c := startCollector(t, "prometheus.yaml", kafka.Addrs(), watching(prefix))

	table := kafkatest.Java(t, kafkatest.ConsumerGroupsTool(), "--bootstrap-server", kafka.Addrs()[0],
		"--describe", "--group", live, "--group", gone, "--timeout", strconv.FormatInt(kafkatest.Patience.Milliseconds(), 10))
	printed := map[string]string{}
	for line := range strings.Lines(table) {
		// GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG ...
		if cells := strings.Fields(line); len(cells) > 5 && cells[1] == topic {
			printed[cells[0]+"/"+cells[2]] = cells[5]
		}
	}
	require.Len(t, printed, 6, table)

	page := c.metrics.await(t, func(s samples) error {
		return errors.Join(
			s.has("kafka_consumer_group_lost", labels{"group": gone}, 50),
			s.has("kafka_consumer_group_lag_sum", labels{"group": gone}, 40+180+270),
			s.has("kafka_consumer_group_lag_sum", labels{"group": live}, 30+0+299))
	})
	served := map[string]string{}
	for _, lag := range page.of(lagSeries, nil) {
		for _, lost := range page.of("kafka_consumer_group_lost", lag.labels) {
			lag.value += lost.value
		}
		served[lag.labels["group"]+"/"+lag.labels["partition"]] = fmt.Sprint(lag.value)
	}
	assert.Equal(t, printed, served)
}

func TestSeriesHaveNoLabelsButOurs(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)

	page := startCollector(t, "prometheus.yaml", kafka.Addrs(), watching(name)).metrics.awaitValue(t, lagSeries, nil, 7)

	assert.Equal(t, labels{"kafka_cluster_alias": "kafka_lag", "group": name, "topic": name, "partition": "0"}, page.of(lagSeries, nil)[0].labels)
}

func TestPerTopicConfigHasNoSeriesByPartitionAndStillShowsTrouble(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)

	page := startCollector(t, "per-topic.yaml", kafka.Addrs(), watching(name)).metrics.await(t, func(s samples) error {
		return errors.Join(
			s.has("kafka_consumer_group_lag_sum", nil, 7),
			s.has("kafka_consumer_group_partitions", labels{"status": "stopped"}, 1))
	})

	assert.Len(t, page.of("kafka_consumer_group_time_lag_max_seconds", nil), 1)
	for _, s := range page {
		assert.NotContains(t, s.labels, "partition", s.name)
	}
}

func TestFilterKeepsItsGroupsAndTheReceiversHealth(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	kept, dropped := "payments-"+name, name+"payments-"
	stageLag(t, kept, name, 7)
	kafka.Commit(t, dropped, name, 1)

	page := startCollector(t, "filter.yaml", kafka.Addrs(), watching(name)).metrics.await(t, func(s samples) error {
		return errors.Join(s.has(lagSeries, labels{"group": kept}, 7), s.has("kafka_lag_up", nil, 1), s.has("kafka_lag_scrape_groups", nil, 2))
	})

	assert.Empty(t, page.of("", labels{"group": dropped}))
}

func TestDeletedGroupIsGoneAtTheNextScrape(t *testing.T) {
	t.Parallel()
	prefix := kafkatest.Prefix()
	deleted, later := prefix+"deleted", prefix+"later"
	stageLag(t, deleted, prefix, 7)
	c := startCollector(t, "prometheus.yaml", kafka.Addrs(), watching(prefix))
	c.metrics.awaitValue(t, "kafka_consumer_group_status", labels{"group": deleted, "status": "stopped"}, 1)

	// The first scrape that sees the later group is one that began after the deletion.
	kafka.DeleteGroup(t, deleted)
	kafka.Commit(t, later, prefix, 1)
	c.metrics.awaitValue(t, lagSeries, labels{"group": later}, 99)

	// Read again, since the exporter may have been halfway through that scrape's points.
	page, err := c.metrics(t.Context())
	require.NoError(t, err)
	assert.Empty(t, page.of("", labels{"group": deleted}))
}

func TestTwoClustersWithTheSameNamesAreDistinctSeries(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	other := startFake(t, kfake.SeedTopics(1, name))
	client := connect(t, other)
	require.NoError(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: name}, &kgo.Record{Topic: name}).FirstErr())
	commitZero(t, client, name, name, 1)

	c := startCollector(t, "prometheus.yaml", kafka.Addrs(), fmt.Sprintf(`
receivers:
  kafka_lag: {collection_interval: 1s, group_match: %s}
  kafka_lag/other: {collection_interval: 1s, brokers: [%q]}
service: {pipelines: {metrics: {receivers: [kafka_lag, kafka_lag/other]}}}`, name, other.ListenAddrs()[0]))

	c.metrics.await(t, func(s samples) error {
		var errs []error
		for cluster, lag := range map[string]float64{"kafka_lag": 7, "kafka_lag/other": 2} {
			errs = append(errs,
				s.has(lagSeries, labels{"kafka_cluster_alias": cluster, "group": name, "topic": name, "partition": "0"}, lag),
				s.has("kafka_lag_up", labels{"kafka_cluster_alias": cluster}, 1))
		}
		return errors.Join(errs...)
	})
}
