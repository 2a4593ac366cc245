package e2e

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kafkalagreceiver/kafkalagreceiver/internal/testing/kafkatest"
)

// copied matches the names that the configs for other monitors add.
var copied = regexp.MustCompile(`^kafka_(consumergroup_|topic_partition|partition_(latest|earliest)_)`)

// withOffsets is the metrics block that each receiver behind those configs needs.
const withOffsets = "{kafka.consumer_group.offset: {enabled: true}, kafka.partition.current_offset: {enabled: true}, kafka.partition.oldest_offset: {enabled: true}}"

// lines prints samples with all their labels, and without the prefix of their test.
func (s samples) lines(prefix string, keep func(name string) bool) (lines []string) {
	for _, one := range s {
		if !keep(one.name) {
			continue
		}
		words := []string{one.name}
		for _, key := range slices.Sorted(maps.Keys(one.labels)) {
			words = append(words, key+"="+strings.TrimPrefix(one.labels[key], prefix))
		}
		lines = append(lines, fmt.Sprint(strings.Join(words, " "), " ", one.value))
	}
	slices.Sort(lines)
	return lines
}

func sameLines(want, have []string) error {
	if !slices.Equal(want, have) {
		return fmt.Errorf("want\n%s\nhave\n%s", strings.Join(want, "\n"), strings.Join(have, "\n"))
	}
	return nil
}

// awaitCopies waits until the copied counts are exactly the lines of want. Times vary, so they are left out.
func awaitCopies(t *testing.T, c journal, prefix, want string) {
	t.Helper()
	wanted := slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(want), "\n")))
	c.metrics.await(t, func(s samples) error {
		have := s.lines(prefix, func(name string) bool {
			return copied.MatchString(name) && !strings.HasSuffix(name, "_seconds") && !strings.HasSuffix(name, "_ms")
		})
		return sameLines(wanted, have)
	})
}

// stageShop gives billing two topics and a member, and audit one of those topics with a partition that it never committed.
// Orders are an hour old, and refunds two.
func stageShop(t *testing.T) (prefix string) {
	t.Helper()
	prefix = kafkatest.Prefix()
	orders, refunds := prefix+"orders", prefix+"refunds"
	kafka.CreateTopic(t, orders, 0, 0)
	kafka.CreateTopic(t, refunds, 0)
	for p := range int32(2) {
		kafka.Produce(t, orders, p, kafkatest.Records{Count: 100, At: time.Now().Add(-time.Hour)})
	}
	kafka.Produce(t, refunds, 0, kafkatest.Records{Count: 500, At: time.Now().Add(-2 * time.Hour)})
	kafka.DeleteRecords(t, refunds, 0, 50)
	kafka.Commit(t, prefix+"billing", refunds, 200)
	kafka.Join(t, kafkatest.Classic, prefix+"billing", orders).Commit(t, orders, 90, 70)
	kafka.Commit(t, prefix+"audit", orders, 95)
	return prefix
}

// shrinkShop ends some of the points behind each aggregate, and all of those behind others.
func shrinkShop(t *testing.T, prefix string) {
	t.Helper()
	kafka.DeleteGroup(t, prefix+"audit")
	kafka.DeleteTopic(t, prefix+"refunds")
}

func TestKafkaExportersSeriesAreServedAndEnd(t *testing.T) {
	t.Parallel()
	prefix := stageShop(t)
	c := startJournal(t, "kafka-exporter.yaml", prefix)
	const staying = `
kafka_consumergroup_lag consumergroup=billing kafka_cluster_alias=kafka_lag partition=0 topic=orders 10
kafka_consumergroup_lag consumergroup=billing kafka_cluster_alias=kafka_lag partition=1 topic=orders 30
kafka_consumergroup_lag_sum consumergroup=billing kafka_cluster_alias=kafka_lag topic=orders 40
kafka_consumergroup_current_offset consumergroup=billing kafka_cluster_alias=kafka_lag partition=0 topic=orders 90
kafka_consumergroup_current_offset consumergroup=billing kafka_cluster_alias=kafka_lag partition=1 topic=orders 70
kafka_consumergroup_current_offset_sum consumergroup=billing kafka_cluster_alias=kafka_lag topic=orders 160
kafka_consumergroup_members consumergroup=billing kafka_cluster_alias=kafka_lag 1
kafka_topic_partition_current_offset kafka_cluster_alias=kafka_lag partition=0 topic=orders 100
kafka_topic_partition_current_offset kafka_cluster_alias=kafka_lag partition=1 topic=orders 100
kafka_topic_partition_oldest_offset kafka_cluster_alias=kafka_lag partition=0 topic=orders 0
kafka_topic_partition_oldest_offset kafka_cluster_alias=kafka_lag partition=1 topic=orders 0
kafka_topic_partitions kafka_cluster_alias=kafka_lag topic=orders 2`

	awaitCopies(t, c, prefix, staying+`
kafka_consumergroup_lag consumergroup=billing kafka_cluster_alias=kafka_lag partition=0 topic=refunds 300
kafka_consumergroup_lag_sum consumergroup=billing kafka_cluster_alias=kafka_lag topic=refunds 300
kafka_consumergroup_current_offset consumergroup=billing kafka_cluster_alias=kafka_lag partition=0 topic=refunds 200
kafka_consumergroup_current_offset_sum consumergroup=billing kafka_cluster_alias=kafka_lag topic=refunds 200
kafka_topic_partition_current_offset kafka_cluster_alias=kafka_lag partition=0 topic=refunds 500
kafka_topic_partition_oldest_offset kafka_cluster_alias=kafka_lag partition=0 topic=refunds 50
kafka_topic_partitions kafka_cluster_alias=kafka_lag topic=refunds 1
kafka_consumergroup_lag consumergroup=audit kafka_cluster_alias=kafka_lag partition=0 topic=orders 5
kafka_consumergroup_lag consumergroup=audit kafka_cluster_alias=kafka_lag partition=1 topic=orders 100
kafka_consumergroup_lag_sum consumergroup=audit kafka_cluster_alias=kafka_lag topic=orders 105
kafka_consumergroup_current_offset consumergroup=audit kafka_cluster_alias=kafka_lag partition=0 topic=orders 95
kafka_consumergroup_current_offset_sum consumergroup=audit kafka_cluster_alias=kafka_lag topic=orders 95
kafka_consumergroup_members consumergroup=audit kafka_cluster_alias=kafka_lag 0`)

	shrinkShop(t, prefix)
	awaitCopies(t, c, prefix, staying)

	for _, scrape := range c.scrapes(t) {
		assert.NoError(t, scrape.has("kafka_topic_partitions", labels{"topic": prefix + "orders"}, 2))
		if scrape.whole() {
			assertFolded(t, scrape, "kafka_consumergroup_current_offset_sum", "kafka.consumer_group.offset", "topic", add)
		}
	}
}

func TestKafkaLagExportersSeriesAreServedAndEnd(t *testing.T) {
	t.Parallel()
	prefix := stageShop(t)
	c := startJournal(t, "kafka-lag-exporter.yaml", prefix)
	const staying = `
kafka_consumergroup_group_lag cluster_name=kafka_lag group=billing partition=0 topic=orders 10
kafka_consumergroup_group_lag cluster_name=kafka_lag group=billing partition=1 topic=orders 30
kafka_consumergroup_group_offset cluster_name=kafka_lag group=billing partition=0 topic=orders 90
kafka_consumergroup_group_offset cluster_name=kafka_lag group=billing partition=1 topic=orders 70
kafka_consumergroup_group_topic_sum_lag cluster_name=kafka_lag group=billing topic=orders 40
kafka_partition_latest_offset cluster_name=kafka_lag partition=0 topic=orders 100
kafka_partition_latest_offset cluster_name=kafka_lag partition=1 topic=orders 100
kafka_partition_earliest_offset cluster_name=kafka_lag partition=0 topic=orders 0
kafka_partition_earliest_offset cluster_name=kafka_lag partition=1 topic=orders 0`
	billing := labels{"cluster_name": "kafka_lag", "group": prefix + "billing"}
	awaitAge := func(name string, with labels, age time.Duration) {
		c.metrics.await(t, func(s samples) error {
			if found := s.of(name, with); len(found) != 1 || !maps.Equal(found[0].labels, with) || (time.Duration(found[0].value)*time.Second-age).Abs() > 5*time.Minute {
				return fmt.Errorf("want one %s%v near %s, have %v", name, with, age, found)
			}
			return nil
		})
	}

	awaitCopies(t, c, prefix, staying+`
kafka_consumergroup_group_sum_lag cluster_name=kafka_lag group=billing 340
kafka_consumergroup_group_max_lag cluster_name=kafka_lag group=billing 300
kafka_consumergroup_group_lag cluster_name=kafka_lag group=billing partition=0 topic=refunds 300
kafka_consumergroup_group_offset cluster_name=kafka_lag group=billing partition=0 topic=refunds 200
kafka_consumergroup_group_topic_sum_lag cluster_name=kafka_lag group=billing topic=refunds 300
kafka_partition_latest_offset cluster_name=kafka_lag partition=0 topic=refunds 500
kafka_partition_earliest_offset cluster_name=kafka_lag partition=0 topic=refunds 50
kafka_consumergroup_group_lag cluster_name=kafka_lag group=audit partition=0 topic=orders 5
kafka_consumergroup_group_lag cluster_name=kafka_lag group=audit partition=1 topic=orders 100
kafka_consumergroup_group_offset cluster_name=kafka_lag group=audit partition=0 topic=orders 95
kafka_consumergroup_group_topic_sum_lag cluster_name=kafka_lag group=audit topic=orders 105
kafka_consumergroup_group_sum_lag cluster_name=kafka_lag group=audit 105
kafka_consumergroup_group_max_lag cluster_name=kafka_lag group=audit 100`)
	awaitAge("kafka_consumergroup_group_max_lag_seconds", billing, 2*time.Hour)
	awaitAge("kafka_consumergroup_group_lag_seconds",
		labels{"cluster_name": "kafka_lag", "group": prefix + "billing", "topic": prefix + "orders", "partition": "1"}, time.Hour)
	c.metrics.await(t, func(s samples) error {
		took := s.of("kafka_lag_scrape_duration_seconds", nil)[0].value
		return s.has("kafka_consumergroup_poll_time_ms", labels{"cluster_name": "kafka_lag"}, took*1000)
	})

	shrinkShop(t, prefix)
	awaitCopies(t, c, prefix, staying+`
kafka_consumergroup_group_sum_lag cluster_name=kafka_lag group=billing 40
kafka_consumergroup_group_max_lag cluster_name=kafka_lag group=billing 30`)
	awaitAge("kafka_consumergroup_group_max_lag_seconds", billing, time.Hour)
	c.metrics.await(t, func(s samples) error {
		return errors.Join(s.lacks("", labels{"group": prefix + "audit"}), s.lacks("", labels{"topic": prefix + "refunds"}))
	})

	for _, scrape := range c.scrapes(t) {
		assertFolded(t, scrape, "kafka_consumergroup_group_max_lag", "kafka.consumer_group.lag", "group", math.Max)
		assertFolded(t, scrape, "kafka_consumergroup_group_max_lag_seconds", "kafka.consumer_group.time_lag", "group", math.Max)
		if scrape.whole() {
			assertFolded(t, scrape, "kafka_consumergroup_group_sum_lag", "kafka.consumer_group.lag", "group", add)
		}
	}
}

func TestAggregatesLeaveOutWhatHasJustEnded(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	kafka.CreateTopic(t, name, 0, 0)
	kafka.Commit(t, name, name, 5, 7)
	var leaving []string // many, since the transform meets the groups in no fixed order
	for i := range 20 {
		leaving = append(leaving, fmt.Sprint(name, i))
		kafka.Commit(t, leaving[i], name, 0, 0)
	}
	c := startJournal(t, "kafka-exporter.yaml", name)
	c.metrics.awaitValue(t, "kafka_consumergroup_current_offset_sum", labels{"consumergroup": name}, 12)

	client, err := kgo.NewClient(kafka.ClientOptions()...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	_, err = kadm.NewClient(client).DeleteGroups(t.Context(), leaving...)
	require.NoError(t, err)
	c.metrics.awaitValue(t, "kafka_consumergroup_current_offset_sum", nil, 12) // and no other group's

	for _, scrape := range c.scrapes(t) {
		assert.NoError(t, scrape.has("kafka_topic_partitions", nil, 2))
		if scrape.whole() {
			assertFolded(t, scrape, "kafka_consumergroup_current_offset_sum", "kafka.consumer_group.offset", "topic", add)
		}
	}
}

// The shipped alerts and dashboard read our own series, so those must be as prometheus.yaml gives them.
func TestCopiesLeaveOurOwnSeriesAlone(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	overlay := fmt.Sprintf("receivers: {kafka_lag: {collection_interval: 1s, stall_after: 2s, group_match: %s, metrics: %s}}", name, withOffsets)
	plain := startCollector(t, "prometheus.yaml", kafka.Addrs(), overlay)
	exporter := startCollector(t, "kafka-exporter.yaml", kafka.Addrs(), overlay)
	lagExporter := startCollector(t, "kafka-lag-exporter.yaml", kafka.Addrs(), overlay)
	ours := func(page samples) []string {
		for i, s := range page {
			if strings.HasSuffix(strings.TrimSuffix(s.name, "_total"), "_seconds") || strings.HasPrefix(s.name, "kafka_lag_scrape_") {
				page[i].value = 0 // it varies
			}
		}
		return page.lines("", func(name string) bool { return !copied.MatchString(name) })
	}

	for _, c := range []*collector{exporter, lagExporter} {
		c.metrics.await(t, func(s samples) error {
			want, err := plain.metrics(t.Context())
			return errors.Join(err, want.has("kafka_consumer_group_status", labels{"status": "stopped"}, 1), sameLines(ours(want), ours(s)))
		})
	}
}

func TestCopiedSumsAreNeverPartial(t *testing.T) {
	t.Parallel()
	// Each partition holds 2 unread records. Broker 1 leads only orders/1, and fails to answer for it on demand.
	fake := startFake(t, kfake.NumBrokers(2), kfake.SeedTopics(2, "orders", "refunds"))
	client, err := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	require.NoError(t, err)
	t.Cleanup(client.Close)
	require.NoError(t, errors.Join(fake.MoveTopicPartition("orders", 0, 0), fake.MoveTopicPartition("orders", 1, 1),
		fake.MoveTopicPartition("refunds", 0, 0), fake.MoveTopicPartition("refunds", 1, 0)))
	for _, topic := range []string{"orders", "refunds"} {
		for p := range int32(2) {
			require.NoError(t, client.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Partition: p}, &kgo.Record{Topic: topic, Partition: p}).FirstErr())
		}
		commitZero(t, client, "billing", topic, 2)
	}
	commitZero(t, client, "audit", "refunds", 2)
	var failing atomic.Bool
	fake.ControlKey(kmsg.ListOffsets.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		if failing.Load() && fake.CurrentNode() == 1 {
			return nil, errors.New("hang up"), true
		}
		return nil, nil, false
	})
	exporter := startCollector(t, "kafka-exporter.yaml", fake.ListenAddrs(), watching("billing|audit"))
	lagExporter := startCollector(t, "kafka-lag-exporter.yaml", fake.ListenAddrs(), watching("billing|audit"))
	orders, billing := labels{"topic": "orders"}, labels{"group": "billing"}
	awaitWhole := func() {
		exporter.metrics.await(t, func(s samples) error {
			return errors.Join(s.has("kafka_consumergroup_lag_sum", orders, 4), s.has("kafka_consumergroup_current_offset_sum", orders, 0))
		})
		lagExporter.metrics.awaitValue(t, "kafka_consumergroup_group_sum_lag", billing, 8)
	}
	awaitWhole()

	failing.Store(true)

	exporter.metrics.await(t, func(s samples) error {
		return errors.Join(
			s.lacks("kafka_consumergroup_lag_sum", orders),
			s.lacks("kafka_consumergroup_current_offset_sum", orders),
			s.has("kafka_consumergroup_lag", orders, 2),
			s.has("kafka_consumergroup_current_offset_sum", labels{"consumergroup": "billing", "topic": "refunds"}, 0),
			s.has("kafka_topic_partitions", orders, 2))
	})
	lagExporter.metrics.await(t, func(s samples) error {
		return errors.Join(
			s.lacks("kafka_consumergroup_group_sum_lag", billing),
			s.lacks("kafka_consumergroup_group_topic_sum_lag", orders),
			s.has("kafka_consumergroup_group_max_lag", billing, 2),
			s.has("kafka_consumergroup_group_sum_lag", labels{"group": "audit"}, 4))
	})

	failing.Store(false)
	awaitWhole()
}

func TestCopiesOfClustersAndShardsStayApart(t *testing.T) {
	t.Parallel()
	name := kafkatest.Prefix()
	stageLag(t, name, name, 7)
	// A named group that Kafka has never heard of is its shard's too. So many leave neither shard without the topic.
	var groups []string
	for i := range 32 {
		groups = append(groups, fmt.Sprintf("{name: %s%d, topics: [%[1]s]}", name, i))
	}
	overlay := fmt.Sprintf(`
receivers:
  kafka_lag: {collection_interval: 1s, group_match: %[1]s, cluster_alias: whole}
  kafka_lag/0: {collection_interval: 1s, group_match: %[1]s, cluster_alias: split, brokers: [%[2]q], groups: [%[3]s], metrics: %[4]s, shard: {index: 0, count: 2}}
  kafka_lag/1: {collection_interval: 1s, group_match: %[1]s, cluster_alias: split, brokers: [%[2]q], groups: [%[3]s], metrics: %[4]s, shard: {index: 1, count: 2}}
service: {pipelines: {metrics: {receivers: [kafka_lag, kafka_lag/0, kafka_lag/1]}}}`, name, kafka.Addrs()[0], strings.Join(groups, ", "), withOffsets)
	exporter := startCollector(t, "kafka-exporter.yaml", kafka.Addrs(), overlay)
	lagExporter := startCollector(t, "kafka-lag-exporter.yaml", kafka.Addrs(), overlay)

	for cluster, shards := range map[string][]string{"whole": {""}, "split": {"0", "1"}} {
		for _, shard := range shards {
			exporter.metrics.await(t, func(s samples) error {
				return errors.Join(
					s.has("kafka_consumergroup_current_offset_sum", labels{"kafka_cluster_alias": cluster, "consumergroup": name, "shard": ""}, 93),
					s.has("kafka_topic_partition_current_offset", labels{"kafka_cluster_alias": cluster, "shard": shard}, 100),
					s.has("kafka_topic_partitions", labels{"kafka_cluster_alias": cluster, "shard": shard}, 1))
			})
			lagExporter.metrics.await(t, func(s samples) error {
				return errors.Join(
					s.has("kafka_consumergroup_group_sum_lag", labels{"cluster_name": cluster, "group": name, "shard": ""}, 7),
					s.has("kafka_partition_latest_offset", labels{"cluster_name": cluster, "shard": shard}, 100))
			})
		}
	}
}
